# One entity goes round routers, a process each. Every hop is a round trip.
clock: {until: 1000}
parameters: {size: 4}
aggregates:
  start: {type: source, params: {times: [0]}}
  stop: {type: router, count: $size, params: {by: turn, routes: [to_next]}}
links:
  - start.out -> stop[0].in
  - for: i in 0..$(size - 1)
    from: stop[$i].to_next
    to: stop[$((i + 1) % size)].in
    delay: 1
