# line.yaml, with its middle station in Python.
parameters: {customers: 100000, script: queue_by_process.py}
aggregates:
  door: {type: source, params: {interval: exponential(1), limit: $customers}}
  first: {type: station, params: {service: exponential(0.8)}}
  second: {command: ../../../aggregates/examples/python/$script, params: {service: exponential(0.8)}}
  third: {type: station, params: {service: exponential(0.8)}}
  exit: {type: sink}
links: [door.out -> first.in, first.out -> second.in, second.out -> third.in, third.out -> exit.in]
