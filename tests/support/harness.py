"""Runs the built aggsim command for end-to-end tests. AGGSIM_BUILD names the build folder."""
import csv
import json
import os
import signal
import subprocess
import textwrap
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("AGGSIM_BUILD", ROOT / "build")).resolve()
BIN = BUILD / "bin"
AGGSIM = BIN / "aggsim"
CONFIGS = ROOT / "configs"


def write(folder, name, text, executable=False):
    """Saves an indented text under that name, and gives its path."""
    path = Path(folder, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    if executable:
        path.chmod(0o755)
    return path


def aggsim(*words, status=0, timeout=120, **options):
    """Runs the command to its end, checks its exit status, and gives the CompletedProcess."""
    done = subprocess.run([AGGSIM, *map(str, words)], stdin=subprocess.DEVNULL, capture_output=True,
                          encoding="utf-8", errors="replace", timeout=timeout, **options)
    assert done.returncode == status, f"exit {done.returncode}, not {status}:\n{done.stderr}"
    return done


def run(model, *words, **options):
    """The JSON results of a run."""
    return json.loads(aggsim("run", model, "--json", *words, **options).stdout)


def traced(model, folder, *words, **options):
    """A run's statistics, and the bytes of its trace, which is written in `folder`."""
    trace = Path(folder, "trace.jsonl")
    statistics = run(model, "--trace", trace, *words, **options)["statistics"]
    return statistics, trace.read_bytes()


def rows_of(path):
    """The rows of a CSV file, each as a dict."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def peak_mib_of(*words):
    """Of the largest process of a run. A direct child would start with pytest's own peak."""
    done = subprocess.run(["/usr/bin/time", "--format=%M", AGGSIM, *map(str, words)], capture_output=True,
                          check=True)
    return int(done.stderr.split()[-1]) / 1024


@contextmanager
def started(*words, **options):
    """The command as a running process, which is killed at the end if it is still there."""
    process = subprocess.Popen([AGGSIM, *map(str, words)], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                               stderr=subprocess.PIPE, encoding="utf-8", errors="replace", **options)
    with process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGKILL)


def eventually(test, seconds=10):
    """Waits until `test()` gives something true, and gives that."""
    deadline = time.monotonic() + seconds
    while not (outcome := test()):
        assert time.monotonic() < deadline, f"it did not happen within {seconds} s"
        time.sleep(0.01)
    return outcome


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def hosts_of(pid):
    """The process id of each host that a running coordinator has started, by name."""
    hosts = {}
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        try:
            for child in children.read_text().split():
                for entry in Path(f"/proc/{child}/environ").read_bytes().split(b"\0"):
                    if entry.startswith(b"AGGSIM_HOST="):
                        hosts[entry.partition(b"=")[2].decode()] = int(child)
        except OSError:
            continue
    return hosts
