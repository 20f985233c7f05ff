# Combined: inputs change the state, a condition watches it, and its event is a process.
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
  shop:
    command: aggsim-example-shop
    type: combined
    params:
      barbers: $barbers
      service: need
  exit:
    type: sink
links:
  - door.out -> shop.in
  - shop.out -> exit.in
