# 200 houses with heat pumps share a feeder. Its load sets a price, which reaches them by radio, late or never,
# and makes them turn the heating down. All figures, the weather too, are made up. Try --until "365 d".
clock: {unit: 1 h, origin: 2026-01-05 00:00, until: 7 d}
parameters:
  houses: 200
  response: 4       # Degrees less for a price that is 1 higher
  loss: 0.1
solvers:
  heat: {period: 1 min, tolerance: 1e-5}
aggregates:
  weather:          # A week's swings round the season's mean, and the sun in W/m2
    type: table
    solver: heat
    params: {file: district/weather.csv, outputs: [swing, sun], interpolate: linear, repeat: 1 week}
  outdoor:
    type: formula
    solver: heat
    params: {inputs: [swing], value: 10 - 9 * cos(2 * pi() * now / 365 d) + swing}
  house:            # Each has its own loss in kW/K, which is drawn once
    type: ode
    count: $houses
    solver: heat
    params:
      inputs: {outdoor: 0, sun: 0, price: 0.2}
      states: {room: "uniform(18, 21)", power: 1, leak: "uniform(0.1, 0.25)"}
      rates:        # The pump gives 3 kW of heat for 1, and follows its thermostat within 10 min
        room: (3 * power + 0.004 * sun - leak * (room - outdoor)) / 6
        power: (min(max(22 - $response * price - room, 0), 2.5) - power) / 10 min
        leak: 0
      units: {power: kW, room: degC}
  feeder: {type: reduce, solver: heat, params: {units: {in: kW}}}
  tariff:
    type: formula
    solver: heat
    params: {inputs: [load], value: 0.1 + 0.2 * (load / $houses)^2}
  radio:
    type: delay
    params: {carries: real, time: "uniform(5 s, 50 s)", loss: $loss}
  load: {type: probe, params: {units: {in: kW}}}
  rooms: {type: reduce, solver: heat}
  coldest: {type: probe}
links:
  - weather.swing -> outdoor.swing
  - outdoor.out -> house[*].outdoor
  - weather.sun -> house[*].sun
  - house[*].power -> feeder.in
  - house[*].room -> rooms.in
  - feeder.sum -> tariff.load
  - tariff.out -> radio.in
  - radio.out -> house[*].price
  - feeder.sum -> load.in
  - rooms.min -> coldest.in
records:
  feeder: {from: [feeder.sum, radio.out, outdoor.out], every: 15 min}
