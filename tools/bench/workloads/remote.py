"""The line with its middle station on another machine, which is a network namespace.

The delayed link is played by two programs that share this machine's cores, and that drop packets in a burst.
"""
import json
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from machines import Machine, Network
from measuring import AGGSIM, MODELS, Bench, line_rate

CUSTOMERS = 2_000_000


def attached_rate(model: Path, here: Machine, there: Machine) -> float:
    """Customers a second, from the coordinator's start to its exit."""
    start = time.perf_counter()
    command = [*here.prefix, str(AGGSIM), "run", str(model), "--json", "--set", f"customers={CUSTOMERS}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        assert run.stderr is not None
        ticket = next(shlex.split(line)[2] for line in run.stderr if "aggsim attach" in line)
        try:
            there.run(AGGSIM, "attach", ticket)
        except BaseException:
            run.terminate()
            raise
        served: int = json.loads(run.communicate()[0])["statistics"]["exit.arrived"]["count"]
    return served / (time.perf_counter() - start)


def measure(bench: Bench) -> None:
    if os.geteuid() != 0:
        bench.note("line, one station remote", "left out: network namespaces need root")
        return
    with tempfile.TemporaryDirectory() as folder, Network() as network:
        here, near, far = (network.add(name) for name in ("here", "near", "far"))
        network.delay(far, 5, Path(folder))
        model = Path(folder, "line.yaml")
        model.write_text((MODELS / "line.yaml").read_text().replace("second: {", "second: {attach: true, "))
        local, remote, delayed = bench.medians(lambda: line_rate(CUSTOMERS),
                                               lambda: attached_rate(model, here, near),
                                               lambda: attached_rate(model, here, far))
    bench.ratio("line, one station remote, encrypted", remote, "local", local, "customers/s", at_least=0.5)
    bench.ratio("line, the same with 5 ms each way", delayed, "local", local, "customers/s", at_least=0.25)
