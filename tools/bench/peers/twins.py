"""What the SimPy twins of the example models share: their tables, their figures and their command line."""
import csv
import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

CONFIGS = Path(__file__).resolve().parents[3] / "configs"
WEEK = 7 * 24 * 60


def table(path: str, title_rows: int = 0) -> list[dict[str, str]]:
    with open(CONFIGS / path, encoding="utf-8") as file:
        return list(csv.DictReader(file.readlines()[title_rows:]))


class Tallies:
    """Means of what is observed from the warm-up on, under the names that aggsim gives them."""

    def __init__(self, warmup: float) -> None:
        self.warmup = warmup
        self.sums: dict[str, float] = defaultdict(float)
        self.counts: dict[str, int] = defaultdict(int)

    def add(self, now: float, name: str, value: float) -> None:
        if now >= self.warmup:
            self.sums[name] += value
            self.counts[name] += 1

    def figures(self) -> dict[str, float]:
        return ({f"{name}.mean": total / self.counts[name] for name, total in self.sums.items()}
                | {f"{name}.count": count for name, count in self.counts.items()})


def main(replicate: Callable[[int, int], dict[str, float]]) -> None:
    """Takes WEEKS REPLICATIONS. Prints each replication's figures as a line of JSON, then weeks a second."""
    weeks, replications = int(sys.argv[1]), int(sys.argv[2])
    start = time.perf_counter()
    for seed in range(replications):
        print(json.dumps(replicate(weeks, seed)))
    print(weeks * replications / (time.perf_counter() - start))
