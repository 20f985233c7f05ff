# One station in Python, to which a standard router sends 30% back.
parameters: {customers: 100000}
aggregates:
  door: {type: source, params: {interval: exponential(1), limit: $customers}}
  work:
    command: ../../../aggregates/examples/python/queue_by_process.py
    params: {service: exponential(0.56)}
  check: {type: router, params: {routes: {rework: 0.3, good: 0.7}}}
  exit: {type: sink}
links: [door.out -> work.in, work.out -> check.in, check.rework -> work.in, check.good -> exit.in]
