"""Two coupled aggregates that compute much and say little, in two processes and in one."""
import time
from concurrent.futures import ThreadPoolExecutor

from measuring import MODELS, Bench, aggsim

MODEL = MODELS / "heavy.yaml"


def independent_seconds(at_once: int) -> float:
    """For two runs of one such aggregate, which is the most that this machine can gain."""
    start = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(lambda _: aggsim(MODEL, "--set", "count=1"), range(2)))
    return time.perf_counter() - start


def measure(bench: Bench) -> None:
    grouped, apart, in_turn, at_once = bench.medians(lambda: aggsim(MODEL, "--group", "all").seconds,
                                                     lambda: aggsim(MODEL).seconds,
                                                     lambda: independent_seconds(1),
                                                     lambda: independent_seconds(2))
    bench.ratio("two heavy aggregates, speed-up over a group", grouped / apart, "two independent runs",
                in_turn / at_once, "times", at_least=0.9)
