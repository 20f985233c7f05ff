# Oscillators that take long to integrate, each driven by the next one's last sample.
parameters: {count: 2, delay: 0}
clock: {until: 40}
aggregates:
  mass:
    type: ode
    count: $count
    params:
      inputs: [drive]
      states: {x: 1, v: 0}
      rates: {x: 300 * v, v: 300 * (drive / 10 - sin(x))}
      period: 1
links:
  - {for: i in 0..$(count - 1), from: "mass[$i].x", to: "mass[$((i + 1) % count)].drive", delay: $delay}
