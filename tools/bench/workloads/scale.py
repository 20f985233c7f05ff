"""Many processes, and many aggregates in one."""
from measuring import MODELS, Bench, Timed, aggsim

EVENTS = 5_000_000


def chain(stations: int, until: float, *options: object) -> Timed:
    return aggsim(MODELS / "chain.yaml", "--set", f"stations={stations}", "--until", until, *options)


def event_nanoseconds(stations: int) -> float:
    """In a closed loop that keeps half of its stations busy. Loading and reporting are taken off."""
    def circle(until: int) -> Timed:
        return aggsim(MODELS / "circle.yaml", "--set", f"stations={stations}", "--until", until,
                      "--group", "all")

    short, long = circle(1), circle(2 * EVENTS // stations)
    events: int = long.results["work"]["events"] - short.results["work"]["events"]
    return 1e9 * (long.seconds - short.seconds) / events


def report_microseconds(model: str, hosts: int) -> float:
    """Processor time of the coordinator's own thread, for each report."""
    results = aggsim(MODELS / model, "--set", f"stations={hosts}", "--until", 20_000).results
    return float(1e6 * results["time"]["coordinator_seconds"] / results["work"]["round_trips"])


def measure(bench: Bench) -> None:
    bench.figure("500 processes start, run and end", chain(498, 1000).seconds, "s", at_most=15)
    large = chain(99_998, 10, "--group", "all")
    bench.figure("100,000 aggregates load, run and report", large.seconds, "s", at_most=10)
    bench.figure("100,000 aggregates, largest process", large.peak_mib, "MiB", at_most=1024)
    many, few = bench.medians(lambda: event_nanoseconds(10_000), lambda: event_nanoseconds(1_000))
    bench.ratio("an event among 10,000 aggregates", many, "among 1,000", few, "ns", at_most=2)
    for title, model in (("loop", "ring.yaml"), ("chain", "chain.yaml")):
        many, few = report_microseconds(model, 400), report_microseconds(model, 40)
        bench.ratio(f"a report on a {title} of 400 hosts", many, "of 40", few, "us")
