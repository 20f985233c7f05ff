"""Models whose loops make round trips the cost: ring, PHOLD and lockstep."""
from collections.abc import Sequence

from measuring import MODELS, Bench, aggsim, on_one_core, peer

HOPS = 30_000
STEPS = 10_000


def hop_rate(model: str, until: int, prefix: Sequence[str] = ()) -> float:
    """Entities passed from one host to the next, a second."""
    run = aggsim(MODELS / model, "--until", until, prefix=prefix)
    routed = [figures["count"] for name, figures in run.results["statistics"].items() if ".to_" in name]
    return float(sum(routed)) / run.seconds


def measure(bench: Bench) -> None:
    ring, bare, ring_pinned, bare_pinned, phold, lockstep, bare_rounds = bench.medians(
        lambda: hop_rate("ring.yaml", HOPS),
        lambda: peer("bare_zeromq", "ring", HOPS),
        lambda: hop_rate("ring.yaml", HOPS, on_one_core()),
        lambda: peer("bare_zeromq", "ring", HOPS, prefix=on_one_core()),
        lambda: hop_rate("phold.yaml", STEPS),
        lambda: STEPS / aggsim(MODELS / "lockstep.yaml", "--until", STEPS).seconds,
        lambda: peer("bare_zeromq", "rounds", STEPS))
    bench.ratio("ring", ring, "bare ZeroMQ", bare, "round trips/s", at_least=0.8)
    bench.ratio("ring, both on one core", ring_pinned, "bare ZeroMQ", bare_pinned, "round trips/s")
    bench.ratio("PHOLD", phold, "bare ZeroMQ", bare, "hops or round trips/s", at_least=7)
    bench.ratio("lockstep", lockstep, "bare ZeroMQ", bare_rounds, "steps/s", at_least=0.9)
