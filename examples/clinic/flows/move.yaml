name: Move my appointment
trigger:
  description: The visitor wants another time for the appointment that they have
  examples: [can I reschedule, I need a different day, quero remarcar a consulta]
  mode: always
# A request for a person then goes to the flow `staff`, which knows the opening hours.
commands: {person: []}
slots:
  booking: {type: json, scope: contact}
  free: {type: json}
  new_time:
    type: choice
    label: {en: the time, pt: o horário}
    choices_from: free
    option: {key: item.id, label: "{{ item.start | datetime(zone='Europe/Lisbon') }}"}
start: has_one
nodes:
  has_one: {type: condition, when: booking != null, then: load, else: none}
  none:
    type: end
    outcome: nothing_booked
    say: {en: You have no appointment in this chat., pt: Não tem nenhuma consulta nesta conversa.}
  load: {type: http, connection: clinic, path: /times, into: free, next: when, on_error: sorry}
  when:
    type: question
    slot: new_time
    ask: {en: Which time instead?, pt: Para que horário?}
    on_empty: full
    next: move
  move:
    type: http
    connection: clinic
    method: PUT
    path: "/bookings/{{ booking.id }}"
    body: {time: new_time.id}
    into: booking
    on_status: {409: taken}
    next: later
    on_error: sorry
  # The same key as in `book`, so this replaces that reminder.
  later:
    type: schedule
    key: booking.id
    flow: remind
    with: {start: booking.start}
    at: {of: booking.start, days_before: 1, time: "09:00", timezone: Europe/Lisbon}
    next: done
  done:
    type: end
    say: {en: "Moved to {{ new_time }}.", pt: "Remarcada para {{ new_time }}."}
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
