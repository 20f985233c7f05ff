"""An FMU that feeds a probe in another process, for a short run and a long one."""
from measuring import MODELS, Bench, aggsim_and_peak

STEPS = 1_000_000


def measure(bench: Bench) -> None:
    (_, few), (long, many) = (aggsim_and_peak(MODELS / "oven.yaml", "--until", steps)
                              for steps in (STEPS // 10, STEPS))
    bench.ratio("memory over a million FMU steps", many, "that of 100,000", few, "MiB", at_most=1.25)
    bench.figure("FMU steps", long.results["aggregates"]["oven"]["events"] / long.seconds, "a second")
