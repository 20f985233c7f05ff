# The line workload, with any number of stations.
clock: {until: 1000}
parameters: {size: 10}
aggregates:
  door: {type: source, params: {interval: exponential(1)}}
  desk: {type: station, count: $size, params: {service: exponential(0.8)}}
  exit: {type: sink}
links:
  - door.out -> desk[0].in
  - for: i in 1..$(size - 1)
    from: desk[$(i - 1)].out
    to: desk[$i].in
  - desk[$(size - 1)].out -> exit.in
