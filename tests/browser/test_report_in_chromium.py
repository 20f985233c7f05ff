"""Reports as a reader sees them."""
import base64

import pytest
from report_models import HOSTILE, MAKERS
from report_page import chart_in, shown, titles
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

X_LABELS = "chart.scales.x.ticks.map(one => one.label)"


@pytest.mark.parametrize("name", MAKERS)
def test_the_graph_and_every_chart_are_drawn_with_titled_axes(browser, visit, name):
    visit(name)
    assert len(shown(browser, ".graph svg")) == 1
    assert shown(browser, "#answer .chart") and shown(browser, "#time .chart")
    assert shown(browser, "#spread .chart") or name == "district"
    for figure in shown(browser, ".chart"):
        assert all(chart_in(browser, figure, "['x', 'y'].map(id => chart.options.scales[id].title.text)"))


@pytest.mark.parametrize("name", MAKERS)
def test_a_phone_needs_no_sideways_scrolling(browser, visit, name):
    visit(name, width=360)
    chart_in(browser, shown(browser, ".chart")[0], "null")
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360


def test_a_graph_wider_than_a_phone_starts_at_its_bottleneck(browser, visit):
    visit("large", width=360)
    label = next(text for text in shown(browser, ".graph text") if text.text == "BOTTLENECK").rect
    assert 0 < label["x"] < 360 - label["width"]


def test_the_time_axis_is_real_time_where_there_is_an_origin(browser, visit):
    visit("small")
    labels = chart_in(browser, shown(browser, "#time .chart")[0], X_LABELS)
    assert labels == ["08:00", "10:00", "12:00", "14:00", "16:00"]


def test_choosing_a_scenario_shows_its_graph_and_charts(browser, visit):
    visit("swept")
    browser.execute_script("document.getElementById('first').click()")
    Select(browser.find_element(By.ID, "scenario")).select_by_visible_text("barbers=1")
    assert "BOTTLENECK" in shown(browser, ".graph")[0].text
    Select(browser.find_element(By.ID, "scenario")).select_by_visible_text("barbers=3")
    assert {label.text for label in shown(browser, ".scenario")} == {"barbers=3"}
    assert "BOTTLENECK" not in shown(browser, ".graph")[0].text
    busy = shown(browser, "#time .chart")[titles(browser, "time").index("barber.busy")]
    assert chart_in(browser, busy, "Math.max(...chart.data.datasets[0].data.map(one => one.y))") == 3


def test_curves_turn_into_paired_differences(browser, visit):
    visit("swept")
    figure, points = shown(browser, "#scenarios .chart")[0], "chart.data.datasets[0].data.map(one => one.y)"
    values = chart_in(browser, figure, points)
    browser.execute_script("document.getElementById('differences').click()")
    assert chart_in(browser, figure, points) == pytest.approx([one - values[0] for one in values], abs=1e-4)


def test_a_large_report_draws_only_what_is_in_view_and_has_a_filter(browser, visit):
    visit("large")
    chart_in(browser, shown(browser, ".chart")[0], "null")
    assert len(browser.find_elements(By.TAG_NAME, "canvas")) < 10
    assert len(titles(browser, "time")) == 6
    browser.execute_script("arguments[0].click()", shown(browser, "#time button")[0])
    assert len(titles(browser, "time")) == 24
    browser.find_element(By.ID, "filter").send_keys("cell[137].finish")
    assert titles(browser, "spread") == ["cell[137].finish.wait", "cell[137].finish.stay"]
    assert chart_in(browser, shown(browser, "#spread .chart")[1], "chart.config.type") == "bar"


def test_printing_draws_the_charts_that_were_never_scrolled_to(browser, visit):
    visit("swept")
    assert base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", {})["data"]).startswith(b"%PDF")
    assert len(shown(browser, "canvas")) == len(shown(browser, ".chart"))


def test_hostile_names_are_shown_as_written(browser, visit):
    visit("hostile")
    assert browser.title.startswith(HOSTILE)
    assert f"kinds.value[{HOSTILE}]" in titles(browser, "spread")
    assert "<!--" in chart_in(browser, shown(browser, ".chart")[0], X_LABELS)
    assert browser.find_elements(By.ID, "planted") == []
