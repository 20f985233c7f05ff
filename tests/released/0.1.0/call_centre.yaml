# A week of a call centre: calls follow a daily curve, callers hang up, and the staff changes by the hour.
# Try: aggsim run configs/call_centre.yaml --set peak_staff=20
clock:
  unit: 1 min
  origin: 2026-01-05 00:00
  until: 7 d
parameters:
  peak_staff: 17
  patience: exponential(3 min)
aggregates:
  callers:
    type: source
    params:
      # Mean calls a minute, from each time of day on.
      rates: {0 h: 0.1, 7 h: 1, 9 h: 3, 12 h: 2, 14 h: 2.5, 17 h: 1, 21 h: 0.1}
      repeat: 24 h
      attributes:
        shift: if(now % 24 h >= 9 h and now % 24 h < 17 h, 'day', 'other')
  roster:
    type: table
    params:
      # An agent whose shift ends finishes the call first.
      points: {0 h: 2, 7 h: 6, 9 h: $peak_staff, 12 h: 11, 14 h: 14, 17 h: 6, 21 h: 2}
      repeat: 24 h
  agents:
    type: station
    params:
      service: lognormal(5 min, 3 min)
      patience: $patience
      queue: 6  # Any further caller hears the busy tone.
  answered_in_20s:
    # The mean of a comparison is the share of entities for which it holds.
    type: tally
    params: {value: wait <= 20 s, by: shift}
  done: {type: sink}
  lost: {type: sink}
links:
  - callers.out -> agents.in
  - roster.out -> agents.capacity
  - agents.out -> answered_in_20s.in
  - answered_in_20s.out -> done.in
  - agents.abandoned -> lost.in
  - agents.rejected -> lost.in
