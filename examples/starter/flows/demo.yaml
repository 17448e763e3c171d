# A flow is a state machine. Edit this file while `turnkeeper up` runs and a new version is
# published; conversations already in the flow finish on the version they began with.
name: Book a demo
trigger:
  description: The visitor wants a product demo
  examples: [can I get a demo, show me the product]
slots:
  email: {type: email}
  seats: {type: integer, min: 1}
  plan: {type: choice, choices: [Team, Enterprise]}
start: email
nodes:
  email: {type: question, slot: email, ask: "What is your work email?", next: seats}
  seats: {type: question, slot: seats, ask: "How many seats?", next: size}
  size: {type: condition, when: "seats >= 50", then: plan, else: done}
  plan: {type: question, slot: plan, ask: "Team or Enterprise?", next: done}
  done: {type: end, say: "Thanks, we will write to {{ email }}."}
