# A bank replays one morning's customers from a table. Try `--set tellers=1`, or your own table with
# `--set arrivals=FILE`: it needs the columns time, need and errand.
clock:
  unit: 1 min
  origin: 2026-01-05 09:00
parameters:
  tellers: 2
  arrivals: bank-arrivals.csv
aggregates:
  door:
    type: source
    params:
      file: $arrivals
  tellers:
    type: station
    params:
      channels: $tellers
      service: need
  errands:
    type: tally
    params:
      value: wait
      by: errand
  exit:
    type: sink
links:
  - door.out -> tellers.in
  - tellers.out -> errands.in
  - errands.out -> exit.in
