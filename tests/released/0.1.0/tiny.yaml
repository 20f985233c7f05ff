clock: {until: 10}
aggregates:
  atom: {type: ode, params: {states: {x: 1e-12, v: 0}, rates: {x: v, v: -x}, period: 10}}
  seen: {type: probe}
links: [atom.x -> seen.in]
