# A week of three machines with small buffers between them. When the welder breaks down, the buffer
# before it fills and blocks the cutter, while the painter runs dry.
# Try: aggsim run configs/production_line.yaml --set buffer=10
clock:
  unit: 1 min
  warmup: 8 h
  until: 7 d
parameters:
  buffer: 2
aggregates:
  orders:
    type: source
    params: {interval: exponential(6)}
  # A machine's `places` are the buffer after it and the next machine. They come back with no delay,
  # and such a loop runs fastest in one process: hence the group.
  cut:
    type: station
    group: line
    params:
      service: uniform(3, 5)
      places: $buffer + 1
  weld:
    type: station
    group: line
    params:
      service: triangular(3, 4, 6)
      failures: {up: exponential(5 h), repair: "erlang(2, 30 min)"}
      places: $buffer + 1
  paint:
    type: station
    group: line
    params: {service: exponential(4)}
  shipped: {type: sink}
links:
  - orders.out -> cut.in
  - cut.out -> weld.in
  - weld.out -> paint.in
  - weld.out -> cut.freed
  - paint.out -> shipped.in
  - paint.out -> weld.freed
