# A job shop of ten machines. Each order is a body and a shaft, which take routes of their own and are then
# assembled. A finished part blocks its machine until it has room at the next, and the forklift has moved it.
# Try: aggsim run configs/job_shop.yaml --sweep buffer=1..4 --sweep open_orders=5,7,9 --decide --out shop
clock: {unit: 1 min, warmup: 1 week, until: 9 week}
parameters:
  buffer: 4  # Parts at a machine, with the one in work. With fewer, three machines can block one another.
  open_orders: 7
aggregates:
  orders:
    type: source
    params:
      interval: exponential(60)
      attributes:
        product: discrete('pump', 1, 'valve', 1, 'gear', 1)
        due: now + lookup('job_shop/products.csv', 'promise', product)
        order: id
  # All that follows is one loop with no delay, which runs fastest in one process.
  cards: {type: pool, group: shop, params: {size: $open_orders, order_by: due}}
  steel:
    type: stock
    group: shop
    params: {amount: "lookup('job_shop/products.csv', 'kg', product)", level: 1500, reorder: 700, up_to: 1500, lead: "uniform(12 h, 30 h)"}
  cut: {type: split, group: shop, params: {copies: 2}}
  parts: {type: router, group: shop, params: {by: turn, routes: [body, shaft]}}
  body: {type: assign, group: shop, params: {attributes: {part: "'body'", step: 0, to: "'start'"}}}
  shaft: {type: assign, group: shop, params: {attributes: {part: "'shaft'", step: 0, to: "'start'"}}}
  next:
    type: assign
    group: shop
    params:
      attributes: {step: step + 1, from: to, to: "default(lookup('job_shop/routes.csv', 'machine', product, part, step), part)"}
  send: {type: router, group: shop, params: {to: to, routes: [m0, m1, m2, m3, m4, m5, m6, m7, m8, m9, body, shaft]}}
  room: {type: pool, count: 10, group: shop, params: {size: $buffer}}
  move: {type: station, count: 10, group: shop, params: {channels: unlimited, needs: 1, service: "uniform(1, 3)"}}
  forklift: {type: pool, group: shop, params: {size: 1}}
  moved: {type: router, group: shop, params: {to: from, routes: [m0, m1, m2, m3, m4, m5, m6, m7, m8, m9, start]}}
  started: {type: sink}
  machine:
    type: station
    count: 10
    group: shop
    params:
      order_by: due
      setup: default(lookup('job_shop/setups.csv', product, previous(product)), 10)
      setup_needs: 1
      service: lookup('job_shop/routes.csv', 'minutes', product, part, step) * uniform(0.8, 1.2)
      failures: {up: exponential(20 h), repair: "erlang(2, 40)", while: busy, needs: 1}
      places: 0
  operator: {type: pool, count: 4, group: shop, params: {size: 1}}
  pair: {type: join, group: shop, params: {take: [body, shaft], by: order}}
  assembly: {type: station, group: shop, params: {order_by: due, service: "triangular(10, 15, 25)"}}
  late: {type: tally, params: {value: now > due, by: product}}
  shipped: {type: sink}
links:
  - orders.out -> cards.seize
  - cards.seized -> steel.take
  - steel.taken -> cut.in
  - cut.out -> parts.in
  - parts.body -> body.in
  - parts.shaft -> shaft.in
  - body.out -> next.in
  - shaft.out -> next.in
  - next.out -> send.in
  - {for: i in 0..9, from: send.m$i, to: "room[$i].seize"}
  - room[*].seized -> move[*].in
  - move[*].crew <-> forklift.lend
  - move[*].out -> machine[*].in
  - {for: i in 0..9, from: "machine[$i].crew", to: "operator[$(floor(i / 3))].lend", both_ways: true}
  - machine[*].out -> room[*].release
  - room[*].released -> next.in

  # A part that has been moved, or has finished its route, frees the machine that it came from.
  - move[*].out -> moved.in
  - send.body -> moved.in
  - send.shaft -> moved.in
  - {for: i in 0..9, from: moved.m$i, to: "machine[$i].freed"}
  - moved.start -> started.in

  - send.body -> pair.body
  - send.shaft -> pair.shaft
  - pair.out -> assembly.in
  - assembly.out -> cards.release
  - cards.released -> late.in
  - late.out -> shipped.in
records:
  orders: {from: late.out, columns: [product, due, age]}
outputs:
  rent: 10 * 40 * $buffer + 25 * $open_orders  # Of floor space, for a week.
goal: {minimise: run.rent, subject_to: [late.value.mean <= 13%]}
