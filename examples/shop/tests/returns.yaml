flow: returns
stubs:
  order_number.validate: {status: 200}
  load:
    returns:
      currency: EUR
      items:
        - {id: socks, name: Socks, price: 0.7, count: 3}
        - {id: hat, name: Hat, price: 24.9, count: 1}
        - {id: coat, name: Coat, price: 129.95, count: 1}
  pay: {status: 201}
cases:
  - name: each item has its reason, and the sum is exact
    steps:
      - &order {say: "1001", reply: 3 at €0.70}
      - {say: the socks and the hat, reply: returning the Socks?}
      - {say: too small, reply: returning the Hat?}
      - {say: broken, reply: "Socks and Hat, for €27.00?"}
      - say: "yes"
        reply: for 2 items
        calls:
          pay:
            body:
              order: 1001
              amount: 27
              items: [{id: socks, reason: Wrong size}, {id: hat, reason: Faulty}]
  - name: fewer items keep their own reasons
    steps:
      - *order
      - {say: all of them}
      - {say: too small}
      - {say: broken}
      - {say: actually only the hat, reply: "Return Hat, for €24.90?"}
      - say: "yes"
        calls: {pay: {body: {order: 1001, amount: 24.9, items: [{id: hat, reason: Faulty}]}}}
  - name: above 100 it waits for approval, however long that takes
    steps:
      - *order
      - &coat {say: coat}
      - &why {say: too big}
      - &agree {say: "yes", waiting: approval, calls: {}}
      - {wait: 30d, waiting: approval}
      - {say: "any news?", reply: still with my colleague}
      - {decide: approve, reply: €129.95 is on its way}
  - name: it is refused
    steps: [*order, *coat, *why, *agree, {decide: reject, outcome: refused, calls: {}}]
  - name: the visitor thinks again
    steps: [*order, *coat, *why, {say: "no", outcome: cancelled}]
  - name: nobody knows whether it was paid
    stubs: {pay: {status: unknown}}
    steps: [*order, *coat, *why, *agree, {decide: approve, outcome: checking}]
  - name: it cannot be paid
    stubs: {pay: {status: 500}}
    steps: [*order, *coat, *why, *agree, {decide: approve, outcome: failed}]
  - name: a wrong number, and then the shop is down
    stubs: {order_number.validate: {status: 404}, load: {status: 500}}
    steps:
      - {say: "1002", reply: cannot find order 1002, node: number}
      - {say: "1001", stubs: {order_number.validate: {status: 200}}, outcome: failed}
