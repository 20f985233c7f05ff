"""What the SimPy twins of the example models share: their tables, their figures and their command line."""
import csv
import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

CONFIGS = Path(__file__).resolve().parents[3] / "configs"
WEEK = 7 * 24 * 60
WARMUP: float = WEEK


def table(path: str, title_rows: int = 0) -> list[dict[str, str]]:
    with open(CONFIGS / path, encoding="utf-8") as file:
        return list(csv.DictReader(file.readlines()[title_rows:]))


class Level:
    """A value's mean over time, from the warm-up on."""

    def __init__(self, env: Any) -> None:
        self.env = env
        self.value = self.area = 0.0
        self.since = WARMUP

    def set(self, value: float) -> None:
        if (now := self.env.now) > self.since:
            self.area += self.value * (now - self.since)
            self.since = now
        self.value = value

    def mean(self) -> float:
        self.set(self.value)
        return self.area / (self.since - WARMUP)


class Statistics:
    """Tallies and levels, under the names that aggsim gives them."""

    def __init__(self, env: Any) -> None:
        self.env = env
        self.sums: dict[str, float] = defaultdict(float)
        self.counts: dict[str, int] = defaultdict(int)
        self.levels: dict[str, Level] = defaultdict(lambda: Level(env))

    def add(self, name: str, value: float) -> None:
        if self.env.now >= WARMUP:
            self.sums[name] += value
            self.counts[name] += 1

    def watch(self, name: str, resource: Any) -> Any:
        """Keeps the resource's levels `busy` and `length`, and gives it back."""
        busy, length = self.levels[f"{name}.busy"], self.levels[f"{name}.length"]
        serve_queue = resource._trigger_put  # SimPy calls it after each request and each release.

        def serve_and_measure(event: Any) -> None:
            serve_queue(event)
            busy.set(len(resource.users))
            length.set(len(resource.queue))

        resource._trigger_put = serve_and_measure
        return resource

    def figures(self) -> dict[str, float]:
        return ({f"{name}.mean": total / self.counts[name] for name, total in self.sums.items()}
                | {f"{name}.count": count for name, count in self.counts.items()}
                | {f"{name}.mean": level.mean() for name, level in self.levels.items()})


def main(replicate: Callable[[int, int], dict[str, float]]) -> None:
    """Takes WEEKS REPLICATIONS. Prints each replication's figures as a line of JSON, then weeks a second."""
    weeks, replications = int(sys.argv[1]), int(sys.argv[2])
    start = time.perf_counter()
    for seed in range(replications):
        print(json.dumps(replicate(weeks, seed)))
    print(weeks * replications / (time.perf_counter() - start))
