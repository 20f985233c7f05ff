# A day at a barbershop. How long do customers wait?
clock:
  unit: 1 min
  origin: 2026-01-05 08:00
  until: 8 h
parameters:
  barbers: 1
aggregates:
  door:
    type: source
    params: {interval: exponential(18)}
  barber:
    type: station
    params:
      channels: $barbers
      service: uniform(12 min, 20 min)
  exit: {type: sink}
links:
  - door.out -> barber.in
  - barber.out -> exit.in
