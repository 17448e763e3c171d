name: Remind
slots:
  room: {type: integer}
start: say
nodes:
  say: {type: end, say: "Remember room {{ room }}."}
