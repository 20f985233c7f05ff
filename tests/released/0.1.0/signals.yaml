clock: {until: 4}
aggregates:
  valve: {type: table, params: {points: {0: 1, 0.6: 2}}}
  pump: {type: formula, params: {inputs: [open], value: 2 * open}}
  tank: {type: ode, params: {inputs: [flow], states: {volume: 0, salt: 1}, rates: {volume: flow - volume, salt: -9 * salt}, period: 0.25}}
  full: {type: watch, params: {inputs: [volume], when: volume >= 3}}
  seen: {type: probe}
  exit: {type: sink}
links: [valve.out -> pump.open, pump.out -> tank.flow, tank.volume -> full.volume, tank.salt -> seen.in, full.out -> exit.in]
