"""What the workloads share: running aggsim and its peers, and printing a figure beside its peer's."""
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("AGGSIM_BUILD", ROOT / "build")).resolve()
AGGSIM = BUILD / "bin" / "aggsim"
MODELS = HERE / "models"
SHARED = ("--transport", "shared")


@dataclass
class Timed:
    """A command that has ended."""

    seconds: float  # On the wall clock, from its start to its exit.
    own_seconds: float  # Processor time of all its threads, without its children.
    output: str

    @property
    def results(self) -> Any:
        return json.loads(self.output)


def timed(*command: object) -> Timed:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                   stdout=output, stderr=errors)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        seconds = time.perf_counter() - start
        ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        process.wait()
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise RuntimeError(f"{command} exited with status {process.returncode}:\n{errors.read()}")
        own_seconds = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        return Timed(seconds, own_seconds, output.read())


def aggsim(model: Path, *options: object, prefix: Sequence[str] = ()) -> Timed:
    """One whole `aggsim run`, with the start of its processes and the printing of its results."""
    return timed(*prefix, AGGSIM, "run", model, "--json", *options)


def aggsim_and_peak(model: Path, *options: object) -> tuple[Timed, float]:
    """Also gives the MiB of its largest process. A direct child would start with the peak of this one."""
    with tempfile.NamedTemporaryFile("r") as peak:
        run = aggsim(model, *options, prefix=["time", "--format=%M", f"--output={peak.name}"])
        return run, int(peak.read()) / 1024


def peak_mib(model: Path, *options: object) -> float:
    return aggsim_and_peak(model, *options)[1]


def instructions(model: Path, *options: object) -> int:
    """Of all processes, with their start."""
    with tempfile.TemporaryDirectory() as folder:
        counter = ["valgrind", "--tool=callgrind", "--trace-children=yes",
                   f"--callgrind-out-file={folder}/%p"]
        aggsim(model, *options, "--connect-timeout", 300, prefix=counter)
        return sum(int(count) for path in Path(folder).iterdir()
                   for count in re.findall(r"^totals: (\d+)", path.read_text(), re.MULTILINE))


def peer(name: str, *arguments: object, prefix: Sequence[str] = ()) -> float:
    """The rate that a program of peers/ prints. It times its own work, and leaves out its start."""
    program = [sys.executable, HERE / "peers" / name] if name.endswith(".py") else [BUILD / "bench" / name]
    return float(timed(*prefix, *program, *arguments).output.split()[-1])


def line_rate(customers: int, *options: object) -> float:
    """Customers a second, on the line workload."""
    run = aggsim(MODELS / "line.yaml", "--set", f"customers={customers}", *options)
    served: int = run.results["statistics"]["exit.arrived"]["count"]
    return served / run.seconds


def simpy_line_rate(customers: int = 40_000, replications: int = 1) -> float:
    """Customers a second, on the line workload in SimPy."""
    return peer("line_simpy.py", customers, replications)


def on_one_core() -> list[str]:
    return ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]


def show(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


@dataclass
class Bench:
    """Prints one line for each figure, and counts the targets that are missed."""

    rounds: int
    missed: int = 0

    def medians(self, *measures: Callable[[], float]) -> list[float]:
        """Runs them in turn, `rounds` times over, so that a change in the machine's load hits all alike."""
        samples = [[measure() for measure in measures] for _ in range(self.rounds)]
        return [statistics.median(column) for column in zip(*samples)]

    def ratio(self, title: str, ours: float, peer_name: str, theirs: float, unit: str, *,
              at_least: float | None = None, at_most: float | None = None) -> None:
        text = f"{ours / theirs:.2f}x {peer_name} ({show(ours)} against {show(theirs)} {unit})"
        self._line(title, text, ours / theirs, at_least, at_most, "x")

    def figure(self, title: str, value: float, unit: str, *, at_most: float | None = None) -> None:
        self._line(title, f"{show(value)} {unit}", value, None, at_most, f" {unit}")

    def note(self, title: str, text: str) -> None:
        print(f"{title:<44}{text}", flush=True)

    def _line(self, title: str, text: str, value: float, at_least: float | None, at_most: float | None,
              unit: str) -> None:
        short = (at_least is not None and value < at_least) or (at_most is not None and value > at_most)
        self.missed += short
        for words, bound in (("at least", at_least), ("at most", at_most)):
            if bound is not None:
                text += f"; {'MISSES' if short else 'meets'} {words} {bound:g}{unit}"
        self.note(title, text)
