# line.yaml, with all three stations as Python processes.
parameters: {customers: 100000, script: ../../../aggregates/examples/python/queue_by_process.py}
aggregates:
  door: {type: source, params: {interval: exponential(1), limit: $customers}}
  first: {command: $script, params: {service: exponential(0.8)}}
  second: {command: $script, params: {service: exponential(0.8)}}
  third: {command: $script, params: {service: exponential(0.8)}}
  exit: {type: sink}
links: [door.out -> first.in, first.out -> second.in, second.out -> third.in, third.out -> exit.in]
