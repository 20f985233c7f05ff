# Three machines break down and share one fitter. The processes are in aggregates/examples/workshop.
clock:
  unit: 1 min
  until: 30 d
aggregates:
  orders:
    type: source
    params:
      interval: exponential(6)
  workshop:
    command: released-workshop
    params:
      machines: 3
      service: uniform(8, 16)
      life: exponential(3 h)
      repair: 30 min
  exit:
    type: sink
links:
  - orders.out -> workshop.in
  - workshop.out -> exit.in
