flow: ticket
stubs:
  open_ticket: {returns: 41}
cases:
  - name: a bug is filed at once
    steps:
      - {say: the export is broken, slots: {kind: Bug}}
      - {say: "Why is the file empty?", node: email}
      - {say: ana@example.com, reply: Ticket 41 is open, calls: {open_ticket: {kind: Bug}}}
  - name: a large refund is approved
    steps:
      - &refund
        say: a refund for order ab-12345, 250 dollars
        slots: {order: AB-12345, amount: {amount: 250, currency: USD}}
      - &details {say: I was charged twice.}
      - &email {say: ana@example.com, waiting: approval}
      - {say: "any news?", reply: with my colleague, waiting: approval}
      - {decide: approve, reply: approved, outcome: approved}
  - name: a large refund is rejected
    steps: [*refund, *details, *email, {decide: reject, outcome: rejected}]
  - name: nobody decides within two days
    steps: [*refund, *details, *email, {wait: 47h, waiting: approval}, {wait: 1h, outcome: opened}]
  - name: the order number is asked for again
    steps:
      - {say: refund}
      - {say: I lost it, reply: top of your receipt}
      - {say: "XY-9999, 20 dollars", node: details}
  - name: the ticket cannot be stored
    stubs:
      open_ticket: {status: failed}
    steps:
      - {say: bug}
      - {say: It crashes.}
      - {say: ana@example.com, outcome: unsaved}
