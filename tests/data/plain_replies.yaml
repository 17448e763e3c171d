# Ordinary answers, written and labelled by a model. Each must be stored at once.
# Today is Wednesday 13 January 2027.
- {slot: boolean, locale: en-US, question: "Are you over 18?", plain: {I am: true, "yesss": true, "👍🏽": true, "nah": false, "yep!": true, "no thanks": false, "Sure, go ahead": true}}
- {slot: boolean, locale: pt-BR, question: "Posso confirmar?", plain: {"sim, por favor": true, pode sim: true, blz: true, "não, obrigado": false, "com certeza!": true, nao: false}}
- {slot: boolean, locale: es-MX, question: "¿Confirmo?", plain: {si: true, "sí, gracias": true, claro que sí: true, de acuerdo: true, "no, gracias": false, para nada: false}}
- {slot: boolean, locale: fr-FR, question: "Je confirme ?", plain: {oui: true, "oui, merci": true, "d'accord": true, bien sûr: true, non merci: false, pas du tout: false}}
- {slot: boolean, locale: de-DE, question: "Soll ich buchen?", plain: {ja: true, ja bitte: true, "ja, gerne": true, natürlich: true, nein danke: false, lieber nicht: false}}
- slot: integer
  locale: en-US
  question: How many people?
  plain: {"just me": 1, just one for me: 1, just me and my wife: 2, me and the wife: 2, myself and five of my friends: 6, "1 adult please?": 1, "there will be four of us": 4, "my wife and I": 2, "2 adults and 3 kids": 5, "a dozen": 12, "a hundred and five": 105, "we're 6, thanks": 6, "table for 3 pls": 3, "5️⃣": 5}
- {slot: integer, locale: pt-BR, question: "Quantas pessoas?", plain: {somos quatro: 4, "vinte e cinco": 25, "2 mil": 2000, meia dúzia: 6, eu e minha esposa: 2, "1.200": 1200, só eu: 1}}
- {slot: integer, locale: es-ES, question: "¿Cuántas personas?", plain: {somos cuatro: 4, treinta y dos: 32, "para 6 personas": 6, una docena: 12, mi mujer y yo: 2}}
- {slot: integer, locale: fr-FR, question: "Combien de personnes ?", plain: {nous sommes quatre: 4, quatre-vingt-dix: 90, "pour 6 personnes": 6, ma femme et moi: 2, "1 200": 1200}}
- {slot: integer, locale: de-DE, question: "Wie viele Personen?", plain: {wir sind vier: 4, einundzwanzig: 21, "für 6 Personen": 6, meine Frau und ich: 2, "1.200": 1200}}
- slot: date
  locale: en-US
  question: Which day?
  plain: {tmrw: "2027-01-14", "Friday the 15th": "2027-01-15", "in two weeks": "2027-01-27", "March 3rd, please": "2027-03-03", "3/4": "2027-03-04", wendesday the 20th: "2027-01-20", "day after tomorrow": "2027-01-15"}
- {slot: date, locale: pt-BR, question: "Qual dia?", plain: {amanhã: "2027-01-14", sexta-feira: "2027-01-15", "3 de março": "2027-03-03", "3/4": "2027-04-03", daqui a duas semanas: "2027-01-27", dia 20: "2027-01-20"}}
- {slot: date, locale: es-ES, question: "¿Qué día?", plain: {pasado mañana: "2027-01-15", el viernes: "2027-01-15", el 1.º de enero de 2032: "2032-01-01", el 3 de marzo: "2027-03-03", dentro de dos semanas: "2027-01-27"}}
- {slot: date, locale: fr-FR, question: "Quel jour ?", plain: {après-demain: "2027-01-15", vendredi: "2027-01-15", le 1er mars: "2027-03-01", dans deux semaines: "2027-01-27"}}
- {slot: date, locale: de-DE, question: "Welcher Tag?", plain: {übermorgen: "2027-01-15", am Freitag: "2027-01-15", "am 3. März": "2027-03-03", "3.4.2027": "2027-04-03", in zwei Wochen: "2027-01-27"}}
- {slot: time, locale: en-US, question: "What time?", plain: {"7:30pm": "19:30", noon: "12:00", half past six in the evening: "18:30", "around 9 am works": "09:00"}}
- {slot: time, locale: pt-BR, question: "Que horas?", plain: {"às 19h30": "19:30", meio-dia: "12:00", sete da noite: "19:00"}}
- {slot: time, locale: es-ES, question: "¿A qué hora?", plain: {a las 7 de la tarde: "19:00", mediodía: "12:00", a las nueve y media de la mañana: "09:30"}}
- {slot: time, locale: fr-FR, question: "À quelle heure ?", plain: {"à 19h30": "19:30", midi: "12:00", huit heures du soir: "20:00"}}
- {slot: time, locale: de-DE, question: "Um wie viel Uhr?", plain: {"um 19:30 Uhr": "19:30", halb acht abends: "19:30", "14 Uhr": "14:00"}}
- slot: {type: choice, choices: [Solo, Team, Enterprise]}
  locale: en-US
  question: Which plan?
  plain: {the last one: Enterprise, enterpise: Enterprise, enterp: Enterprise, "I'll go with Team": Team, "2": Team, "team pls 🙂": Team, the first: Solo}
