"""Models with stations in Python, under the interpreter that runs SimPy."""
import sys

from measuring import MODELS, Bench, aggsim, peer, simpy_line_rate

CUSTOMERS = 200_000


def rate(model: str, *options: str) -> float:
    run = aggsim(MODELS / model, "--set", f"customers={CUSTOMERS}", *options,
                 prefix=["env", f"AGGSIM_PYTHON={sys.executable}"])
    served: int = run.results["statistics"]["exit.arrived"]["count"]
    return served / run.seconds


def measure(bench: Bench) -> None:
    by_process, by_events, all_three, simpy = bench.medians(
        lambda: rate("python_line.yaml", "--set", "script=queue_by_process.py"),
        lambda: rate("python_line.yaml", "--set", "script=queue_by_events.py"),
        lambda: rate("python_stations.yaml", "--group", "all"),
        simpy_line_rate)
    bench.ratio("line, a Python station by processes", by_process, "SimPy", simpy, "customers/s", at_least=1)
    bench.ratio("line, a Python station by events", by_events, "SimPy", simpy, "customers/s", at_least=1)
    bench.ratio("line, three Python stations, --group all", all_three, "SimPy", simpy, "customers/s",
                at_least=1.5)
    rework, simpy = bench.medians(lambda: rate("python_rework.yaml", "--group", "auto"),
                                  lambda: peer("rework_simpy.py", 80_000))
    bench.ratio("rework, a Python station, --group auto", rework, "SimPy", simpy, "customers/s", at_least=1.5)
