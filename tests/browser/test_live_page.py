"""The page of --watch, as a user sees it."""
import json
from contextlib import ExitStack

import pytest
from harness import CONFIGS, eventually, write
from report_page import HAS_DATA, shown
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from watching import watched

MARKUP = "<img src=x onerror=alert(1)></td><script>alert(2)</script>"


@pytest.fixture
def open_run(browser):
    """Starts a run and opens its page. The test must then log nothing, and request nothing from elsewhere."""
    browser.get("about:blank")
    browser.get_log("browser")
    browser.get_log("performance")
    addresses = []
    with ExitStack() as runs:
        def open_page(*words, width=1300, **options):
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
            run = runs.enter_context(watched(*words, "--watch", **options))
            addresses.append(run.address)
            browser.get(run.address)
            eventually(lambda: text_of(browser, "#model-time"), 30)
            return run

        yield open_page
        browser.get("about:blank")
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    urls = [one["request"]["url"] for one in requests if one["documentURL"].startswith(addresses[0])]
    assert urls and all(url.startswith((addresses[0], "data:")) for url in urls)


def text_of(browser, selector):
    return browser.execute_script("return document.querySelector(arguments[0])?.textContent ?? ''", selector)


def wait_for(browser, selector, text):
    eventually(lambda: text in text_of(browser, selector), 30)


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def tab_to(browser, selector):
    for _ in range(40):
        if browser.execute_script("return document.activeElement.matches(arguments[0])", selector):
            return
        press(browser, Keys.TAB)
    pytest.fail(f"Tab does not reach {selector}")


def chart_end(browser):
    return browser.execute_script("""
        const canvas = document.querySelector("#time canvas");
        return canvas && Chart.getChart(canvas).data.datasets[0].data.at(-1).x""")


def test_the_controls_steer_the_run_and_the_page_follows_it(browser, open_run):
    run = open_run(CONFIGS / "barbershop.yaml", "--paused")
    assert [text_of(browser, name) for name in ("#state", "#model-time", "#real-time")] == [
        "Paused", "0 min", "2026-01-05 08:00:00"]
    browser.find_element(By.ID, "goal").send_keys("10:00", Keys.ENTER)
    wait_for(browser, "#model-time", "120 min")
    eventually(lambda: chart_end(browser) == 120)
    assert browser.execute_script(HAS_DATA, shown(browser, "#time .chart")[0])
    browser.find_element(By.ID, "goal").send_keys(Keys.BACKSPACE * 5, "9:00", Keys.ENTER)
    wait_for(browser, "#refusal", "cannot go back")
    assert ["400" in entry["message"] for entry in browser.get_log("browser")] == [True]

    Select(browser.find_element(By.ID, "speed")).select_by_visible_text("10 min a second")
    browser.find_element(By.ID, "go").click()
    place = "return document.querySelector('.graph .dot')?.getAttribute('cx')"
    first = eventually(lambda: browser.execute_script(place), 30)
    eventually(lambda: browser.execute_script(place) not in (first, None), 30)
    eventually(lambda: chart_end(browser) > 120)
    browser.find_element(By.ID, "go").click()
    wait_for(browser, "#state", "Paused")
    assert text_of(browser, "#model-time") == run.state()["modelTime"] != "120 min"

    Select(browser.find_element(By.ID, "speed")).select_by_visible_text("Full speed")
    browser.find_element(By.ID, "go").click()
    wait_for(browser, "#state", "Ended")
    assert text_of(browser, "#model-time") == "480 min" and not browser.find_element(By.ID, "go").is_enabled()
    browser.refresh()
    eventually(lambda: chart_end(browser) == 480)


