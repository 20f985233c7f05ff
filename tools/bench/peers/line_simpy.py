"""The line workload in SimPy: line_simpy.py CUSTOMERS REPLICATIONS. Prints customers a second.

It is written as SimPy's manual would have it, and keeps only the sums of waits and of ages.
"""
import random
import sys
import time
from collections.abc import Iterator
from typing import Any

import simpy


def replicate(customers: int, seed: int) -> float:
    """The mean time in the line."""
    draws = random.Random(seed)
    env = simpy.Environment()
    stations = [simpy.Resource(env) for _ in range(3)]
    waits = [0.0, 0.0, 0.0]
    ages = 0.0

    def customer() -> Iterator[Any]:
        nonlocal ages
        created = env.now
        for number, station in enumerate(stations):
            arrived = env.now
            with station.request() as turn:
                yield turn
                waits[number] += env.now - arrived
                yield env.timeout(draws.expovariate(1 / 0.8))
        ages += env.now - created

    def source() -> Iterator[Any]:
        for _ in range(customers):
            yield env.timeout(draws.expovariate(1))
            env.process(customer())

    env.process(source())
    env.run()
    return ages / customers


def main() -> None:
    customers, replications = int(sys.argv[1]), int(sys.argv[2])
    start = time.perf_counter()
    age = sum(replicate(customers, seed) for seed in range(replications)) / replications
    rate = customers * replications / (time.perf_counter() - start)
    print(f"mean age {age:.2f}, customers a second {rate:.0f}")


if __name__ == "__main__":
    main()
