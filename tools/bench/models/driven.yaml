# One ode, which a program drives.
aggregates:
  room:
    type: ode
    params:
      inputs: [power]
      states: {temperature: 18}
      rates: {temperature: power - 0.1 * (temperature - 10)}
      period: 1
links: [self.power -> room.power, room.temperature -> self.temperature]
