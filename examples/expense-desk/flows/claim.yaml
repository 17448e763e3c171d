name: File a claim
trigger:
  description: The visitor wants to be reimbursed for an expense
  examples: [I want to claim an expense, can I get this receipt reimbursed]
  mode: always
slots:
  receipt: {type: file, accept: [.pdf, .txt, image/*]}
  total: {type: money, min: 0.01, cues: [amount]}
  date: {type: date, prefer: past}
  correct: {type: boolean}
start: receipt
nodes:
  receipt:
    {type: question, slot: receipt, ask: "Please attach the receipt.", optional: true, next: read}
  read: {type: extract, from: receipt, slots: [total, date], next: total, on_error: total}
  total: {type: question, slot: total, ask: "What was the total?", next: date}
  date: {type: question, slot: date, ask: "On which day?", next: check}
  check: {type: question, slot: correct, ask: "Claim {{ total }} for {{ date }}?", next: decide}
  decide: {type: condition, when: correct, then: filed, else: dropped}
  filed: {type: end, say: "Your claim is filed."}
  dropped: {type: end, outcome: dropped, say: "Nothing was filed."}
