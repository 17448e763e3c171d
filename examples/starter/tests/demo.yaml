# `turnkeeper test` plays these conversations, with no services and no model.
flow: demo
cases:
  - name: a large team is asked for its plan
    steps:
      - {reply: work email}
      - {say: "It's ana@example.com", node: seats}
      - {say: probably sixty, guess: {seats: 60}}
      - {say: "yes", reply: "Team or Enterprise?"}
      - {say: enterprise please, outcome: completed, slots: {seats: 60, plan: Enterprise}}
  - name: a small team answers two questions at once
    steps:
      - {say: "ana@example.com, 5 seats", reply: "write to ana@example.com"}
