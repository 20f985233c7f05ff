"""The rework workload in SimPy: rework_simpy.py CUSTOMERS. Prints customers a second."""
import random
import sys
import time
from collections.abc import Iterator
from typing import Any

import simpy


def mean_age(customers: int) -> float:
    draws = random.Random(0)
    env = simpy.Environment()
    station = simpy.Resource(env)
    waits = ages = 0.0

    def customer() -> Iterator[Any]:
        nonlocal waits, ages
        created = env.now
        while True:
            arrived = env.now
            with station.request() as turn:
                yield turn
                waits += env.now - arrived
                yield env.timeout(draws.expovariate(1 / 0.56))
            if draws.random() >= 0.3:
                break
        ages += env.now - created

    def source() -> Iterator[Any]:
        for _ in range(customers):
            yield env.timeout(draws.expovariate(1))
            env.process(customer())

    env.process(source())
    env.run()
    return ages / customers


def main() -> None:
    customers = int(sys.argv[1])
    start = time.perf_counter()
    age = mean_age(customers)
    print(f"mean age {age:.2f}, customers a second {customers / (time.perf_counter() - start):.0f}")


if __name__ == "__main__":
    main()
