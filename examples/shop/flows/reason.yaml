name: Reason for an item
slots:
  item: {type: json}
  reason:
    type: choice
    choices: [Faulty, Wrong size, Changed my mind]
    synonyms: {Faulty: [broken, damaged], Wrong size: [too small, too big]}
start: why
nodes:
  why: {type: question, slot: reason, ask: "Why are you returning the {{ item.name }}?", next: done}
  done: {type: end}