def test_the_keyboard_alone_leads_to_an_entity_on_a_phone(browser, open_run, tmp_path):
    open_run(write(tmp_path, "model.yaml", """
        clock: {until: 100}
        aggregates:
          door: {type: source, params: {interval: 2, attributes: {size: now / 2}}}
          desk: {type: station, params: {service: 9, failures: {up: 5, repair: 50}}}
          seen: {type: probe}
        links: [door.out -> desk.in, desk.length -> seen.in]
    """), "--paused", width=360)
    press(browser, "sssss")
    wait_for(browser, "#model-time", "6 s")
    wait_for(browser, ".graph .node.down", "2 waiting, 0 busy")
    assert "1 down" in text_of(browser, ".graph .node.down") and "= 2" in text_of(browser, ".graph")
    assert browser.find_element(By.CSS_SELECTOR, ".node.down .queue").get_attribute("d").count("M") == 2

    tab_to(browser, ".node.down")
    press(browser, Keys.ENTER)
    wait_for(browser, "#panel", "Statistics")
    tab_to(browser, "[data-choose='door #3']")
    press(browser, "s")
    wait_for(browser, "#panel", "door #4")
    press(browser, Keys.ENTER)
    wait_for(browser, "#doing", "waits for desk (channel) since 6 s")
    assert len(shown(browser, ".graph .edge.chosen")) == len(shown(browser, ".graph .node.chosen")) == 1
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert all(0 <= one.rect["x"] <= 360 - one.rect["width"] and one.rect["width"] > 40
               for one in shown(browser, "nav :is(button, select, input)"))

    press(browser, "/", "seen", Keys.ENTER)
    wait_for(browser, "#panel h2", "seen")
    browser.back()
    wait_for(browser, "#panel h2", "door #3")
    press(browser, Keys.ESCAPE)
    wait_for(browser, "#panel h2", "All aggregates")


def test_a_deadlock_in_folded_arrays_leads_to_a_member_and_an_entity(browser, open_run):
    open_run(CONFIGS / "job_shop.yaml", "--set", "buffer=1")
    wait_for(browser, "#state", "Ended")
    marked = eventually(lambda: shown(browser, ".graph .node.deadlock"))
    assert [box.get_attribute("data-choose") for box in marked if "DEADLOCK" in box.text] in (
        ["machine[*]", "room[*]"], ["room[*]", "machine[*]"])
    browser.find_element(By.CSS_SELECTOR, ".node[data-choose='room[*]']").click()
    wait_for(browser, "#panel", "10 members")
    browser.find_element(By.XPATH, "//*[@id='panel']//tr[.//b='deadlock']//button").click()
    wait_for(browser, "#panel", "Entities here")
    browser.find_element(By.CSS_SELECTOR, "#panel tbody button").click()
    wait_for(browser, "#doing", "held by")


def test_names_attributes_and_the_words_of_a_failure_stay_text(browser, open_run, tmp_path):
    open_run(write(tmp_path, "<b>&amp;.yaml", json.dumps({
        "aggregates": {"door": {"type": "source",
                                "params": {"interval": 1, "attributes": {"note": f"'{MARKUP}'"}}},
                       "kinds": {"type": "tally", "params": {"value": 1, "by": "note"}},
                       "desk": {"type": "station", "params": {"service": "note"}}},
        "links": ["door.out -> kinds.in", "kinds.out -> desk.in"]})))
    wait_for(browser, "#state", "Failed")
    assert text_of(browser, "h1") == "<b>&amp;" and "<img src=x" in text_of(browser, "#failure")
    assert "FAILED" in text_of(browser, ".graph .node.failed[data-choose=desk]")
    for name in "door #1", "kinds", MARKUP:
        browser.find_element(By.ID, "find").send_keys(name, Keys.ENTER)
        wait_for(browser, "#panel", f"“{name}”" if name == MARKUP else f"{name} ")
        wait_for(browser, "#panel", "<img src=x")
        assert browser.find_elements(By.CSS_SELECTOR, "img, main script, #alerts script, h1 b") == []


def test_without_graphviz_all_but_the_graph_is_there(browser, open_run, tmp_path):
    open_run(CONFIGS / "barbershop.yaml", env={"PATH": str(tmp_path)})
    assert "sudo apt install graphviz" in text_of(browser, "#graph")
    browser.find_element(By.CSS_SELECTOR, "#panel [data-choose=barber]").click()
    wait_for(browser, "#panel", "Statistics")
