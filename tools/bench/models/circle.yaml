# A closed loop of stations with one entity for each, so that all are equally busy from the start.
clock: {until: 1000}
parameters: {size: 10}
aggregates:
  start: {type: source, params: {times: [0]}}
  desk: {type: station, count: $size, params: {service: exponential(1)}}
links:
  - start.out -> desk[*].in
  - for: i in 0..$(size - 1)
    from: desk[$i].out
    to: desk[$((i + 1) % size)].in
