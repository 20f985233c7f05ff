"""configs/emergency.yaml in SimPy, in minutes from Monday 0:00."""
import bisect
import itertools
import math
import random
from collections.abc import Generator, Iterator
from typing import Any

import simpy
from twins import WEEK, Statistics, main, table

DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
RATES = [(DAYS.index(row["time"][:3]) * 1440 + int(row["time"][4:-3]) * 60, float(row["rate"]))
         for row in table("emergency/arrivals.csv", 1)]
LEVELS = {int(row["level"]): {key: float(cell) for key, cell in row.items()}
          for row in table("emergency/levels.csv")}
TREATMENT = {level: [float(row[str(level)]) for row in table("emergency/treatment.csv", 1) if row[str(level)]]
             for level in LEVELS}
LAB_SIGMA = math.sqrt(math.log(1 + (12 / 35) ** 2))


def on_shift(minute: float) -> tuple[int, int]:
    """Doctors and nurses."""
    day, hour = divmod(minute % WEEK / 60, 24)
    doctors, nurses = (4, 5) if 7 <= hour < 22 else (2, 3)
    return (doctors - (12 <= hour < 13) - (18 <= hour < 18.5),
            nurses + (day == 0 and 9 <= hour < 17) - (13 <= hour < 14))


class Staff:
    """SimPy has no resource that gives two kinds at once, or whose size changes."""

    def __init__(self, env: Any, statistics: Statistics) -> None:
        self.env = env
        self.levels = [statistics.levels[f"staff.{name}"]
                       for name in ("busy[doctor]", "busy[nurse]", "length")]
        self.present = (0, 0)
        self.doctors = self.nurses = 0  # Those who are free.
        self.waiting: list[tuple[int, int, int, int, Any]] = []
        self.numbers = itertools.count()
        env.process(self.follow_roster())

    def follow_roster(self) -> Iterator[Any]:
        while True:
            before, self.present = self.present, on_shift(self.env.now)
            self.release(self.present[0] - before[0], self.present[1] - before[1])
            yield self.env.timeout(30)

    def request(self, level: int, doctors: int, nurses: int) -> Any:
        granted = self.env.event()
        bisect.insort(self.waiting, (level, next(self.numbers), doctors, nurses, granted))
        self.release(0, 0)
        return granted

    def release(self, doctors: int, nurses: int) -> None:
        self.doctors += doctors
        self.nurses += nurses
        for request in list(self.waiting):
            _, _, doctors, nurses, granted = request
            if doctors <= max(self.doctors, 0) and nurses <= max(self.nurses, 0):
                self.doctors -= doctors
                self.nurses -= nurses
                self.waiting.remove(request)
                granted.succeed()
        self.levels[0].set(self.present[0] - self.doctors)
        self.levels[1].set(self.present[1] - self.nurses)
        self.levels[2].set(len(self.waiting))


def replicate(weeks: int, seed: int) -> dict[str, float]:
    draws = random.Random(seed)
    env = simpy.Environment()
    statistics = Statistics(env)
    staff = Staff(env, statistics)
    beds = statistics.watch("beds", simpy.PriorityResource(env, 16))
    lab = statistics.watch("lab", simpy.Resource(env, 4))
    xray = statistics.watch("xray", simpy.PriorityResource(env, 2))

    def attend(name: str, level: int, doctors: int, nurses: int, minutes: float) -> Iterator[Any]:
        asked = env.now
        yield staff.request(level, doctors, nurses)
        statistics.add(f"{name}.wait", env.now - asked)
        yield env.timeout(minutes)
        staff.release(doctors, nurses)

    def test(request: Any, minutes: float) -> Iterator[Any]:
        with request:
            yield request
            yield env.timeout(minutes)

    def patient(level: int) -> Generator[Any, Any, None]:
        came = env.now
        patience = LEVELS[level]["patience"] * draws.gammavariate(2, 0.5)
        yield from attend("triage", level, 0, 1, draws.triangular(2, 9, 4))
        with beds.request(level) as bed:
            if not bed.triggered and bed not in (yield bed | env.timeout(max(0, came + patience - env.now))):
                statistics.add("beds.abandoned", 1)
                statistics.add("in_time.value", 0)
                statistics.add(f"in_time.value[{level}]", 0)
                return
            minutes = draws.choice(TREATMENT[level])
            yield from attend("consult", level, 1, 1, minutes)
            seen = env.now - minutes - came
            statistics.add(f"seen.value[{level}]", seen)
            statistics.add("in_time.value", seen <= LEVELS[level]["target"])
            statistics.add(f"in_time.value[{level}]", seen <= LEVELS[level]["target"])
            if draws.random() < LEVELS[level]["tests"]:
                blood = draws.lognormvariate(math.log(35) - LAB_SIGMA ** 2 / 2, LAB_SIGMA)
                yield (env.process(test(lab.request(), blood))
                       & env.process(test(xray.request(level), draws.triangular(6, 20, 10))))
                yield from attend("review", level, 1, 0, draws.uniform(3, 9))
        statistics.add("discharged.age", env.now - came)

    def door() -> Iterator[Any]:
        ends = [start for start, _ in RATES[1:]] + [WEEK]
        for week in itertools.count():
            for (start, rate), end in zip(RATES, ends):
                time = week * WEEK + start + draws.expovariate(rate)
                while time < week * WEEK + end:
                    yield env.timeout(time - env.now)
                    env.process(patient(draws.choices([1, 2, 3, 4, 5], [2, 13, 40, 35, 10])[0]))
                    time += draws.expovariate(rate)

    env.process(door())
    env.run(weeks * WEEK)
    return statistics.figures()


if __name__ == "__main__":
    main(replicate)
