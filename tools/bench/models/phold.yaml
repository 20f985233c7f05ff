# Fujimoto's PHOLD: four hosts, each of which holds an entity for a while and sends it to another.
clock: {until: 1000}
aggregates:
  start:
    type: source
    count: 4
    group: site_$index
    params: {interval: 0, limit: 16}
  hold:
    type: delay
    count: 4
    group: site_$index
    params: {time: exponential(1)}
  choose:
    type: router
    count: 4
    group: site_$index
    params: {by: chance, routes: {to_1: 1, to_2: 1, to_3: 1}}
links:
  - start[*].out -> hold[*].in
  - hold[*].out -> choose[*].in
  - {for: i in 0..3, from: "choose[$i].to_1", to: "hold[$((i + 1) % 4)].in", delay: 1}
  - {for: i in 0..3, from: "choose[$i].to_2", to: "hold[$((i + 2) % 4)].in", delay: 1}
  - {for: i in 0..3, from: "choose[$i].to_3", to: "hold[$((i + 3) % 4)].in", delay: 1}