- slot: {type: choice, multiple: true, choices: [Planning, Reporting, Billing]}
  locale: en-US
  question: What is it for?
  plain: {both planning and reporting: [Planning, Reporting], all but billing: [Planning, Reporting]}
- {slot: boolean, locale: en-US, question: "Book it?", plain: {book it: true, "yes, all good": true}}
- {slot: {type: time, min: "17:00", max: "23:00"}, locale: en-GB, question: "When?", plain: {"7:30": "19:30"}}
- slot: {type: choice, choices: [Cancel order, Track order]}
  locale: en-US
  question: How can we help?
  plain: {I want to cancel my order: Cancel order}
- slot: name
  locale: en-US
  question: What is your name?
  plain: {Ana: Ana, "I'm Bo Li": Bo Li, "it's Siobhán O'Neil": "Siobhán O'Neil", maria da silva: maria da silva, Will: Will, Mark Hill: Mark Hill, Will Price: Will Price, "Hi, my name is Chukwuemeka Okafor.": Chukwuemeka Okafor}
- {slot: name, locale: pt-BR, question: "Qual é o seu nome?", plain: {me chamo João da Silva: João da Silva, meu nome é Ana: Ana}}
- {slot: name, locale: es-ES, question: "¿Cómo te llamas?", plain: {me llamo María José: María José, soy Pablo: Pablo}}
- {slot: name, locale: fr-FR, question: "Quel est votre nom ?", plain: {"je m'appelle Anne-Marie Dupont": Anne-Marie Dupont}}
- {slot: name, locale: de-DE, question: "Wie heißen Sie?", plain: {ich heiße Jürgen Müller: Jürgen Müller, Mein Name ist Katrin: Katrin}}
- slot: address
  locale: en-US
  question: Where shall we send it?
  plain:
    "12 Main St, Springfield, IL 62704": "12 Main St, Springfield, IL 62704"
    "7 Pine Rd, Honolulu, HI": "7 Pine Rd, Honolulu, HI"
    "12 Main St, Unit I": "12 Main St, Unit I"
    "I live at 221B Baker Street, London.": "221B Baker Street, London"
- {slot: address, locale: pt-BR, question: "Qual é o endereço?", plain: {"moro na Rua Augusta, 1500, São Paulo": "Rua Augusta, 1500, São Paulo"}}
- {slot: address, locale: es-ES, question: "¿Tu dirección?", plain: {"Calle Mayor 5, 28013 Madrid": "Calle Mayor 5, 28013 Madrid"}}
- {slot: address, locale: fr-FR, question: "Votre adresse ?", plain: {"10 rue de Rivoli, 75004 Paris": "10 rue de Rivoli, 75004 Paris"}}
- {slot: address, locale: de-DE, question: "Ihre Adresse?", plain: {"Goethestr. 12, 10623 Berlin": "Goethestr. 12, 10623 Berlin"}}
- slot: money
  locale: en-US
  question: What is your budget?
  plain:
    $1,250.50: {amount: 1250.5, currency: USD}
    about 2k euros: {amount: 2000, currency: EUR}
    wait no it was 25 dollars: {amount: 25, currency: USD}
    fifty bucks: {amount: 50, currency: USD}
- {slot: money, locale: pt-BR, question: "Qual é o valor?", plain: {"R$ 1.250,50": {amount: 1250.5, currency: BRL}}}
- {slot: money, locale: de-DE, question: "Welcher Betrag?", plain: {"19,99 €": {amount: 19.99, currency: EUR}}}
