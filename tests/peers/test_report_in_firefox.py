"""The main page in Firefox. tests/browser has all the rest, in Chromium."""
import socket

import pytest
from report_models import MAKERS
from report_page import check_pointer_against, figure_named
from selenium import webdriver
from selenium.webdriver.firefox.service import Service


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_the_value_under_the_pointer_is_that_of_the_csv(peers, closed_port, tmp_path):
    report = MAKERS["small"](tmp_path)
    options = webdriver.FirefoxOptions()
    options.binary_location = "/usr/lib/firefox-esr/firefox-esr"
    options.add_argument("-headless")
    # Whatever Firefox would fetch by itself goes to a closed port of this machine.
    options.set_preference("network.proxy.type", 1)
    options.set_preference("network.proxy.failover_direct", False)
    options.set_preference("network.proxy.allow_bypass", False)
    for scheme in "http", "ssl":
        options.set_preference(f"network.proxy.{scheme}", "127.0.0.1")
        options.set_preference(f"network.proxy.{scheme}_port", closed_port)
    service = Service(str(peers / "bin/geckodriver"), log_path=str(tmp_path / "driver.log"))
    with webdriver.Firefox(service=service, options=options) as browser:
        browser.get(report.as_uri())
        for section in "answer", "time":
            check_pointer_against(browser, figure_named(browser, section, "barber.length"),
                                  report.with_name("series.csv"), "value", statistic="barber.length")
