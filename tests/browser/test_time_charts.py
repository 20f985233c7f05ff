"""The pointer, the keys and the zoom on charts over time."""
import pytest
from harness import rows_of
from report_page import TOOLTIP, chart_in, check_pointer_against, figure_named, point_at, read, shown
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

RANGE = "[chart.scales.x.min, chart.scales.x.max]"


def drag(browser, figure, start, end):
    chart_in(browser, figure, "null")
    actions = ActionChains(browser, duration=0)
    first = point_at(browser, figure, start, actions)
    last = point_at(browser, figure, end, actions.click_and_hold())
    actions.release().perform()
    return [first, last]


@pytest.mark.parametrize("section", ["answer", "time"])
def test_the_value_under_the_pointer_is_that_of_the_csv_also_when_zoomed(browser, visit, section):
    series = visit("small") / "series.csv"
    figure = figure_named(browser, section, "barber.length")
    check_pointer_against(browser, figure, series, "value", statistic="barber.length")
    drag(browser, figure, 0.4, 0.8)
    check_pointer_against(browser, figure, series, "value", statistic="barber.length")


def test_with_replications_it_is_the_mean_with_its_band_or_on_request_the_first(browser, visit):
    folder = visit("swept")
    figure = figure_named(browser, "time", "barber.length")
    keys = {"statistic": "barber.length", "barbers": "2"}
    check_pointer_against(browser, figure, folder / "mean-series.csv", "estimate", **keys)
    assert "mean of 20 replications" in figure.text
    highs = [float(row["high"]) for row in rows_of(folder / "mean-series.csv") if keys.items() <= row.items()]
    band = read(browser, figure, "chart.data.datasets[1].data.map(one => one.y)")
    assert band[:-1] == pytest.approx(highs, abs=1e-3)
    browser.execute_script("document.getElementById('first').click()")
    check_pointer_against(browser, figure, folder / "series.csv", "value", columns=100, **keys)
    assert "first replication" in figure.text


def test_a_recorded_signal_is_charted_with_the_values_of_its_file(browser, visit):
    record = visit("district") / "feeder.csv"
    figure = figure_named(browser, "time", "feeder: total.out")
    assert shown(browser, ".scenario")[0].text == "power=4, colour=1"
    check_pointer_against(browser, figure, record, "total.out", scenario="3")


def test_a_drag_zooms_all_charts_and_they_share_their_axis_and_cursor(browser, visit):
    visit("small")
    first, second = shown(browser, "#time .chart")[:2]
    times = drag(browser, first, 0.25, 0.5)
    time = point_at(browser, first, 0.5)
    for figure in first, second:
        assert read(browser, figure, RANGE) == pytest.approx(times)
        assert float(read(browser, figure, TOOLTIP)[0].split()[0]) == pytest.approx(time)
    edges = "[chart.chartArea.left, chart.chartArea.right]"
    assert read(browser, first, edges) == read(browser, second, edges)
    assert chart_in(browser, shown(browser, "#answer .chart")[0], RANGE) == pytest.approx(times)
    browser.find_element(By.ID, "whole").click()
    assert chart_in(browser, second, RANGE) == [0, 480]


def test_keys_move_the_cursor_and_zoom(browser, visit):
    visit("small")
    first, second = shown(browser, "#time .chart")[:2]
    chart_in(browser, first, "null")
    plot = first.find_element(By.CLASS_NAME, "plot")
    plot.send_keys(Keys.HOME, Keys.SHIFT, Keys.RIGHT * 5, Keys.NULL, "+")
    assert read(browser, second, RANGE) == pytest.approx([120, 360])
    plot.send_keys(Keys.END, Keys.RIGHT)
    assert read(browser, second, RANGE) == pytest.approx([122.4, 362.4])
    assert read(browser, second, TOOLTIP)[0].startswith("362.4 min")
    assert browser.find_element(By.ID, "reading").get_attribute("textContent").startswith("362.4 min")
    plot.send_keys("0")
    assert read(browser, second, RANGE) == [0, 480]


def test_a_probe_has_its_unit_everywhere_and_a_last_value_above_its_greatest_is_explained(browser, visit):
    folder = visit("district")
    figure = figure_named(browser, "time", "energy.value")
    chart_in(browser, figure, "null")
    point_at(browser, figure, 0.5)
    assert read(browser, figure, TOOLTIP)[1].endswith(" kWh")
    assert "kWh at the very end, which lasted no time" in figure.text
    tables = browser.find_element(By.ID, "figures").text
    assert "kWh" in tables and "the last may lie beyond them" in tables
    for name in "estimates", "replications", "series":
        assert {row["unit"]
                for row in rows_of(folder / f"{name}.csv") if row["statistic"] == "energy.value"} == {"kWh"}
