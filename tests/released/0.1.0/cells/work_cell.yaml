# Machines, and an inspection that passes a part, sends it back or scraps it.
# Outer ports: in; out, scrap.
parameters:
  time: 5 min     # to work on one part: a constant or a distribution
  machines: 1
  rework: 0.08    # the share of inspected parts that is done again
  scrap: 0.02
aggregates:
  machine:
    type: station
    params:
      service: $time
      channels: $machines
  inspect:
    type: router
    params:
      by: chance
      routes:
        good: 1 - $rework - $scrap
        again: $rework
        scrap: $scrap
links:
  - self.in -> machine.in
  - machine.out -> inspect.in
  - inspect.again -> machine.in
  - inspect.good -> self.out
  - inspect.scrap -> self.scrap
