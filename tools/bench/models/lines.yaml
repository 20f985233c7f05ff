# The line workload many times over, side by side. Each copy has five aggregates.
clock: {until: 1000}
parameters: {size: 10}
aggregates:
  copy: {model: line.yaml, count: $(size / 5)}
