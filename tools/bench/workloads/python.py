"""The line, with one of its stations in Python, under the interpreter that runs SimPy."""
import sys

from measuring import MODELS, Bench, aggsim, simpy_line_rate

CUSTOMERS = 200_000


def rate(script: str) -> float:
    run = aggsim(MODELS / "python_line.yaml", "--set", f"customers={CUSTOMERS}", "--set", f"script={script}",
                 prefix=["env", f"AGGSIM_PYTHON={sys.executable}"])
    served: int = run.results["statistics"]["exit.arrived"]["count"]
    return served / run.seconds


def measure(bench: Bench) -> None:
    by_process, by_events, simpy = bench.medians(
        lambda: rate("queue_by_process.py"), lambda: rate("queue_by_events.py"), simpy_line_rate)
    bench.ratio("line, a Python station by processes", by_process, "SimPy", simpy, "customers/s", at_least=1)
    bench.ratio("line, a Python station by events", by_events, "SimPy", simpy, "customers/s", at_least=1)
