# A chain of lags in one solver. Each is driven through an algebraic loop of its own.
parameters: {size: 400}
solvers:
  all: {period: 1, tolerance: 1e-4}
aggregates:
  lag:
    type: ode
    count: $size
    solver: all
    params: {inputs: [u], states: {x: 0}, rates: {x: (u - x) / 50}}
  loop:
    type: formula
    count: $size
    solver: all
    params: {inputs: [before, own], value: before + sin(now / 50) - own / 2}
links:
  - loop[*].out -> loop[*].own
  - loop[*].out -> lag[*].u
  - for: i in 1..$(size - 1)
    from: lag[$(i - 1)].x
    to: loop[$i].before
