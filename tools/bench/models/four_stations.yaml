# Four equal stations in a line, a process each.
parameters: {customers: 500000}
aggregates:
  door: {type: source, params: {interval: exponential(1), limit: $customers}}
  desk: {type: station, count: 4, params: {service: exponential(0.8)}}
  exit: {type: sink}
links:
  - door.out -> desk[0].in
  - {for: i in 0..2, from: "desk[$i].out", to: "desk[$(i + 1)].in"}
  - desk[3].out -> exit.in
