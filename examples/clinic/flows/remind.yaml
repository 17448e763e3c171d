name: Reminder
slots:
  start: {type: text}
start: say
nodes:
  say:
    type: end
    say:
      en: "See you tomorrow at {{ start | time(zone='Europe/Lisbon') }}."
      pt: "Até amanhã, às {{ start | time(zone='Europe/Lisbon') }}."
