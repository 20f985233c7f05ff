#!/usr/bin/env python3
"""Prints the tables of docs/methods.md: condition tests, the fixed step, and the memory of processes."""

import argparse
import json
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Sequence

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "configs" / "methods"
REPEATS = 5
WAITING = 1_000_000

# With no barber, every customer's process waits to the end of the run.
CROWD = f"""
aggregates:
  door: {{type: source, params: {{interval: 1, limit: {WAITING}}}}}
  shop: {{command: aggsim-example-shop, type: processes, params: {{barbers: 0, service: 1}}}}
links: [door.out -> shop.in]
"""


def run(aggsim: Path, model: Path, *options: str) -> Any:
    command = [str(aggsim), "run", str(model), "--json", *options]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def fastest(aggsim: Path, way: str, *options: str) -> Any:
    runs = (run(aggsim, MODELS / f"{way}.yaml", *options) for _ in range(REPEATS))
    return min(runs, key=lambda results: float(results["time"]["machine_seconds"]))


def milliseconds(results: Any) -> str:
    return f"{results['time']['machine_seconds'] * 1000:,.0f} ms"


def print_table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (heads, ["--:"] * len(heads), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def scanning_row(aggsim: Path, barbers: int) -> list[str]:
    both = [fastest(aggsim, way, "--set", f"barbers={barbers}") for way in ("activities", "events")]
    customers = both[0]["statistics"]["door.created"]["count"]
    tests = [results["aggregates"]["shop"]["condition_tests"] for results in both]
    each = [f"{count:,} ({count / customers:,.1f})" for count in tests]
    return [f"{barbers:,}", f"{customers:,}", *each, *map(milliseconds, both)]


def step_rows(aggsim: Path) -> list[list[str]]:
    length = ("--until", "1000 h")
    runs = {"none": fastest(aggsim, "activities", *length)}
    for step in ("5 min", "1 min", "10 s", "1 s"):
        runs[step] = fastest(aggsim, "activities", *length, "--step", step)
    exact = runs["none"]["statistics"]["exit.age"]["mean"]
    rows = []
    for step, results in runs.items():
        age = results["statistics"]["exit.age"]["mean"]
        tests = results["aggregates"]["shop"]["condition_tests"]
        customers = results["statistics"]["door.created"]["count"]
        error = f"{age / exact - 1:+.1%}"
        rows.append([step, f"{customers:,}", f"{age:.2f} min", error, f"{tests:,}", milliseconds(results)])
    return rows


def crowd_row(aggsim: Path) -> list[str]:
    """Must come before any other run, because the peak is that of all children so far."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "crowd.yaml"
        model.write_text(CROWD)
        results = run(aggsim, model)
    peak_kib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    waiting = results["statistics"]["shop.chairs.length"]["last"]
    return [f"{waiting:,.0f}", f"{peak_kib / 1024:,.0f} MiB", milliseconds(results)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aggsim", nargs="?", type=Path, default=ROOT / "build" / "bin" / "aggsim")
    aggsim = parser.parse_args().aggsim
    crowd = crowd_row(aggsim)
    print_table(
        ["Barbers", "Customers", "Tests, activities", "Tests, grouped", "Time, activities", "Time, grouped"],
        [scanning_row(aggsim, barbers) for barbers in (10, 100, 1000)],
    )
    print_table(["Step", "Customers", "Mean `exit.age`", "Error", "Tests", "Time"], step_rows(aggsim))
    print_table(["Waiting processes", "Peak memory of their host", "Time"], [crowd])


if __name__ == "__main__":
    main()
