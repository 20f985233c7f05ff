"""Two coupled aggregates that compute much and say little, in two processes and in one."""
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from measuring import MODELS, Bench, aggsim

MODEL = MODELS / "heavy.yaml"


def independent_seconds(at_once: int) -> float:
    """For two runs of one such aggregate, which is the most that this machine can gain."""
    start = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(lambda _: aggsim(MODEL, "--set", "count=1"), range(2)))
    return time.perf_counter() - start


def seconds(*options: object) -> float:
    return aggsim(MODEL, *options).seconds


def measure(bench: Bench) -> None:
    """With no delay, every step waits for the slower core. A delay of some steps lets that even out."""
    for title, delay in (("in lockstep", 0), ("4 steps of delay", 4)):
        apart = partial(seconds, "--set", f"delay={delay}")
        one, two, in_turn, at_once = bench.medians(partial(apart, "--group", "all"), apart,
                                                   partial(independent_seconds, 1),
                                                   partial(independent_seconds, 2))
        bench.ratio(f"two heavy aggregates, {title}", one / two, "two independent runs",
                    in_turn / at_once, "times the speed of one process", at_least=0.9)
