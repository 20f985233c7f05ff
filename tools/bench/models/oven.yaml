aggregates:
  oven:
    type: fmu
    params: {file: "example:oven", period: 1, start: {power: 4000}}
  seen:
    type: probe
    params: {units: {in: degC}}
links:
  - oven.temperature -> seen.in
