#!/usr/bin/env python3
"""The controller of hybrid.yaml."""
from aggsim import Aggregate, Held, Level, Output, Param, Period, Real, Timer, serve


class Thermostat(Aggregate):
    """Holds an oven at its working temperature while there is work, and lets parts in only when it is hot."""

    temperature = Held(Real, "of the oven", unit="degC")
    work = Held(Real, "parts that wait or cure")
    power = Output(Real, "for the heater", unit="kW")
    open_shelves = Output(Real, "how many parts may cure at once")
    working = Param(float, "temperature for curing, in degC")
    idle = Param(float, "temperature while there is no work, in degC")
    margin = Param(float, "how far below the working temperature a part may still go in", 10)
    heater = Param(float, "greatest power, in kW")
    gain = Param(float, "kW for each degree too cold", 0.75)
    reset = Param(float, "share of that which each sample adds to the steady power", 0.1)
    shelves = Param(int, "parts that the oven holds")
    period = Param(Period, "time between samples")
    hot = Level("1 while parts may go in")

    def on_start(self) -> None:
        self.steady_power = 0.0
        self.open_shelves.send(0)
        self.sample.every(self.period)

    @Timer
    def sample(self) -> None:
        error = (self.working if self.work > 0 else self.idle) - self.temperature
        wanted = self.steady_power + self.gain * error
        power = min(max(wanted, 0), self.heater)
        # While the heater is at a limit, adding up the error would only make it overshoot later.
        if power == wanted:
            self.steady_power += self.reset * self.gain * error
        self.power.send(power)

        is_hot = self.temperature >= self.working - self.margin
        self.hot.set(is_hot)
        self.open_shelves.send(self.shelves if is_hot else 0)
        self.quiet_until(self.sample.due)


if __name__ == "__main__":
    serve(Thermostat)
