"""Starts a run with --watch, and makes the requests of its page."""
import json
import re
import shutil
import signal
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from harness import CONFIGS, started, write

State = dict[str, Any]
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Words(HTMLParser):
    """What a piece of the page says, and what its buttons choose."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.text = ""
        self.choices: list[str] = []
        self.tags: set[str] = set()
        self.feed(markup)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.text += "" if tag in ("button", "span", "i") else " "
        self.choices += [value for name, value in attrs if name == "data-choose" and value]

    def handle_data(self, data: str) -> None:
        self.text += data


@dataclass
class Watched:
    process: "subprocess.Popen[str]"
    address: str

    def request(self, path: str, data: bytes | None = None, **headers: str) -> tuple[int, str]:
        request = urllib.request.Request(urllib.parse.urljoin(self.address, path), data, headers)
        try:
            with OPENER.open(request, timeout=20) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode()

    def order(self, name: str, value: object = "") -> None:
        assert self.request(name, urllib.parse.urlencode({"value": value}).encode()) == (204, "")

    def state(self, chosen: str = "", until: Callable[[State], object] = lambda state: True) -> State:
        """The first that passes the test."""
        deadline = time.monotonic() + 60
        version = 0
        while True:
            query = urllib.parse.urlencode({"chosen": chosen, "after": version})
            status, text = self.request(f"state?{query}")
            assert status == 200, text
            state: State = json.loads(text)
            if until(state):
                return state
            assert time.monotonic() < deadline, state
            version = state["version"]

    def stand(self, name: str, value: object = "") -> State:
        """Gives the order, and waits until the run has paused or ended."""
        self.order(name, value)
        return self.state(until=lambda state: state["state"] in ("paused", "ended"))

    def panel(self, chosen: str, having: str) -> Words:
        """Once it has come into focus, which those words tell."""
        return Words(self.state(chosen, lambda state: having in Words(state["panel"]).text)["panel"])

    def leave(self, status: int = 0) -> tuple[str, str]:
        """Waits for the run's output, and then presses Ctrl-C. Gives that, and the standard error."""
        assert self.process.stdout and self.process.stderr
        output = self.process.stdout.read()
        self.process.send_signal(signal.SIGINT)
        errors = self.process.stderr.read()
        assert self.process.wait(20) == status, errors
        return output, errors


def box_of(state: State, name: str) -> State:
    box: State = next(box for box in state["boxes"] if box["name"] == name)
    return box


@contextmanager
def watched(*words: object, **options: Any) -> Iterator[Watched]:
    """`aggsim run` with those words, which include --watch."""
    with started("run", *words, **options) as process:
        for line in process.stderr:
            if found := re.search(r"http://\S+", line):
                yield Watched(process, found[0])
                return
        raise AssertionError(f"it printed no address, and gave status {process.wait()}")


def job_shop_with(folder: Path, *changes: tuple[str, str]) -> Path:
    """A copy of the job shop, in which each first text is replaced by the second."""
    shutil.copytree(CONFIGS / "job_shop", folder / "job_shop")
    text = (CONFIGS / "job_shop.yaml").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return Path(write(folder, "shop.yaml", text))
