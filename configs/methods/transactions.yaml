# Transactions: customers flow through standard blocks, and there is no code.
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
  chairs:
    type: pool
    group: shop
    params:
      size: $barbers
  haircut:
    type: delay
    group: shop
    params:
      time: need
  exit:
    type: sink
links:
  - door.out -> chairs.seize
  - chairs.seized -> haircut.in
  - haircut.out -> chairs.release
  - chairs.released -> exit.in
