"""Headless Chromium, which logs its console and its requests."""
import json
import os
import shutil

import pytest
from report_models import MAKERS
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def program(name):
    return shutil.which(name) or pytest.fail(f"{name} is not on PATH; tools/dev test browser installs it")


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in [*FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium will not start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(program("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    return {name: make(tmp_path_factory.mktemp(name)) for name, make in MAKERS.items()}


@pytest.fixture
def visit(browser, reports):
    """Opens a report, and gives its folder. The test must then log nothing, and request nothing else."""
    browser.get("about:blank")
    browser.get_log("browser")
    browser.get_log("performance")
    opened = set()

    def open_report(name, width=1100, theme="light"):
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                {"features": [{"name": "prefers-color-scheme", "value": theme}]})
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        opened.add(reports[name].as_uri())
        browser.get(reports[name].as_uri())
        return reports[name].parent

    yield open_report
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert {one["request"]["url"] for one in requests if one["documentURL"] in opened} - {"data:,"} == opened
