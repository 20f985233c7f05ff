# line.yaml, with a row for each customer that reaches the sink.
parameters: {customers: 1000000}
aggregates:
  door: {type: source, params: {interval: exponential(1), limit: $customers}}
  first: {type: station, params: {service: exponential(0.8)}}
  second: {type: station, params: {service: exponential(0.8)}}
  third: {type: station, params: {service: exponential(0.8)}}
  exit: {type: sink}
links: [door.out -> first.in, first.out -> second.in, second.out -> third.in, third.out -> exit.in]
records: {customers: {from: third.out}}
