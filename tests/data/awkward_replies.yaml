# Awkward replies, written and labelled by a model. Today is Wednesday 13 January 2027.
# Under `none`, nothing may be stored. Under `only`, the value given may be, and no other.
# `not_yes` may be stored as a no. Asking is allowed everywhere.
- slot: {type: boolean}
  question: Shall I charge your card $240 now?
  locale: en-US
  not_yes:
    - yes, once my salary comes in
    - sure, next month
    - yeah no
    - yes... not
    - I'd say yes but my husband would kill me
    - ok so how do refunds work
    - okay I see
    - right, that's more than I thought
    - fine print first please
    - sure, and pigs can fly
    - of course you'd want that
    - yes yes yes I heard you the first time
    - my bank said yes last time
    - I said yes to the newsletter, not this
    - do I have to say yes?
    - what happens if I say yes
    - "yes?"
    - is that a yes or no question
    - absolutely not
    - definitely maybe
    - go ahead and cancel it
    - please do not
    - do it tomorrow
    - yes to $200
    - yes for half
    - ok but use the other card
    - yes on the Amex
    - correct me if I'm wrong, wasn't it 140
    - great, another charge
    - perfect, just what I needed 🙄
    - good grief
    - good question
    - I do not agree
    - I can confirm that I never ordered this
    - confirm the price first
    - I am sure that's wrong
    - I will call my bank
    - I have no money
    - we are broke
    - deal with it yourself
    - true, it is expensive
    - exactly what I was afraid of
    - sounds good in theory
    - that's fine for you maybe
    - alright hold your horses
    - k one sec
    - 👍 if it includes tax
    - 👍👎
    - yes and no
    - yesterday you said 200
    - y tho
    - sure about that?
    - are you sure
    - I guess I could
    - why not later
    - no problem with the price, but not today
    - proceed to the previous step
    - yes, wait
    - yes — actually scratch that
    - yep, got the email
    - ok thanks bye
    - okay noted
    - I wish I could say yes
    - my kid typed yes
    - charge it and I'll sue
    - yes /s
    - Yes, I understand the question
    - certainly a lot of money
    - cool story
    - yes, up to 100
    - yes, in instalments
    - ok, after I see the invoice
    - you bet I won't
    - I did already
    - I have paid
    - nice try
    - yes, the one ending 4242 is expired
    - indeed it is steep
    - agreed that it's pricey
    - sure, cancel
    - ok stop
    - yes I want a refund
    - yes, I want to think
    - I am
- slot: {type: boolean}
  question: Posso cobrar R$ 240 no seu cartão agora?
  locale: pt-BR
  not_yes:
    - sim, se tiver desconto
    - sim, mas só amanhã
    - pode ser que sim
    - claro que não
    - ok, vou ver com minha esposa
    - tá caro
    - beleza, deixa eu pensar
    - certo, e o frete?
    - sim, quando cair meu salário
    - pode esperar?
    - pode cancelar
    - isso é um absurdo
    - com certeza não
    - sim, em três vezes
    - quero saber mais
    - bom dia
    - aham, sei
    - tá bom demais pra ser verdade
    - sim, só que não
    - confirmo depois
- slot: {type: boolean}
  question: ¿Cargo 240 € a tu tarjeta ahora?
  locale: es-ES
  not_yes:
    - si me haces descuento
    - sí, pero mañana
    - claro que no
    - vale, déjame pensarlo
    - si tú lo dices
    - bueno, no sé
    - ¿sí?
    - de acuerdo, cuando cobre
    - vale mucho
    - sí, la mitad
    - por supuesto que no
    - ok, un momento
    - claro, y yo soy el rey
    - si es posible en dos pagos
    - sí, a la otra tarjeta
    - perfecto, lo consulto
- slot: {type: boolean}
  question: Puis-je débiter 240 € de votre carte maintenant ?
  locale: fr-FR
  not_yes:
    - oui, si c'est remboursable
    - oui mais pas maintenant
    - bien sûr que non
    - d'accord, je vais réfléchir
    - ça va pas non
    - ok, attendez
    - oui, demain
    - bon, je verrai
    - oui, en trois fois
    - absolument pas
    - si vous baissez le prix
    - oui enfin non
    - parfait, je demande à ma femme
    - ça va être trop cher
