# A curing oven (an FMU), its thermostat (in Python) and a queue of parts, which act on one another:
# parts cool the oven, a cool oven holds the queue up, and an empty queue lets the oven idle.
# What does a lower idle temperature save in energy, and cost in waiting?
clock:
  unit: 1 min
  origin: 2026-01-05 06:00
  until: 8 h
parameters:
  idle: 120      # degC
  heater: 16     # kW
aggregates:
  parts:
    type: source
    params: {interval: exponential(25)}
  curing:
    type: station
    params: {channels: 3, service: 12 min}
  cured: {type: sink}
  oven:
    type: fmu
    params:
      file: example:oven     # Built from aggregates/examples/oven. Its ports are in W, K and J.
      period: 30 s
  thermostat:
    command: ./thermostat.py
    params: {working: 180, idle: $idle, heater: $heater, shelves: 3, period: 1 min}
  temperature:
    type: probe
    params: {units: {in: degC}}
  energy:
    type: probe
    params: {units: {in: kWh}}
links:
  - parts.out -> curing.in
  - curing.out -> cured.in
  - curing.busy -> oven.parts
  - curing.inside -> thermostat.work
  - oven.temperature -> thermostat.temperature
  - thermostat.power -> oven.power
  - thermostat.open_shelves -> curing.capacity
  - oven.temperature -> temperature.in
  - oven.energy -> energy.in
