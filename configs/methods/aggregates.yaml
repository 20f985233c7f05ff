# Aggregates: the hall and each barber keep their own state, and meet only in signals.
# Every model in this folder is the same shop, and gives the same exit.age: see docs/methods.md.
clock:
  unit: 1 min
  until: 100 h
parameters:
  barbers: 3
aggregates:
  door:
    type: source
    params:
      interval: exponential(20 min / $barbers)
      attributes:
        need: uniform(12 min, 20 min)
  hall:
    command: aggsim-example-shop
    type: hall
    group: shop
    params:
      barbers: $barbers
  barber:
    command: aggsim-example-shop
    type: barber
    group: shop
    count: $barbers
    params:
      number: $index
      service: need
  exit:
    type: sink
links:
  - door.out -> hall.in
  - for: i in 0..$(barbers - 1)
    from: hall.to_$i
    to: barber[$i].in
  - barber[*].ready -> hall.ready
  - barber[*].out -> exit.in
