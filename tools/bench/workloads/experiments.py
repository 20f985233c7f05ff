"""Replications, jobs, and what a report costs."""
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from measuring import MODELS, ROOT, Bench, aggsim, line_rate, simpy_line_rate

SHOP = ROOT / "configs" / "barbershop.yaml"
LINE = MODELS / "line.yaml"
CUSTOMERS = 10_000


def separate_run_ms() -> float:
    return 1000 * sum(aggsim(SHOP).seconds for _ in range(10)) / 10


def replication_ms() -> float:
    return 1000 * aggsim(SHOP, "--replications", 500).seconds / 500


def replicated_line_rate(replications: int, *options: object) -> float:
    """Customers a second, over all the replications."""
    run = aggsim(LINE, "--set", f"customers={CUSTOMERS}", "--replications", replications, *options)
    served = run.results["scenarios"][0]["statistics"]["exit.arrived"]["count"]
    return float(served["n"] * served["estimate"] / run.seconds)


def rate_of_two_commands(replications: int) -> float:
    """The same of two commands at once, which share the replications."""
    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: replicated_line_rate(replications // 2, "--group", "all"), range(2)))
    return replications * CUSTOMERS / (time.perf_counter() - start)


def line_rate_with_report(customers: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return line_rate(customers, "--out", folder)


def measure(bench: Bench) -> None:
    replication, separate = bench.medians(replication_ms, separate_run_ms)
    bench.ratio("barbershop, one replication", replication, "a separate run", separate, "ms", at_most=0.2)

    # SimPy's rate leaves out its start, so four replications show it as well as a hundred.
    ours, simpy = bench.medians(lambda: replicated_line_rate(100), lambda: simpy_line_rate(CUSTOMERS, 4))
    bench.ratio("line, 100 replications of 10,000", ours, "SimPy", simpy, "customers/s", at_least=10)

    one_job, two_jobs, two_commands = bench.medians(
        lambda: replicated_line_rate(200, "--group", "all"),
        lambda: replicated_line_rate(200, "--group", "all", "--jobs", 2),
        lambda: rate_of_two_commands(200))
    bench.ratio("line, --group all --jobs 2", two_jobs / one_job, "two commands", two_commands / one_job,
                "times one job", at_least=0.9)

    plain, reported = bench.medians(lambda: line_rate(2_000_000), lambda: line_rate_with_report(2_000_000))
    bench.ratio("line, --out", 1e9 / reported, "the time without", 1e9 / plain, "ns a customer", at_most=1.2)
