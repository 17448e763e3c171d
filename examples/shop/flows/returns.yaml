name: Return items
trigger:
  description: The visitor wants to send something back for a refund
  examples: [I want to return something, can I get my money back, this does not fit]
  mode: always
slots:
  order_number:
    type: integer
    validate:
      - http: {connection: shop, path: "/orders/{{ value }}"}
        rule: status == 200
        say: "I cannot find order {{ value }}."
  order: {type: json}
  items:
    type: choice
    multiple: true
    choices_from: order.items
    option:
      key: item.id
      label: "{{ item.name }}"
      description: "{{ item.count }} at {{ item.price | money(order.currency) }}"
      image: item.picture
  reasons: {type: json}
  refund: {type: number}
  agreed: {type: boolean}
start: number
nodes:
  number: {type: question, slot: order_number, ask: What is your order number?, next: load}
  load:
    type: http
    connection: shop
    path: "/orders/{{ order_number }}"
    into: order
    next: items
    on_error: sorry
  items: {type: question, slot: items, ask: What would you like to return?, next: each}
  each: {type: for_each, in: items, as: item, flow: reason, into: reasons, next: total}
  total: {type: set, slot: refund, value: "sum(items.map(i, i.price * i.count))", next: agree}
  agree:
    type: question
    slot: agreed
    confirm: true
    ask: "Return {{ items | listed }}, for {{ refund | money(order.currency) }}?"
    next: decide
  decide: {type: condition, when: agreed, then: large, else: kept}
  large: {type: condition, when: refund > 100, then: approve, else: pay}
  approve:
    type: approval
    request: "Refund {{ refund | money(order.currency) }} on order {{ order_number }}"
    say: A colleague has to approve this amount. I will write here when they have.
    holding: Your refund is still with my colleague.
    approved: pay
    rejected: refused
  pay:
    type: http
    connection: shop
    method: POST
    path: /refunds
    body:
      order: order_number
      amount: refund
      items: "reasons.map(r, {'id': r.item.id, 'reason': r.reason})"
    next: done
    on_unknown: checking
    on_error: sorry
  done:
    type: end
    say: "{{ refund | money(order.currency) }} is on its way, for {{ items | plural('# item', '# items') }}."
  checking: {type: end, outcome: checking, say: Our staff will check that your refund went through.}
  kept: {type: end, outcome: cancelled, say: "Okay, nothing is returned."}
  refused: {type: end, outcome: refused, say: "Sorry, we cannot refund this."}
  sorry: {type: end, outcome: failed, say: "Sorry, I cannot reach our orders just now."}
