# Try answering out of order ("Team plan, 8 seats"), changing your mind ("actually Solo"), asking a
# question of your own, or saying "go back".
name: Book a demo
trigger:
  description: The visitor wants a product demo or a price quote
  examples: [can I get a demo, I would like a quote for my team, quero uma demonstração, quiero una demo]
slots:
  plan:
    type: choice
    choices: [Solo, Team, Enterprise]
    synonyms: {Solo: [individual, just me], Team: [equipe, equipo], Enterprise: [empresa]}
    label: {en: the plan, pt: o plano, es: el plan}
  seats:
    type: integer
    min: 2
    max: 10000
    cues: [people, users, pessoas, personas]
    label: {en: the seats, pt: as licenças, es: las licencias}
  pii_email:
    type: email
    label: {en: your email, pt: seu e-mail, es: tu correo}
  price: {type: number}
  confirmed: {type: boolean}
  day: {type: date, label: {en: the day, pt: o dia, es: el día}}
  hour: {type: time, min: "09:00", max: "17:00", label: {en: the time, pt: o horário, es: la hora}}
start: plan
nodes:
  plan:
    type: question
    slot: plan
    ask:
      en: Which plan are you interested in?
      pt: Qual plano te interessa?
      es: ¿Qué plan te interesa?
    next: needs_seats
  needs_seats: {type: condition, when: "plan == 'Solo'", then: email, else: seats}
  seats:
    type: question
    slot: seats
    ask: {en: "How many seats?", pt: "Quantas licenças?", es: "¿Cuántas licencias?"}
    next: email
  email:
    type: question
    slot: pii_email
    ask:
      en: What is your work email?
      pt: Qual é o seu e-mail de trabalho?
      es: ¿Cuál es tu correo de trabajo?
    max_retries: 2
    on_exhausted: not_now
    next: quote
  quote:
    type: tool
    tool: quote
    args: {plan: plan, seats: "seats == null ? 1 : seats"}
    into: price
    next: confirm
  confirm:
    type: question
    slot: confirmed
    confirm: true
    ask:
      en: "{{ plan }} comes to ${{ price }} a month. Shall we book a demo?"
      pt: "O {{ plan }} fica em US$ {{ price }} por mês. Vamos marcar uma demonstração?"
      es: "{{ plan }} sale a US$ {{ price }} al mes. ¿Agendamos una demo?"
    next: wants_demo
  wants_demo: {type: condition, when: confirmed, then: book, else: not_now}
  book: {type: flow, flow: pick_time, next: booked}
  booked:
    type: end
    outcome: booked
    say:
      en: "Thank you. We will confirm {{ day }} at {{ hour }} by email."
      pt: "Obrigado. Vamos confirmar {{ day }} às {{ hour }} por e-mail."
      es: "Gracias. Confirmaremos el {{ day }} a las {{ hour }} por correo."
  not_now:
    type: end
    outcome: declined
    say:
      en: No problem. Come back any time.
      pt: Sem problemas. Volte quando quiser.
      es: Sin problema. Vuelve cuando quieras.
