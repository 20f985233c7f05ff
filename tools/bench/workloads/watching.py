"""What --watch costs at full speed, with its page open in headless Chromium."""
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from measuring import AGGSIM, MODELS, Bench, aggsim
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

LINE = [MODELS / "line.yaml", "--set", "customers=4000000"]
LARGE = [MODELS / "lines.yaml", "--set", "size=10000", "--group", "all", "--until", "2000"]
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--window-size=1300,900"]


class Page:
    """The live page of a run that is paused at its start."""

    def __init__(self, browser: webdriver.Chrome, process: "subprocess.Popen[str]") -> None:
        start = time.perf_counter()
        assert process.stdout and process.stderr
        address = re.findall(r"http://\S+", process.stderr.readline())[0]
        self.start_seconds = time.perf_counter() - start
        self.browser, self.output = browser, process.stdout
        self.open_seconds = self.seconds_until("#state", "Paused", f"location = '{address}'")

    def script(self, text: str) -> object:
        return self.browser.execute_script(text)  # type: ignore[no-untyped-call]

    def seconds_until(self, selector: str, text: str, action: str) -> float:
        start = time.perf_counter()
        self.script(action)
        while text not in str(self.script(f"return document.querySelector('{selector}')?.textContent")):
            if time.perf_counter() - start > 60:
                raise RuntimeError(f"the page did not show {text!r} within a minute")
            time.sleep(0.02)
        return time.perf_counter() - start


GO_OR_PAUSE = "document.getElementById('go').click()"


@contextmanager
def page_of(browser: webdriver.Chrome, words: list[object]) -> Iterator[Page]:
    command = [str(AGGSIM), "run", *map(str, words), "--json", "--watch", "--paused"]
    with subprocess.Popen(command, text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        try:
            yield Page(browser, process)
        finally:
            browser.get("about:blank")
            process.send_signal(signal.SIGINT)
            process.communicate()


def watched_seconds(browser: webdriver.Chrome, words: list[object]) -> float:
    """From the start of the command to the end of its results, without the pause in which the page opens."""
    with page_of(browser, words) as page:
        start = time.perf_counter()
        page.script(GO_OR_PAUSE)
        page.output.read()
        return page.start_seconds + time.perf_counter() - start


def plain_seconds(words: list[object]) -> float:
    return aggsim(Path(str(words[0])), *words[1:]).seconds


def measure_responses(bench: Bench, browser: webdriver.Chrome) -> None:
    with page_of(browser, [*LARGE[:-1], "1e6"]) as page:
        bench.figure("10,000 aggregates, the page opens", page.open_seconds, "s", at_most=2)
        page.seconds_until("#state", "Running", GO_OR_PAUSE)
        time.sleep(2)
        choice = page.seconds_until("#panel", "Statistics", "panel.choose('copy[1234].second')")
        bench.figure("10,000 aggregates, a choice is shown", choice, "s", at_most=1)
        pause = page.seconds_until("#state", "Paused", GO_OR_PAUSE)
        bench.figure("10,000 aggregates, a pause is shown", pause, "s", at_most=1)


def measure(bench: Bench) -> None:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    # Chromium will not start as root with its sandbox.
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)  # type: ignore[no-untyped-call]
    service = Service(shutil.which("chromedriver") or "chromedriver")
    with webdriver.Chrome(service=service, options=options) as browser:
        for title, words, most in (("line", LINE, 1.3), ("line, --group all", [*LINE, "--group", "all"], 1.3),
                                   ("10,000 aggregates", LARGE, None)):
            watched, plain = bench.medians(partial(watched_seconds, browser, words),
                                           partial(plain_seconds, words))
            bench.ratio(f"{title}, with --watch", watched, "without", plain, "s", at_most=most)
        measure_responses(bench, browser)
