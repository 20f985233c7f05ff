# The model of the captures beside it.
clock: {unit: 1 min, until: 1 h}
aggregates:
  door: {type: source, params: {file: arrivals.csv}}
  desk: {type: station, params: {service: exponential(6)}}
links: [door.out -> desk.in]
