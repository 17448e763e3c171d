name: Book an appointment
trigger:
  description: The visitor wants a new appointment
  examples: [I need to see a doctor, book an appointment, quero marcar uma consulta]
  mode: always
# A request for a person then goes to the flow `staff`, which knows the opening hours.
commands: {person: []}
slots:
  free: {type: json}
  when:
    type: choice
    label: {en: the time, pt: o horário}
    choices_from: free
    option: {key: item.id, label: "{{ item.start | datetime(zone='Europe/Lisbon') }}"}
  pii_name: {type: name, label: {en: Name, pt: Nome}}
  pii_email: {type: email, label: Email}
  booking: {type: json, scope: contact}
start: who
nodes:
  who:
    type: question
    slot: pii_name
    also: [pii_email]
    ask: {en: Who is the appointment for?, pt: Para quem é a consulta?}
    next: load
  load: {type: http, connection: clinic, path: /times, into: free, next: when, on_error: sorry}
  when:
    type: question
    slot: when
    ask: {en: Which time suits you?, pt: Que horário prefere?}
    on_empty: full
    next: book
  book:
    type: http
    connection: clinic
    method: POST
    path: /bookings
    body: {time: when.id, name: pii_name, email: pii_email}
    into: booking
    undo:
      method: DELETE
      path: "/bookings/{{ booking.id }}"
      say: {en: "I have released {{ when }}.", pt: "Libertei o horário de {{ when }}."}
    on_status: {409: taken}
    next: later
    on_error: sorry
  later:
    type: schedule
    key: booking.id
    flow: remind
    with: {start: booking.start}
    at: {of: booking.start, days_before: 1, time: "09:00", timezone: Europe/Lisbon}
    next: done
  done:
    type: end
    format: markdown
    say:
      en: "You are booked for **{{ when }}**."
      pt: "A sua consulta ficou marcada para **{{ when }}**."
  taken:
    type: say
    say: {en: "Sorry, that time has just been taken.", pt: "Desculpe, esse horário acabou de ser ocupado."}
    next: load
  full:
    type: end
    outcome: full
    say: {en: "Sorry, we have no free times this week.", pt: "Desculpe, não temos vagas esta semana."}
  sorry:
    type: end
    outcome: failed
    say:
      en: Sorry, I cannot reach our diary just now. Please try again in a few minutes.
      pt: Desculpe, não consigo aceder à nossa agenda. Tente de novo daqui a uns minutos.
