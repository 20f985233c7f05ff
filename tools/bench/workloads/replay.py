"""Replaying one of four equal hosts, against the whole run, by the processor time of all their processes."""
import resource
import tempfile
from functools import partial
from pathlib import Path

from measuring import AGGSIM, MODELS, Bench, timed

# A title, the model and its options, and the aggregate to capture.
CASES = [("stations in a line", ["four_stations.yaml"], "desk[1]"),
         ("heavy aggregates", ["heavy.yaml", "--set", "count=4"], "mass[1]")]


def processor_seconds(*words: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    timed(AGGSIM, *words)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(bench: Bench) -> None:
    for title, (model, *options), name in CASES:
        with tempfile.TemporaryDirectory() as out:
            path = Path(out, f"{name}.capture")
            run = partial(processor_seconds, "run", MODELS / model, *options)
            plain, capturing, replaying = bench.medians(run, partial(run, "--capture", name, "--out", out),
                                                        partial(processor_seconds, "replay", path))
            bench.ratio(f"replay of one of four {title}", replaying, "the run", plain, "s", at_most=0.5)
            bench.ratio("  the run that captures it", capturing, "the run", plain, "s")
            bench.figure("  its capture", path.stat().st_size / 1024, "KiB")
