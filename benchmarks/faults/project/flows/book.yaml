name: Book
slots:
  room: {type: integer}
  nights: {type: integer}
start: room
nodes:
  room: {type: question, slot: room, ask: "Which room?", next: book}
  book: {type: tool, tool: book, args: {subject: string(room)}, next: nights, on_unknown: nights,
         undo: {tool: release, args: {subject: string(room)}}}
  nights: {type: question, slot: nights, ask: "How many nights?", next: later}
  later: {type: schedule, flow: remind, with: {room: room}, after: 10s, next: done}
  done: {type: end, say: Booked.}
