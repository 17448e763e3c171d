name: Later
slots:
  more: {type: boolean}
start: pause
nodes:
  pause: {type: wait, for: 8s, say: Waiting., next: review}
  review: {type: approval, request: Review, say: Asking., timeout: 8s,
           approved: done, rejected: done, on_timeout: more}
  more: {type: question, slot: more, ask: "More?", remind: {after: 8s, say: "Hello?"}, next: done}
  done: {type: end}
