"""Shared memory where waiting by spinning could harm: with many processes, and beside other work."""
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from measuring import MODELS, SHARED, Bench, aggsim

SMALL: dict[str, tuple[str, list[object]]] = {
    "ring": ("ring.yaml", ["--until", 30_000]),
    "lockstep": ("lockstep.yaml", ["--until", 10_000]),
    "line": ("line.yaml", []),
}
LARGE: dict[str, tuple[str, list[object]]] = {
    "ring of 100": ("ring.yaml", ["--until", 30_000, "--set", "size=100"]),
    "lockstep of 100": ("lockstep.yaml", ["--until", 500, "--set", "size=100"]),
    "chain of 100": ("chain.yaml", ["--until", 40_000, "--set", "size=100"]),
}
SPIN = "import time\nend = time.monotonic() + 600\nwhile time.monotonic() < end: pass"


@contextmanager
def busy_cores() -> Iterator[None]:
    with ExitStack() as stack:
        for _ in os.sched_getaffinity(0):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", SPIN])).kill)
        yield


def seconds(model: str, *options: object) -> float:
    return aggsim(MODELS / model, *options).seconds


def compare(bench: Bench, title: str, model: str, options: list[object]) -> None:
    shared, zeromq = bench.medians(partial(seconds, model, *options, *SHARED),
                                   partial(seconds, model, *options))
    bench.ratio(title, shared, "the time over ZeroMQ", zeromq, "s", at_most=1.25)


def measure(bench: Bench) -> None:
    for title, (model, options) in LARGE.items():
        compare(bench, f"{title}, shared", model, options)
    for title, (model, options) in SMALL.items():
        with busy_cores():
            compare(bench, f"{title}, shared, all cores busy", model, options)
