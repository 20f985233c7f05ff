# A bicycle factory: frame lines side by side feed one paint shop. Every cell is the same file.
# Try: --set lines=10, or --set rework=0.25.
clock:
  unit: 1 min
  warmup: 1 d
  until: 15 d
parameters:
  lines: 2
  booths: $(ceil(lines / 2))    # in the paint shop
  rework: 0.08                  # the share of welds that is done again
aggregates:
  orders:
    type: source
    count: $lines
    group: line$index
    params:
      interval: exponential(10)
  line:
    model: cells/frame_line.yaml
    count: $lines
    group: line$index
    params:
      rework: $rework
  paint:
    model: cells/work_cell.yaml
    group: paint
    params:
      time: triangular(3, 3.5, 5)
      machines: $booths
  shipped:
    type: sink
  scrapped:
    type: sink
links:
  - orders[*].out -> line[*].in
  - from: line[*].out
    to: paint.in
    delay: 5
  - line[*].scrap -> scrapped.in
  - paint.scrap -> scrapped.in
  - paint.out -> shipped.in
