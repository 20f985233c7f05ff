"""What the tests of runs over TCP share: a line to spread, and a way to follow a run as it goes."""
import json
import re
import shlex
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from harness import AGGSIM, ROOT, eventually, write

PYTHON_QUEUE = ROOT / "aggregates/examples/python/queue_by_events.py"
STATION = "type: station"
# Never ends, and takes little of the processor.
ENDLESS = ["--until", "1e9", "--realtime", "50"]


def line(folder, first=STATION, second=STATION, name="line.yaml"):
    """A source, two servers that have those keys, and a sink."""
    return write(folder, name, f"""
        clock: {{until: 3000}}
        aggregates:
          door: {{type: source, params: {{interval: exponential(1)}}}}
          first: {{{first}, params: {{service: exponential(0.8)}}}}
          second: {{{second}, params: {{service: exponential(0.7)}}}}
          exit: {{type: sink}}
        links: [door.out -> first.in, first.out -> second.in, second.out -> exit.in]
        """)


def busy_host(folder):
    """A server whose first event says "working", and lasts until a file named "go" is in the folder."""
    return write(folder, "busy.py", """
        #!/usr/bin/python3
        import os, time
        from aggsim import Aggregate, Duration, Entity, Input, Output, Param, serve

        class Busy(Aggregate):
            out = Output(Entity)
            service = Param(Duration, "not used")
            began = False

            @Input(Entity, name="in")
            def arrive(self, entity):
                if not self.began:
                    self.began = True
                    print("working", flush=True)
                    go, deadline = os.path.join(os.path.dirname(__file__), "go"), time.time() + 60
                    while not os.path.exists(go) and time.time() < deadline:
                        time.sleep(0.01)
                self.out.send(entity)

        serve(Busy)
        """)


class Running:
    """An aggsim command whose output can be read while it runs."""

    def __init__(self, process, folder):
        self.process, self.folder = process, Path(folder)

    @property
    def errors(self):
        return (self.folder / "errors").read_text(errors="replace")

    @property
    def output(self):
        return (self.folder / "output").read_text(errors="replace")

    def says(self, pattern, seconds=60):
        """Waits for that on standard error, and gives the match."""
        eventually(lambda: re.search(pattern, self.errors) or self.process.poll() is not None, seconds)
        assert (found := re.search(pattern, self.errors)), self.errors
        return found

    def ticket(self, host):
        """The file that the printed command names."""
        return Path(shlex.split(self.says(f'"{re.escape(host)}" to be attached.*\n(.*)\n')[1])[2])

    def ends(self, status, seconds=60):
        """Gives its standard error."""
        assert self.process.wait(seconds) == status, f"exit {self.process.returncode}:\n{self.errors}"
        return self.errors

    def statistics(self):
        self.ends(0)
        return json.loads(self.output)["statistics"]


@contextmanager
def running(*words, on=None, **options):
    """Starts aggsim, here or `on` that machine, and kills it at the end if it is still there."""
    command = [*(on.prefix if on else []), AGGSIM, *map(str, words)]
    options.setdefault("stdin", subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/output", "w") as output, \
            open(f"{folder}/errors", "w") as errors, \
            subprocess.Popen(command, stdout=output, stderr=errors, **options) as process:
        try:
            yield Running(process, folder)
        finally:
            process.kill()


def variables_in(ticket):
    return dict(entry.split("=", 1) for entry in ticket.read_text().splitlines())


def environment_of(pid):
    try:
        entries = Path(f"/proc/{pid}/environ").read_bytes().decode(errors="replace").split("\0")
    except OSError:
        return {}
    return dict(entry.partition("=")[::2] for entry in entries)


def command_line_of(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes().decode(errors="replace")
    except OSError:
        return ""
