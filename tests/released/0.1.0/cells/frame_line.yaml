# Two work cells that make a frame, with a conveyor between them.
# Outer ports: in; out, scrap.
parameters:
  rework: 0.08    # of the welds
aggregates:
  cut:
    model: work_cell.yaml
    params:
      time: uniform(5 min, 7 min)
  weld:
    model: work_cell.yaml
    params:
      time: lognormal(13 min, 3 min)
      machines: 2
      rework: $rework
links:
  - self.in -> cut.in
  - {from: cut.out, to: weld.in, delay: 2 min}
  - weld.out -> self.out
  - cut.scrap -> self.scrap
  - weld.scrap -> self.scrap
