flow: setup
cases:
  - name: a visitor who wanders off is reminded twice, and then finishes
    steps:
      - {say: "I'm Ana", reply: "What is your email, Ana?"}
      - {say: ana@example.com}
      - {wait: 59m, calls: {}}
      - {wait: 1m, reply: three questions from done, calls: {goals: {email: ana@example.com}}}
      - {wait: 1d, calls: {goals: {}}}
      - {say: planning and time tracking, slots: {goals: [Planning, Time tracking]}}
      - {say: skip, node: office}
      - {say: "why do you ask?", reply: for the parcel}
      - {say: I'd rather not say, reply: "all set for Planning, Time tracking", waiting: timer}
      - {wait: 3d, reply: "Is it going well, Ana?"}
      - {say: yes, outcome: onboarded}
  - name: the host page already knows who it is
    slots: {name: Bo, pii_email: bo@example.com}
    stubs:
      tip: {returns: Start with one weekly report.}
    steps:
      - {node: goals}
      - {say: reporting}
      - {say: example.com, slots: {website: "https://example.com"}}
      - say: We are at 12 Main St, Springfield.
        reply: one weekly report
        slots: {office: "12 Main St, Springfield"}
      - {wait: 3d}
      - {say: not really, outcome: needs_help}
