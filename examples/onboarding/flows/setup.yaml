# If the visitor goes quiet, a reminder is written into the chat and posted to REMINDER_URL, from
# where your own service can send an email. Without that variable, only the chat gets it.
name: Set up my workspace
trigger:
  description: A new customer wants to get started
  examples: [help me get started, set up my account, I just signed up]
slots:
  name: {type: name, writable: true}
  pii_email: {type: email, writable: true}
  goals: {type: choice, multiple: true, choices: [Planning, Reporting, Time tracking]}
  website: {type: url}
  office: {type: address}
  going_well: {type: boolean}
start: name
nodes:
  name: {type: question, slot: name, ask: "Welcome! What should I call you?", next: email}
  email: {type: question, slot: pii_email, ask: "What is your email, {{ name }}?", next: goals}
  goals:
    type: question
    slot: goals
    ask: What do you want to use it for? Name as many as you like.
    remind:
      after: 1h
      times: 2
      say: "{{ name }}, you are three questions from done."
      webhook: {url_env: REMINDER_URL, body: {name: name, email: pii_email}}
    next: website
  website:
    type: question
    slot: website
    optional: true
    ask: What is your company's website?
    next: office
  office:
    type: question
    slot: office
    optional: true
    ask: Where shall we post your welcome pack?
    why: We use the address once, for the parcel.
    next: tip
  tip:
    type: say
    instruction: Give {{ name }} one practical first step for {{ goals }}, in one sentence.
    say: "You are all set for {{ goals }}." # sent if the model cannot answer
    next: settle_in
  settle_in:
    type: wait
    for: 3d
    say: I will check in with you in three days.
    holding: I will check in soon. To chat in the meantime, say "cancel" first.
    next: check_in
  check_in: {type: question, slot: going_well, ask: "Is it going well, {{ name }}?", next: how}
  how: {type: condition, when: going_well, then: happy, else: stuck}
  happy: {type: end, outcome: onboarded, say: Glad to hear it!}
  stuck: {type: end, outcome: needs_help, say: Sorry to hear that. Tell me what is in the way.}
