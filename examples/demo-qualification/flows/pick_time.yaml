# A sub-flow. It shares its slots with the flow that calls it.
name: Pick a time
slots:
  day: {type: date, label: {en: the day, pt: o dia, es: el día}}
  hour: {type: time, min: "09:00", max: "17:00", label: {en: the time, pt: o horário, es: la hora}}
start: day
nodes:
  day:
    type: question
    slot: day
    ask: {en: "Which day suits you?", pt: "Que dia fica bom?", es: "¿Qué día te va bien?"}
    next: hour
  hour:
    type: question
    slot: hour
    ask: {en: "And at what time?", pt: "E a que horas?", es: "¿Y a qué hora?"}
    quick_replies: ["10:00", "14:00", "16:00"]
    next: done
  done: {type: end}
