# Sampled aggregates in a loop with no delay, a process each. They turn slowly, and never die down.
clock: {until: 1000}
parameters: {size: 4}
aggregates:
  part:
    type: ode
    count: $size
    params:
      inputs: [u]
      states: {x: $index}
      rates: {x: (u - x) / 100 + $index / 100}
      period: 1
links:
  - for: i in 0..$(size - 1)
    from: part[$i].x
    to: part[$((i + 1) % size)].u
