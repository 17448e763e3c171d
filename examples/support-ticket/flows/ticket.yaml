# Refunds over $100 wait for a person. List them with GET /api/v1/approvals, and decide with
# POST /api/v1/approvals/ID {"decision": "approve"}.
name: Open a ticket
trigger:
  description: The visitor reports a problem or wants money back
  examples: [I want a refund, something is broken, I was charged twice, the app keeps crashing]
  mode: always
slots:
  kind:
    type: choice
    choices: [Bug, Refund]
    synonyms: {Bug: [broken, crash, crashing, error], Refund: [money back, charged twice]}
  order: {type: pattern, pattern: "[A-Z]{2}-[0-9]{4,8}"}
  amount: {type: money, currency: USD, min: 0.01}
  details: {type: text, verbatim: true}
  pii_email: {type: email}
  ticket: {type: integer}
start: kind
nodes:
  kind: {type: question, slot: kind, ask: "Is this about a bug or a refund?", next: by_kind}
  by_kind: {type: switch, on: kind, cases: {Bug: details, Refund: order}}
  order:
    type: question
    slot: order
    ask: What is the order number?
    retry: An order number looks like AB-12345. It is at the top of your receipt.
    next: amount
  amount: {type: question, slot: amount, ask: "How much should be refunded, in dollars?", next: details}
  details: {type: question, slot: details, ask: "What happened?", next: email}
  email: {type: question, slot: pii_email, ask: "Where can we reach you by email?", next: open}
  open:
    type: tool
    tool: open_ticket
    args: {kind: kind, details: details, email: pii_email}
    into: ticket
    next: is_large
    on_error: failed
  is_large: {type: condition, when: "amount != null && amount.amount > 100.0", then: review, else: opened}
  review:
    type: approval
    request: "Ticket {{ ticket }}: refund {{ amount or 'nothing' }} on {{ order or 'no order' }}. {{ details }}"
    say: "I opened ticket {{ ticket }}. A refund of this size needs a colleague's approval."
    holding: It is with my colleague. I will write here as soon as they decide.
    timeout: 2d
    approved: approved
    rejected: rejected
    on_timeout: opened
  approved: {type: end, outcome: approved, say: Your refund is approved.}
  rejected: {type: end, outcome: rejected, say: "Sorry, the refund was declined. We will explain by email."}
  opened: {type: end, outcome: opened, say: "Ticket {{ ticket }} is open, and we will reply by email."}
  failed: {type: end, outcome: unsaved, say: "Sorry, I could not open the ticket. Please try again later."}
