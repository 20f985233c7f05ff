clock: {until: 40}
aggregates:
  door: {type: source, params: {interval: exponential(2), attributes: {size: "uniform(1, 2)"}}}
  cpp: {command: released-queue, params: {service: exponential(1)}}
  c: {command: released-c-queue, params: {service: exponential(1)}}
  events: {command: ./queue_by_events.py, params: {service: exponential(1)}}
  process: {command: ./queue_by_process.py, params: {service: 0.5}}
  plain: {command: ./delay.py, params: {time: 3}}
  exit: {type: sink}
links: [door.out -> cpp.in, cpp.out -> c.in, c.out -> events.in, events.out -> process.in, process.out -> plain.in,
        plain.out -> exit.in]
