# A quarter of a car meets a kerb of 10 cm. Its chassis and its wheel are two FMUs, which one solver couples.
# Try --set period=0.1 --set tolerance=1e-6. docs/coupling.md explains the choices.
clock: {until: 2 s}
parameters:
  period: 1 ms
  tolerance: none
  damper: 1000
solvers:
  car: {period: $period, tolerance: $tolerance}
aggregates:
  chassis: {type: fmu, solver: car, params: {file: "example:chassis"}}
  wheel: {type: fmu, solver: car, params: {file: "example:wheel", start: {damper: $damper}}}
  height: {type: probe, params: {units: {in: mm}}}
links:
  - chassis.z -> wheel.z_above
  - chassis.v -> wheel.v_above
  - wheel.force -> chassis.force
  - chassis.z -> height.in
records:
  motion: {from: [chassis.z, wheel.z]}
