flow: claim
cases:
  - name: the receipt gives the answers
    stubs:
      read: {returns: {total: {amount: 18.5, currency: EUR}, date: "2027-02-26"}}
    steps:
      - {attach: lunch.docx, reply: attached file, node: receipt}
      - {attach: lunch.pdf, reply: "Claim 18.50 EUR for 2027-02-26?"}
      - {say: "yes", outcome: completed}
  - name: with no receipt, it asks
    stubs:
      read: {status: failed}
    steps:
      - {say: skip, node: total}
      - {say: "€12", node: date}
      - {say: yesterday, reply: "Claim 12 EUR for 2027-02-28?"}
      - {say: "no", outcome: dropped}
