flow: qualify
stubs:
  quote: {returns: 96}
cases:
  - name: a team answers two things at once, and books
    now: 2027-03-01T09:00:00
    steps:
      - {say: "Team plan, 8 seats", node: email}
      - {say: ana@example.com, reply: $96 a month, calls: {quote: {plan: Team, seats: 8}}}
      - {say: "yes please", node: day}
      - {say: tomorrow at 3, outcome: booked, slots: {day: 2027-03-02, hour: "15:00"}}
  - name: a change of plan drops the seats and keeps the email
    steps:
      - {say: "Team, 8 seats, ana@example.com", node: confirm}
      - say: actually Solo
        reply: [Changed the plan to Solo., "Shall we book a demo?"]
        slots: {seats: null, pii_email: ana@example.com}
        calls: {quote: {plan: Solo, seats: 1}}
      - {say: no thanks, outcome: declined}
  - name: in Portuguese
    locale: pt-BR
    timezone: America/Sao_Paulo
    now: 2027-03-01T09:00:00
    steps:
      - {say: plano empresa, reply: "Quantas licenças?"}
      - {say: vinte e cinco, slots: {seats: 25}}
      - {say: ana@example.com}
      - {say: sim}
      - {say: quinta-feira}
      - {say: às duas e meia da tarde, reply: 2027-03-04 às 14:30}
  - name: no email after three tries
    steps:
      - {say: Solo}
      - {say: nope, reply: I need one email address}
      - {say: nope}
      - {say: nope, outcome: declined}
