"""The emergency department and the job shop of configs/, each beside its twin in SimPy, on one core."""
from functools import partial

from measuring import ROOT, Bench, aggsim, on_one_core, peer

WEEKS = 500
TWIN_WEEKS = 25


def rate(model: str) -> float:
    """Weeks of model time a second."""
    path = ROOT / "configs" / f"{model}.yaml"
    return WEEKS / aggsim(path, "--group", "all", "--until", f"{WEEKS} week", prefix=on_one_core()).seconds


def measure(bench: Bench) -> None:
    for model in ("emergency", "job_shop"):
        ours, simpy = bench.medians(partial(rate, model),
                                    partial(peer, f"{model}_simpy.py", TWIN_WEEKS, 1, prefix=on_one_core()))
        bench.ratio(f"{model}, --group all", ours, "SimPy", simpy, "weeks/s", at_least=15)