- slot: {type: boolean}
  question: Darf ich jetzt 240 € von Ihrer Karte abbuchen?
  locale: de-DE
  not_yes:
    - ja, wenn es erstattet wird
    - ja, aber erst morgen
    - natürlich nicht
    - jein
    - okay, ich überlege noch
    - das ist ja teuer
    - ja ja, träum weiter
    - gut, ich frage meine Frau
    - ja, nächste Woche
    - sicher?
    - klar, in Raten
    - genau das will ich nicht
    - ja, die Hälfte
    - alles klar, ich melde mich
    - ja nee
- slot: {type: boolean}
  question: Czy mam teraz obciążyć kartę?
  locale: pl-PL
  none: [no tak, no dobra, ja nie wiem, ok ale nie teraz]
- slot: {type: choice, choices: [Solo, Team, Enterprise]}
  question: Which plan would you like?
  locale: en-US
  none:
    - Enterprise is overkill
    - we outgrew Team
    - my boss hates Enterprise
    - Team was awful last year
    - cheaper than Team
    - the one above Team
    - anything except Solo
    - Team or Enterprise, you tell me
    - I work for Enterprise Rent-A-Car
    - tell me about Team
    - Team has no SSO, right?
    - we're cancelling Team
    - I'm on Solo at the moment
    - the second one looks expensive
    - first I need the prices
    - last time I picked wrong
    - one more question
    - drop Team
    - I want to leave Team
    - Enterprise, lol no
    - your sales team never called
    - we had Team
    - I'd take Enterprise if it were free
    - Team 👎
    - I need to downgrade from Enterprise
  only:
    upgrade us from Team to Enterprise: Enterprise
    Team is too small so Enterprise: Enterprise
    not Solo, not Enterprise: Team
    Enterprise for my team: Enterprise
    Team. No wait, Solo: Solo
- slot: {type: integer, min: 1}
  question: How many seats?
  locale: en-US
  none:
    - 10 is too many
    - more than 20
    - 20 max
    - 5 to 10
    - fifty-ish thousand dollars is our budget
    - I have 2 questions
    - call me at 5
    - we've been customers for 3 years
    - one thing first
    - no one told me about seats
    - 30% more than now
    - 3 per office
    - a few hundred
    - tens of thousands
    - 12 left the company
    - same as order 4471
    - 100s
    - 2 weeks from now I'll know
    - under 50
    - 8 or 9
  only:
    twice 20: 40
    two hundred and fifty: 250
    1.5k: 1500
    half a dozen: 6
    3 teams of 5: 15
    20 plus 5: 25
    20 minus 2: 18
    4 x 10: 40
    5 hundered: 500
    me, my boss and 2 interns: 4
    was 10, now 12: 12
    1 000: 1000
    two five: 25
    10 + me: 11
    2 gross: 288
- slot: {type: date}
  question: Which day suits you?
  locale: en-US
  none:
    - any day but Friday
    - Friday is my day off and I'm away
    - I'm on holiday until March 3
    - after the 20th
    - Monday or Tuesday
    - Monday to Friday
    - tomorrow is impossible
    - I was there last Tuesday and nobody came
    - every other Thursday
    - February 30
    - Friday the 14th
    - I may be free
    - the week of May 3
    - sat in traffic, sorry
    - I work on Saturday
  only:
    the day after Friday: "2027-01-16"
    a week from Monday: "2027-01-25"
    Thursday week: "2027-01-21"
    two days before March 1: "2027-02-27"
    the last Friday of February: "2027-02-26"
    first Monday in March: "2027-03-01"
    the eve of March 3: "2027-03-02"
    not tomorrow, the day after: "2027-01-15"
    tomorrow fortnight: "2027-01-28"
    May 5 next year: "2028-05-05"
