# A bank that weighs desks against waits. By Erlang's formula, 13 and 14 desks cost 149.0 and 148.7, and
# each other number from 11 to 20 at least 154.
clock: {until: 1000, warmup: 100}
parameters: {desks: 14}
aggregates:
  door: {type: source, params: {interval: exponential(0.1)}}
  desk: {type: station, params: {service: exponential(1), channels: $desks}}
  exit: {type: sink}
links: [door.out -> desk.in, desk.out -> exit.in]
outputs: {cost: 10 * $desks + 200 * desk.wait.mean}
goal: {minimise: run.cost}
