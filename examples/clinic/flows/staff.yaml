name: Talk to our staff
trigger:
  description: The visitor wants a person
  examples: [I want to talk to a person, is there a human there, quero falar com uma pessoa]
  mode: always
hours:
  desk: {timezone: Europe/Lisbon, open: {mon-fri: 09:00-18:00}, holidays: PT}
start: is_open
nodes:
  is_open: {type: condition, when: "is_open('desk')", then: person, else: closed}
  person:
    type: handoff
    say: {en: I am fetching a colleague., pt: Vou chamar um colega.}
    timeout: 10m
    on_timeout: busy
    next: done
  busy:
    type: end
    outcome: busy
    say: {en: "Sorry, everyone is busy.", pt: "Desculpe, estão todos ocupados."}
  closed:
    type: end
    outcome: closed
    say:
      en: "Our desk is closed. It opens {{ 'desk' | next_open | datetime }}."
      pt: "A receção está fechada. Abre {{ 'desk' | next_open | datetime }}."
  done: {type: end}
