name: Cancel my appointment
trigger:
  description: The visitor will not come, and wants to give up their appointment
  examples: [cancel my appointment, I cannot make it any more, quero desmarcar a consulta]
  mode: always
# A request for a person then goes to the flow `staff`, which knows the opening hours.
commands: {person: []}
slots:
  booking: {type: json, scope: contact}
  sure: {type: boolean}
start: has_one
nodes:
  has_one: {type: condition, when: booking != null, then: sure, else: none}
  none:
    type: end
    outcome: nothing_booked
    say: {en: You have no appointment in this chat., pt: Não tem nenhuma consulta nesta conversa.}
  sure:
    type: question
    slot: sure
    confirm: true
    ask:
      en: "Give up {{ booking.start | datetime(zone='Europe/Lisbon') }}?"
      pt: "Desmarcar {{ booking.start | datetime(zone='Europe/Lisbon') }}?"
    next: decide
  decide: {type: condition, when: sure, then: free, else: kept}
  free:
    type: http
    connection: clinic
    method: DELETE
    path: "/bookings/{{ booking.id }}"
    on_status: {404: no_reminder}
    next: no_reminder
    on_error: sorry
  no_reminder: {type: unschedule, key: booking.id, next: forget}
  forget: {type: set, slot: booking, value: "null", next: done}
  done: {type: end, say: {en: It is cancelled., pt: Está desmarcada.}}
  kept: {type: end, outcome: kept, say: {en: "Okay, it stands.", pt: "Está bem, fica marcada."}}
  sorry:
    type: end
    outcome: failed
    say:
      en: Sorry, I cannot reach our diary just now. Please try again in a few minutes.
      pt: Desculpe, não consigo aceder à nossa agenda. Tente de novo daqui a uns minutos.
