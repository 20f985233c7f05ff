"""What records cost, and how many runs --decide saves."""
import statistics
import tempfile

from measuring import MODELS, Bench, Timed, aggsim, peak_mib

CUSTOMERS = 2_000_000


def with_out(model: str, *options: object) -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        return aggsim(MODELS / model, "--out", folder, *options)


def record_cost(bench: Bench, title: str, *options: object) -> None:
    words = ("--set", f"customers={CUSTOMERS}", *options)
    plain, recorded = bench.medians(lambda: aggsim(MODELS / "line.yaml", *words).seconds,
                                    lambda: with_out("recorded_line.yaml", *words).seconds)
    bench.ratio(title, 1e9 * recorded / CUSTOMERS, "the time without --out", 1e9 * plain / CUSTOMERS,
                "ns a customer", at_most=1.5)


def runs_saved(bench: Bench, length: int) -> None:
    """Shorter runs are noisier, so the close pair needs more of them beyond the first ten that all get."""
    taken, even = [], []
    for seed in range(1, 21):
        results = aggsim(MODELS / "desks.yaml", "--sweep", "desks=11..20", "--decide", "--group", "all",
                         "--until", length, "--seed", seed).results
        counts = [scenario["replications"] for scenario in results["scenarios"]]
        taken.append(sum(counts))
        even.append(len(counts) * counts[results["best"]["scenario"] - 1])
    bench.ratio(f"--decide, ten scenarios, runs of {length}", statistics.mean(taken),
                "the winner's count for all", statistics.mean(even), "runs", at_most=0.4)


def measure(bench: Bench) -> None:
    record_cost(bench, "line, with a record")
    record_cost(bench, "line, --group all, with a record", "--group", "all")

    with tempfile.TemporaryDirectory() as folder:
        month, year = (peak_mib(MODELS / "signals.yaml", "--out", f"{folder}/{days}", "--until", f"{days} d")
                       for days in (30, 365))
    bench.ratio("200 signals, a year of minutes", year, "a month", month, "MiB", at_most=1.05)

    runs_saved(bench, 1000)
    runs_saved(bench, 250)