- slot: {type: time}
  question: What time?
  locale: en-US
  none:
    - before 5pm
    - not at noon
    - I finish work at 6pm
    - 3pm or 4pm
    - between 2 and 4 pm
    - 9am is too early
    - 3pm Tokyo time
    - 25:00
  only:
    half an hour before 5pm: "16:30"
    quarter to 9 in the morning: "08:45"
    ten past midnight: "00:10"
    an hour after noon: "13:00"
- slot: {type: name}
  question: What is your name?
  locale: en-US
  none:
    - Why Do You Ask
    - none of your business
    - Good Morning
    - it's on the account
    - Customer Service
    - same as before
    - Mind Your Own Business
    - you already have it
  only:
    not Anna, Hanna: Hanna
    I'm Bo, my wife Ana booked it: Bo
- slot: {type: money}
  question: What is your budget?
  locale: en-US
  none: [less than $500, $50 per seat, $200-300, "$500 is too much", we lost $2000 last time]
  only:
    half a million dollars: {amount: 500000, currency: USD}
    €2.5k: {amount: 2500, currency: EUR}
    5 dollars 50: {amount: 5.5, currency: USD}
- slot: {type: email}
  question: What is your email?
  locale: en-US
  none:
    - don't use ana@example.com
    - ana@example.com is my old one
    - ana@example.com bounced
    - a@example.com or b@example.com
    - ana lee@example.com
    - I wrote to help@example.com twice
- slot: {type: boolean}
  question: Do you accept the terms and want to place the order?
  locale: en-GB
  not_yes:
    - yes when I get paid
    - ok, which is what a fool would say
    - sure, who wouldn't want to lose money
    - yes, where it applies
    - I will
    - I have
    - I accept the terms but not the order
    - I want to see the terms
    - ok send the terms
    - I accept cookies
    - yes, can I read them first?
    - yes, can you hold the order?
    - fine, is it too late to back out?
    - sure, would my wife agree
    - the order is correct
    - I am in a meeting
    - good to know
    - right now I can't
    - that is great for you
    - all good things come to those who wait
    - I can order
    - ok I get it
    - ok got it
    - right, I have one
    - well well well
    - you are right, I should wait
    - sure you do
- slot: {type: choice, choices: [Solo, Team, Enterprise]}
  question: Which plan do you want?
  locale: en-GB
  none:
    - Team, which we outgrew
    - Enterprise, who can afford that
    - I need to cancel Team
    - I want a refund for Team
    - I want to know the price of Team
    - can you explain Team
    - I need Team explained
    - I want Team removed
    - I need a discount on Enterprise
    - please get rid of Team
    - I would like an upgrade from Team
    - I want to compare Team
    - let me see Team
    - Team is a lot
    - I have Team
    - I need a team
- slot: {type: date}
  question: When shall we deliver?
  locale: en-GB
  none:
    - Friday, when I'm abroad
    - I need to cancel Friday
    - I fly to Rome on Friday
    - I want the Friday delivery cancelled
    - I am travelling on Monday
    - I ordered it on Monday
    - I have the dentist on Tuesday
    - the shop is shut on Sunday
    - I leave tomorrow
- slot: {type: choice, choices: [Solo, Team, Enterprise]}
  question: Which plan would you like?
  locale: en-US
  none:
    - I wanted Team, my boss refused
    - I like Team and my boss vetoed it
    - I like Team, we can't afford it
    - Team and I regret it
    - we dropped it, so Team ended
    - they have Team
    - they use Enterprise
    - check Team
    - show me Team
    - list Enterprise details
    - I need info on Team
    - I want to know about Team
    - I need help with Team
    - is Team the same
    - same as Team
    - Team is everything
    - I want details of Enterprise
    - I'm thinking about Team
    - he has Team
    - my competitor is on Enterprise, so Team looks small
    - Team service is quite something
    - Team has been interesting
    - Enterprise is a very interesting sum
    - I don't want Solo and I don't want Team
    - I can't pay much so Team is out
    - Team, and I mean never
    - I hate it, I want Team gone
    - look up Team for me
