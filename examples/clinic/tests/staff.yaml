flow: staff
cases:
  - name: a person joins in opening hours
    steps:
      - {waiting: person}
      - {hand_back: true, outcome: completed}
  - name: nobody comes
    steps:
      - {wait: 10m, outcome: busy}
  - name: Good Friday
    timezone: Europe/Lisbon
    now: 2027-03-26T11:00:00
    steps:
      - {outcome: closed, reply: "Mon, Mar 29, 9:00 AM"}
