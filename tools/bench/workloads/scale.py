"""Many processes, and many aggregates in one."""
from functools import partial

from measuring import MODELS, Bench, Timed, aggsim, aggsim_and_peak

EVENTS = 8_000_000


def chain(size: int, until: float, *options: object) -> tuple[Timed, float]:
    return aggsim_and_peak(MODELS / "chain.yaml", "--set", f"size={size}", "--until", until, *options)


def event_nanoseconds(model: str, size: int) -> float:
    """With all aggregates at work from the start. The time to load and to report is taken off."""
    def run(until: int) -> Timed:
        return aggsim(MODELS / model, "--set", f"size={size}", "--until", until, "--group", "all")

    short, long = run(1), run(EVENTS // size)
    events: int = long.results["work"]["events"] - short.results["work"]["events"]
    return 1e9 * (long.seconds - short.seconds) / events


def measure(bench: Bench) -> None:
    bench.figure("500 processes start, run and end", chain(498, 1000)[0].seconds, "s", at_most=15)
    large, peak = chain(99_998, 10, "--group", "all")
    bench.figure("100,000 aggregates load, run and report", large.seconds, "s", at_most=10)
    bench.figure("100,000 aggregates, largest process", peak, "MiB", at_most=1024)
    for title, model in (("lines", "lines.yaml"), ("one loop", "circle.yaml")):
        many, few = bench.medians(partial(event_nanoseconds, model, 10_000),
                                  partial(event_nanoseconds, model, 1_000))
        bench.ratio(f"an event among 10,000, in {title}", many, "among 1,000", few, "ns", at_most=2)