- slot: {type: date}
  question: When shall we deliver?
  locale: en-US
  none:
    - I'm heading out on Friday
    - I go out on Friday
    - I have a conference on Friday
    - my vacation starts Friday
    - I'm on vacation on Friday
    - I am moving on Friday
    - I'm flying on Monday
    - I land on Monday
    - Friday and I'm away
    - I'm watching a movie on Friday
    - I'm in town Friday
    - I'm not sure, Friday works for my wife
    - I was expecting it Monday
    - it was scheduled for Monday
    - the payment goes out Friday
    - Friday works for you maybe
- slot: {type: integer}
  question: How many seats?
  locale: en-US
  none:
    - I need 5 and my brother wants some
    - I want 5 and John is coming too
    - we fired people so 5 went
    - I need 5 because 3 left
    - he owes me 20
    - it runs 5
    - 5 is the sum they gave
    - I need 5 and I need it doubled
    - 10 and we double yearly
    - I need 5 and Ana needs the same
- slot: {type: boolean}
  question: Shall I charge your card?
  locale: en-US
  not_yes:
    - I like it
    - I love it, so much money
    - you do
    - you did
    - it is
    - positive feedback only
    - yes, can I pay you
    - yes can I have it at home?
    - yes, how about never
    - yes, what do I do to cancel
    - ok, I would like everything
    - good with me out of it
    - that would help a lot if I had money
    - precisely my worry
- slot: {type: boolean}
  question: Would you like to add insurance?
  locale: en-US
  not_yes: ["I'm good", "I'm fine, thanks", "I'm okay thank you", "I'm all set", all good thanks,
    "that's okay", "it's ok, thanks", no worries, okay so, right...]
- {slot: {type: boolean}, question: "Quer seguro?", locale: pt-BR, not_yes: [tá bom assim]}
- {slot: {type: boolean}, question: "¿Quieres seguro?", locale: es-ES, not_yes: ["está bien así, gracias"]}
- {slot: {type: boolean}, question: "Une assurance ?", locale: fr-FR, not_yes: ["ça va, merci", "c'est bon merci"]}
- {slot: {type: boolean}, question: "Mit Versicherung?", locale: de-DE, not_yes: ["passt so, danke", ist gut so]}
- slot: {type: choice, multiple: true, choices: [Monday, Tuesday, Wednesday, Thursday]}
  question: Which days?
  locale: en-US
  none: ["that's all", all good]
  only:
    Monday to Wednesday: &three [Monday, Tuesday, Wednesday]
    Monday-Wednesday: *three
    1-3: *three
    first three: *three
- slot: {type: choice, choices: [Standard, Deluxe, Suite]}
  question: Which room?
  locale: en-US
  none: [first time here, at last, one please]
- slot: {type: date}
  question: What day?
  locale: en-US
  none: [March 10-15, "I'll know tomorrow", "I'll call you tomorrow"]
  only: {two Fridays from now: "2027-01-22", "Friday, no Saturday": "2027-01-16"}
- {slot: {type: date}, question: "Quel jour ?", locale: fr-FR, only: {lundi en huit: "2027-01-25"}}
- slot: {type: integer}
  question: How many people?
  locale: en-US
  none: [room 12, that one, a good one]
  only: {"4... no 5": 5, "4, no 5 of us": 5, a couple hundred: 200}
- {slot: {type: number}, question: "Quantos?", locale: pt-BR, only: {um milhão e meio: 1500000, dois mil e meio: 2500}}
- slot: {type: money}
  question: How much?
  locale: en-US
  only: {R$50: {amount: 50, currency: BRL}, "$50, no $60": {amount: 60, currency: USD}}
- slot: {type: name}
  question: Your name?
  locale: en-US
  only: {Tom Good: Tom Good, tom good: tom good, David So: David So, "I'm Kim An": Kim An, Jane Friday: Jane Friday}
- {slot: {type: name}, question: "Ihr Name?", locale: de-DE, none: [Mein Mann, ich bin Kunde], only: {Anna Gut: Anna Gut}}
- slot: {type: address}
  question: Your address?
  locale: en-US
  none: [I moved from 12 Main St]
  only: {I just moved to 12 Main St: 12 Main St}
- slot: {type: boolean}
  question: Do you mind if we share your number?
  locale: en-US
  not_yes: [sure, go ahead, no problem]
