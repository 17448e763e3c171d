flow: book
stubs:
  load:
    returns:
      - {id: a, start: "2027-03-26T10:00:00+00:00"}
      # The clocks go forward on the 28th.
      - {id: b, start: "2027-03-29T15:00:00+01:00"}
  book: {status: 201, returns: {id: 7, start: "2027-03-26T10:00:00+00:00"}}
  move: {returns: {id: 7, start: "2027-03-29T15:00:00+01:00"}}
  free: {status: 204}
cases:
  - name: the reminder comes at nine on the day before
    timezone: Europe/Lisbon
    steps:
      - &who {say: "Ana Lee, ana@example.com", reply: Which time}
      - &book
        say: the first one
        reply: "Fri, Mar 26, 10:00 AM"
        calls: {book: {body: {time: a, name: Ana Lee, email: ana@example.com}}}
        scheduled: {"7": "2027-03-25T09:00:00Z"}
      - {wait: next, clock: "2027-03-25T09:00:00Z", reply: "tomorrow at 10:00 AM", scheduled: {}}
  - name: a correction releases the time and books the other
    steps:
      - *who
      - *book
      - say: "actually Mon, Mar 29, 3:00 PM"
        stubs: {book: {status: 201, returns: {id: 8, start: "2027-03-29T15:00:00+01:00"}}}
        reply: ["I have released Fri, Mar 26", "booked for **Mon, Mar 29"]
        calls: {book.undo: {method: DELETE, path: /bookings/7}, book: {}}
        scheduled: {"8": "2027-03-28T09:00:00+01:00"}
  - name: moving it moves the reminder
    steps:
      - *who
      - *book
      - {start: move}
      - {say: the second one, reply: Moved, scheduled: {"7": "2027-03-28T09:00:00+01:00"}}
      - {wait: 25d, scheduled: {"7": "2027-03-28T09:00:00+01:00"}}
      - {wait: 2d, reply: "tomorrow at 3:00 PM"}
  - name: cancelling frees the time and drops the reminder
    steps:
      - *who
      - *book
      - {start: cancel}
      - {say: "no", outcome: kept}
      - {start: cancel}
      - {say: "yes", calls: {free: {method: DELETE, path: /bookings/7}}, scheduled: {}}
      - {start: cancel, outcome: nothing_booked}
      - {start: move, outcome: nothing_booked}
  - name: in Portuguese
    steps:
      - {say: português por favor, reply: Para quem é a consulta?}
      - {say: "Nome: Ana Lee\nEmail: ana@example.com", reply: Que horário}
      - {say: o primeiro, reply: ficou marcada}
      - {wait: next, reply: "Até amanhã, às 10:00"}
  - name: someone else was quicker
    steps:
      - *who
      - {say: the first one, stubs: {book: {status: 409}}, reply: just been taken, node: when}
      - {say: the second one, stubs: {load: {returns: []}}, outcome: full}
  - name: the diary is down
    steps:
      - *who
      - {say: the first one, stubs: {book: {status: 500}}, outcome: failed}
      - {start: book, stubs: {load: {status: 503}}}
      - {say: "Ana Lee, ana@example.com", outcome: failed}
  - name: moving or cancelling goes wrong
    steps:
      - *who
      - *book
      - {start: move}
      - {say: the second one, stubs: {move: {status: 409}}, reply: just been taken}
      - {say: the second one, stubs: {move: {status: 500}}, outcome: failed}
      - {start: move, stubs: {load: {returns: []}}, outcome: full}
      - {start: move, stubs: {load: {status: 500}}, outcome: failed}
      - {start: cancel}
      - say: "yes"
        stubs: {free: {status: 500}}
        outcome: failed
        scheduled: {"7": "2027-03-25T09:00:00Z"}
      - {start: cancel}
      - {say: "yes", stubs: {free: {status: 404}}, scheduled: {}}
