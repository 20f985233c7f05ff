# An emergency department. A patient is triaged, waits for a bed and keeps it for the whole stay, is seen by
# a doctor and a nurse together, and may have tests and a review. All figures are made up.
# Try: aggsim run configs/emergency.yaml --sweep day_doctors=4..6 --sweep night_doctors=2..4 --decide --out emergency
clock: {unit: 1 min, origin: 2026-01-05 00:00, warmup: 1 week, until: 5 week}
parameters: {beds: 16, day_doctors: 4, day_nurses: 5, night_doctors: 2}
aggregates:
  door:
    type: source
    params:
      rates: emergency/arrivals.csv
      repeat: 1 week
      attributes:
        level: discrete(1, 2, 2, 13, 3, 40, 4, 35, 5, 10)  # 1 is the most urgent.
        patience: lookup('emergency/levels.csv', 'patience', level) * erlang(2, 1)
  # Stations ask the staff for units with no delay, and such a loop runs fastest in one process.
  staff:
    type: pool
    group: ward
    params:
      order_by: level
      kinds:
        doctor: {"7:00-22:00": $day_doctors, "22:00-7:00": $night_doctors, "12:00-13:00": -1, "18:00-18:30": -1}
        nurse: {"7:00-22:00": $day_nurses, "22:00-7:00": 3, "Mon 9:00-17:00": 1, "13:00-14:00": -1}
  triage: {type: station, group: ward, params: {channels: unlimited, needs: {nurse: 1}, service: "triangular(2, 4, 9)"}}
  beds: {type: pool, group: ward, params: {size: $beds, order_by: level, patience: "max(0, patience - age)"}}
  in_bed: {type: assign, group: ward, params: {attributes: {to_bed: age}}}
  consult:
    type: station
    group: ward
    params:
      channels: unlimited
      needs: {doctor: 1, nurse: 1}
      service: empirical('emergency/treatment.csv', level)
  seen: {type: tally, group: ward, params: {value: to_bed + wait, by: level}}
  order:
    type: router
    group: ward
    params:
      by: condition
      routes:
        tests: uniform(0, 1) < lookup('emergency/levels.csv', 'tests', level)
        home: else
  lab: {type: station, group: ward, params: {channels: 4, service: "lognormal(35, 12)"}}
  xray: {type: station, group: ward, params: {channels: 2, order_by: level, service: "triangular(6, 10, 20)"}}
  results: {type: join, group: ward, params: {take: [lab, xray], by: id}}
  review: {type: station, group: ward, params: {channels: unlimited, needs: {doctor: 1}, service: "uniform(3, 9)"}}
  discharged: {type: sink}

  # The share that is seen within its level's target. One who left unseen has no `to_bed`, and is a miss.
  in_time:
    type: tally
    params:
      value: default(to_bed + wait <= lookup('emergency/levels.csv', 'target', level), 0)
      by: level
  counted: {type: sink}
links:
  - door.out -> triage.in
  - triage.out -> beds.seize
  - beds.seized -> in_bed.in
  - in_bed.out -> consult.in
  - consult.out -> seen.in
  - seen.out -> order.in
  - order.home -> beds.release
  - order.tests -> lab.in
  - order.tests -> xray.in
  - lab.out -> results.lab
  - xray.out -> results.xray
  - results.out -> review.in
  - review.out -> beds.release
  - beds.released -> discharged.in

  - triage.crew <-> staff.lend
  - consult.crew <-> staff.lend
  - review.crew <-> staff.lend

  - consult.out -> in_time.in
  - beds.abandoned -> in_time.in
  - in_time.out -> counted.in
records:
  patients: {from: [consult.out, beds.abandoned], columns: [level, to_bed, wait]}
  queues: {from: [triage.length, consult.length, xray.length], every: 1 h}
outputs:
  cost: 15 * (110 * $day_doctors + 45 * $day_nurses) + 9 * 140 * $night_doctors + 300 * $beds  # For a day.
goal:
  minimise: run.cost
  subject_to: ["in_time.value[2].mean >= 95%", in_time.value.mean >= 90%]
