# The line workload, with any number of stations.
clock: {until: 1000}
parameters: {stations: 10}
aggregates:
  door: {type: source, params: {interval: exponential(1)}}
  desk: {type: station, count: $stations, params: {service: exponential(0.8)}}
  exit: {type: sink}
links:
  - door.out -> desk[0].in
  - for: i in 1..$(stations - 1)
    from: desk[$(i - 1)].out
    to: desk[$i].in
  - desk[$(stations - 1)].out -> exit.in
