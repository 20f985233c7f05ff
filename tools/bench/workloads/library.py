"""A model that Python drives: steps of send, advance and get, and the cost of starting over."""
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from measuring import BUILD, MODELS, Bench, on_one_core, peer

sys.path.insert(0, str(BUILD / "lib/aggsim/python"))
import aggsim  # noqa: E402

STEPS = 20_000
STARTS = 20


@contextmanager
def pinned() -> Iterator[None]:
    """This thread, and the threads and processes that it starts."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def step_rate(in_process: bool = False) -> float:
    with aggsim.start(MODELS / "driven.yaml", in_process=in_process) as room:
        start = time.perf_counter()
        for _ in range(STEPS):
            room.send("power", 2 if room.get("temperature") < 21 else 0)
            room.advance("1 s")
        return STEPS / (time.perf_counter() - start)


def start_ms() -> float:
    seconds = 0.0
    for _ in range(STARTS):
        start = time.perf_counter()
        with aggsim.start(MODELS / "driven.yaml"):
            seconds += time.perf_counter() - start
    return 1000 * seconds / STARTS


def reset_ms() -> float:
    """From the middle of a run, to a new seed."""
    seconds = 0.0
    with aggsim.start(MODELS / "driven.yaml") as room:
        for seed in range(STARTS):
            room.advance(10)
            start = time.perf_counter()
            room.reset(seed=seed)
            seconds += time.perf_counter() - start
    return 1000 * seconds / STARTS


def measure(bench: Bench) -> None:
    steps, bare, steps_pinned, bare_pinned, embedded, start, reset = bench.medians(
        step_rate, lambda: peer("bare_zeromq", "ring", STEPS),
        pinned()(step_rate), lambda: peer("bare_zeromq", "ring", STEPS, prefix=on_one_core()),
        lambda: step_rate(in_process=True), start_ms, reset_ms)
    unit = "steps or round trips/s"
    bench.ratio("send, advance, get", steps, "bare ZeroMQ", bare, unit, at_least=0.5)
    bench.ratio("send, advance, get, both on one core", steps_pinned, "bare ZeroMQ", bare_pinned, unit)
    bench.figure("send, advance, get, in process", embedded, "steps/s")
    bench.ratio("reset", reset, "start", start, "ms", at_most=0.1)
