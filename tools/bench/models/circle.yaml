# A closed loop of stations with one entity for each, so that all are equally busy from the start.
clock: {until: 1000}
parameters: {stations: 10}
aggregates:
  start: {type: source, params: {times: [0]}}
  desk: {type: station, count: $stations, params: {service: exponential(1)}}
links:
  - start.out -> desk[*].in
  - for: i in 0..$(stations - 1)
    from: desk[$i].out
    to: desk[$((i + 1) % stations)].in
