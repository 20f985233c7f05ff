"""An FMU that feeds a probe in another process, for a short run and a long one."""
from measuring import MODELS, Bench, aggsim

STEPS = 1_000_000


def measure(bench: Bench) -> None:
    short, long = (aggsim(MODELS / "oven.yaml", "--until", steps) for steps in (STEPS // 10, STEPS))
    bench.ratio("memory over a million FMU steps", long.peak_mib, "that of 100,000", short.peak_mib, "MiB",
                at_most=1.25)
    bench.figure("FMU steps", long.results["aggregates"]["oven"]["events"] / long.seconds, "a second")
