"""The error of the quarter car against its exact solution. As a program, it prints the manual's plot."""
import csv
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import MODELS, ROOT, aggsim

SOLVED = ROOT / "configs/quarter_car.yaml"
UNSOLVED = MODELS / "unsolved_car.yaml"

Vector = list[float]


def rates(state: Vector) -> Vector:
    """Of the heights above the kerb and the speeds, of the chassis and of the wheel."""
    z, v, wheel_z, wheel_v = state
    force = 15_000 * (wheel_z - z) + 1_000 * (wheel_v - v)
    return [v, force / 400, wheel_v, (-150_000 * wheel_z - force) / 40]


def after(state: Vector, seconds: float) -> Vector:
    """The equations are linear, so this is the series of a matrix exponential."""
    total = term = state
    for order in range(1, 40):
        term = [rate * seconds / order for rate in rates(term)]
        total = [a + b for a, b in zip(total, term)]
    return total


def exact_heights(step: float) -> Iterator[float]:
    matrix = list(zip(*(after([float(i == j) for j in range(4)], step) for i in range(4))))
    z, v, wheel_z, wheel_v = -0.1, 0.0, -0.1, 0.0
    while True:
        yield z + 0.1
        z, v, wheel_z, wheel_v = (a * z + b * v + c * wheel_z + d * wheel_v for a, b, c, d in matrix)


def error(model: Path, steps_a_second: int, until: int = 2) -> float:
    """The greatest in the chassis's height, in % of its peak."""
    with tempfile.TemporaryDirectory() as folder:
        aggsim(model, "--set", f"period=1 / {steps_a_second}", "--until", until, "--group", "all",
               "--out", folder)
        worst = peak = 0.0
        samples = 0
        # Row by row, since the memory of this process would count for those that it starts.
        with open(Path(folder) / "motion.csv", encoding="utf-8-sig") as file:
            for row, exact in zip(csv.DictReader(file), exact_heights(1 / steps_a_second)):
                worst = max(worst, abs(float(row["chassis.z"]) - exact))
                peak = max(peak, exact)
                samples += 1
    if samples != until * steps_a_second + 1:
        raise RuntimeError(f"{model} recorded {samples} samples")
    return 100 * worst / peak


def plot() -> str:
    def x(milliseconds: float) -> int:
        return round(90 + 240 * (1 + math.log10(milliseconds)))

    def y(percent: float) -> int:
        return round(20 + 52.5 * (1 - math.log10(percent)))

    parts = ['<rect width="680" height="390" fill="white"/>',
             '<text x="330" y="380" text-anchor="middle">Step</text>',
             '<text transform="translate(16 180) rotate(-90)" text-anchor="middle">'
             'Greatest error, of the peak</text>']
    for percent in "10", "1", "0.1", "0.01", "0.001", "0.0001", "0.00001":
        parts += [f'<path d="M90 {y(float(percent))}H570" stroke="#ddd"/>',
                  f'<text x="86" y="{y(float(percent)) + 4}" text-anchor="end">{percent}%</text>']
    for step in 0.1, 0.2, 0.5, 1, 2, 5, 10:
        parts += [f'<path d="M{x(step)} 20V335" stroke="#ddd"/>',
                  f'<text x="{x(step)}" y="355" text-anchor="middle">{step:g} ms</text>']
    for model, name, colour in (UNSOLVED, "No solver", "#b5490a"), (SOLVED, "Solver", "#1460aa"):
        points = [(x(1000 / rate), y(error(model, rate)))
                  for rate in (10_000, 5000, 2000, 1000, 500, 200, 100)]
        line = " ".join(f"{a},{b}" for a, b in points)
        parts += [f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>',
                  *(f'<circle cx="{a}" cy="{b}" r="4" fill="{colour}"/>' for a, b in points),
                  f'<text x="582" y="{points[-1][1] + 4}" fill="{colour}">{name}</text>']
    return "\n".join(['<svg xmlns="http://www.w3.org/2000/svg" width="680" height="390" '
                      'font-family="sans-serif" font-size="13">', *parts, "</svg>"])


if __name__ == "__main__":
    print(plot())
