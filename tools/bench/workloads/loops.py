"""Models whose loops make round trips the cost: ring, PHOLD and lockstep."""
from collections.abc import Callable, Sequence
from functools import partial

from measuring import MODELS, SHARED, Bench, aggsim, on_one_core, peer

HOPS = 60_000
STEPS = 20_000
# Shared memory is about this much faster.
LONGER = 8
# How often a waiter on bare shared memory yields the processor before it sleeps.
YIELDS = (0, 200)


def hop_rate(model: str, until: int, *options: object, prefix: Sequence[str] = ()) -> float:
    """Entities passed from one host to the next, a second."""
    run = aggsim(MODELS / model, "--until", until, *options, prefix=prefix)
    routed = [figures["count"] for name, figures in run.results["statistics"].items() if ".to_" in name]
    return float(sum(routed)) / run.seconds


def step_rate(steps: int, *options: object) -> float:
    return steps / aggsim(MODELS / "lockstep.yaml", "--until", steps, *options).seconds


def ways_of(name: str, *arguments: object) -> list[Callable[[], float]]:
    """A peer, free and pinned to one core."""
    return [partial(peer, name, *arguments, prefix=prefix) for prefix in ([], on_one_core())]


def ways_of_shared_memory(pattern: str, count: int) -> list[Callable[[], float]]:
    return [way for yields in YIELDS
            for way in ways_of("bare_shared_memory", pattern, count * (LONGER if yields else 1), yields)]


def measure(bench: Bench) -> None:
    ring, phold, *bare = bench.medians(partial(hop_rate, "ring.yaml", HOPS),
                                       partial(hop_rate, "phold.yaml", STEPS),
                                       *ways_of("bare_zeromq", "ring", HOPS // 2))
    bench.ratio("ring", ring, "bare ZeroMQ", max(bare), "round trips/s", at_least=0.8)
    bench.ratio("PHOLD", phold, "bare ZeroMQ", max(bare), "hops or round trips/s", at_least=7)
    lockstep, *bare = bench.medians(partial(step_rate, STEPS), *ways_of("bare_zeromq", "rounds", STEPS // 2))
    bench.ratio("lockstep", lockstep, "bare ZeroMQ", max(bare), "steps/s", at_least=0.9)
    ring, phold, *bare = bench.medians(partial(hop_rate, "ring.yaml", LONGER * HOPS, *SHARED),
                                       partial(hop_rate, "phold.yaml", LONGER * STEPS, *SHARED),
                                       *ways_of_shared_memory("ring", HOPS))
    bench.ratio("ring, shared", ring, "bare shared memory", max(bare), "round trips/s", at_least=0.5)
    bench.ratio("PHOLD, shared", phold, "bare shared memory", max(bare), "hops or round trips/s")
    lockstep, *bare = bench.medians(partial(step_rate, LONGER * STEPS, *SHARED),
                                    *ways_of_shared_memory("rounds", STEPS))
    bench.ratio("lockstep, shared", lockstep, "bare shared memory", max(bare), "steps/s", at_least=0.3)
