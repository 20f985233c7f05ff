# Thermometers send a message type of their own, weather.Reading, to a logbook. With nothing linked to
# their input `air`, the true temperature is 0. The code is in aggregates/examples/weather.
clock:
  unit: 1 h
  until: 7 d
aggregates:
  roof:
    command: aggsim-example-weather
    type: thermometer
    params:
      place: roof
      period: 10 min
      error: 2
  garden:
    command: aggsim-example-weather
    type: thermometer
    params:
      place: garden
      period: 1 h
  logbook:
    command: aggsim-example-weather
    type: logbook
links:
  - roof.out -> logbook.in
  - garden.out -> logbook.in
