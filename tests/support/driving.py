"""The package of the build, and models for the tests that drive one."""
import sys

from harness import BUILD

sys.path.insert(0, str(BUILD / "lib/aggsim/python"))
import aggsim as package  # noqa: E402, F401

PLANT = """
    parameters: {gain: 1, outside: 10, twice: $(2 * gain), label: north}
    clock: {unit: 1 min, until: 60, warmup: 5}
    aggregates:
      room:
        type: ode
        params:
          inputs: [power]
          states: {temperature: "uniform(17, 19)"}
          rates: {temperature: $gain * power - 0.1 * (temperature - $outside)}
          period: 1
          units: {temperature: degC, power: kW}
      seen: {type: probe}
    links: [self.power -> room.power, room.temperature -> self.temperature, room.temperature -> seen.in]
    """

DESK = """
    clock: {unit: 1 min, until: 100}
    aggregates:
      desk: {type: station, params: {service: size}}
      exit: {type: sink}
    links: [self.jobs -> desk.in, desk.out -> exit.in, desk.out -> self.done]
    """


def shop(**more):
    return {"parameters": {"barbers": 1, "gap": 6},
            "clock": {"unit": "1 min", "until": 600},
            "aggregates": {
                "door": {"type": "source", "params": {"interval": "exponential($gap)"}},
                "desk": {"type": "station", "params": {"service": "exponential(4)", "channels": "$barbers"}},
                "exit": {"type": "sink"}},
            "links": ["door.out -> desk.in", "desk.out -> exit.in"],
            **more}
