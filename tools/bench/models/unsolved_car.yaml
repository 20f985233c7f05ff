# configs/quarter_car.yaml with no solver: both FMUs step together, on the values of the last step.
clock: {until: 2 s}
parameters: {period: 1 ms}
aggregates:
  chassis: {type: fmu, params: {file: "example:chassis", period: $period}}
  wheel: {type: fmu, params: {file: "example:wheel", period: $period}}
  height: {type: probe, params: {units: {in: mm}}}
links: [chassis.z -> wheel.z_above, chassis.v -> wheel.v_above, wheel.force -> chassis.force, chassis.z -> height.in]
records:
  motion: {from: [chassis.z, wheel.z]}
