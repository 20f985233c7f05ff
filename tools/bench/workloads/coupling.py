"""Solvers: the accuracy and cost of the quarter car, and the district."""
import math
from functools import partial
from pathlib import Path

from measuring import MODELS, ROOT, Bench, aggsim, aggsim_and_peak, instructions
from quarter_car import SOLVED, UNSOLVED, error

DISTRICT = ROOT / "configs/district.yaml"
HOUSE_SAMPLES_A_DAY = 200 * 24 * 60
WANTED_PERCENT = 0.01


def least_rate(model: Path) -> int:
    """The fewest steps a second that give the wanted error, to 2%."""
    low, high = 100, 100_000
    while high > 1.02 * low:
        middle = round(math.sqrt(low * high))
        low, high = (low, middle) if error(model, middle) <= WANTED_PERCENT else (middle, high)
    if error(model, high, until=20) > WANTED_PERCENT:
        raise RuntimeError(f"{model} errs more after its first 2 s")
    return high


def car_milliseconds(model: Path, rate: int) -> float:
    return 1000 * aggsim(model, "--set", f"period=1 / {rate}", "--until", 20, "--group", "all").seconds


def section_instructions(size: int) -> float:
    """For one step of one section of the chain. Loading and reporting are taken off."""
    short, long = (instructions(MODELS / "solved_chain.yaml", "--set", f"size={size}", "--until", until)
                   for until in (1, 11))
    return (long - short) / (10 * size)


def measure(bench: Bench) -> None:
    coarse, fine = error(SOLVED, 1000), error(SOLVED, 10_000)
    bench.figure("quarter car's error at 1 ms", coarse, "% of the peak", at_most=0.02)
    bench.figure("the same with no solver", error(UNSOLVED, 1000), "% of the peak")
    bench.ratio("quarter car's error at 1 ms", coarse, "that at 0.1 ms", fine, "%", at_least=50)
    rates = {model: least_rate(model) for model in (SOLVED, UNSOLVED)}
    bench.note("steps a second for an error of 0.01%",
               f"{rates[SOLVED]:,}, and {rates[UNSOLVED]:,} with no solver")
    solved, unsolved = bench.medians(*(partial(car_milliseconds, *pair) for pair in rates.items()))
    bench.ratio("time for 20 s at that error", solved, "with no solver", unsolved, "ms", at_most=0.1)
    bench.ratio("a section's step among 2,000", section_instructions(2000), "among 200",
                section_instructions(200), "instructions", at_most=1.25)
    week = instructions(DISTRICT, "--until", "7 d")
    bench.figure("district, for a house's sample", week / (7 * HOUSE_SAMPLES_A_DAY), "instructions",
                 at_most=9600)
    (_, short), (year, long) = (aggsim_and_peak(DISTRICT, "--until", f"{days} d") for days in (30, 365))
    bench.figure("district, for a year", year.seconds, "s")
    bench.ratio("district's memory over a year", long, "that of a month", short, "MiB", at_most=1.25)
