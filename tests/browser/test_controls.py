"""Choosing scenarios and figures, the filter, and the page on a phone and in the dark."""
import json

import pytest
from harness import eventually
from report_page import chart_in, figure_named, read, shown, titles
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

POINTS = "chart.data.datasets[0].data.map(one => one.y)"


def selector(browser):
    return Select(browser.find_element(By.ID, "scenario"))


def scenario_shown(browser):
    """It must be the selector's too."""
    assert {label.text
            for label in shown(browser, ".scenario")} == {selector(browser).first_selected_option.text}
    return selector(browser).first_selected_option.text


def test_a_grid_offers_all_nine_scenarios_and_opens_on_the_best(browser, visit):
    best = json.loads((visit("decision") / "results.json").read_text())["best"]["scenario"]
    assert len(selector(browser).options) == 9 and best > 1
    assert scenario_shown(browser) == selector(browser).options[best - 1].text
    assert scenario_shown(browser) in browser.find_element(By.TAG_NAME, "h1").text


def test_the_selector_and_the_page_agree_after_back_and_after_a_reload(browser, visit):
    visit("swept")
    assert scenario_shown(browser) == "barbers=2"
    selector(browser).select_by_visible_text("barbers=4")
    browser.find_element(By.LINK_TEXT, "Time").click()
    selector(browser).select_by_visible_text("barbers=3")
    browser.back()
    eventually(lambda: scenario_shown(browser) == "barbers=4")
    browser.get("about:blank")
    browser.back()
    assert scenario_shown(browser) == "barbers=4"
    browser.refresh()
    assert scenario_shown(browser) == "barbers=4"


def test_a_member_that_the_first_scenario_lacks_has_no_difference(browser, visit):
    visit("decision")
    browser.find_element(By.ID, "filter").send_keys("meter.value[4], desk.wait")
    lacking, wait = (figure_named(browser, "scenarios", name) for name in ("meter.value[4]", "desk.wait"))
    chart_in(browser, lacking, "null")
    browser.execute_script("document.getElementById('differences').click()")
    assert read(browser, lacking, "chart.data.datasets.flatMap(one => one.data).every(one => one.y === null)")
    assert chart_in(browser, wait, POINTS)[0] == 0
    captions = [one.find_element(By.CSS_SELECTOR, "figcaption span").text for one in (lacking, wait)]
    assert captions[0].endswith("lacks it") and captions[1].startswith("paired difference from desks=2")


def test_typing_into_the_filter_leaves_the_page_where_it_is(browser, visit):
    visit("swept")
    browser.execute_script("document.getElementById('spread').scrollIntoView(); scrollBy(0, 60)")
    place = "return document.getElementById('spread').getBoundingClientRect().top"
    before = browser.execute_script(place)
    for key in "barber.wait":
        browser.find_element(By.ID, "filter").send_keys(key)
        assert browser.execute_script(place) == pytest.approx(before, abs=1)


def test_the_filter_takes_several_names_and_scenarios(browser, visit):
    visit("swept")
    browser.find_element(By.ID, "filter").send_keys("barber.wait, Exit.age barbers=3 barbers = 4")
    assert titles(browser, "spread") == ["barber.wait", "exit.age"]
    assert {cell.text for cell in shown(browser, "#figures td.label")} == {"barbers=3", "barbers=4"}
    assert scenario_shown(browser) == "barbers=3"


def test_a_running_meter_is_compared_by_its_last_value_and_every_figure_is_offered(browser, visit):
    scenarios = json.loads((visit("district") / "results.json").read_text())["scenarios"]
    figure = figure_named(browser, "scenarios", "energy.value")
    chart_in(browser, figure, "null")
    choice = Select(figure.find_element(By.TAG_NAME, "select"))
    assert [option.text for option in choice.options] == ["last", "mean", "min", "max"]
    for name in "last", "mean":
        choice.select_by_visible_text(name)
        wanted = [one["statistics"]["energy.value"][name]["estimate"] for one in scenarios[::2]]
        assert chart_in(browser, figure, POINTS) == pytest.approx(wanted)


def test_a_headline_credits_no_parameter_without_effect(browser, visit):
    visit("district")
    headline = browser.find_element(By.TAG_NAME, "h1").text
    assert "power=" in headline and "colour" not in headline
    assert "colour makes no clear difference" in browser.find_element(By.CLASS_NAME, "detail").text


def test_a_warning_about_machine_time_stands_with_the_machine_time(browser, visit):
    warnings = json.loads((visit("loop") / "results.json").read_text())["warnings"]
    assert any("most of the machine time" in text for text in warnings)
    assert "machine time" not in browser.find_element(By.ID, "answer").text
    assert "Most of the machine time" in browser.find_element(By.ID, "machine").text


def test_an_array_that_feeds_many_inputs_is_one_arrow(browser, visit):
    visit("district")
    arrows = [edge.text for edge in shown(browser, ".graph .edge") if "h0" in edge.text or "h5" in edge.text]
    assert len(arrows) == 1 and "h0 … h11" in arrows[0]
    assert shown(browser, ".graph svg")[0].rect["height"] < 400


def test_the_dark_theme_has_light_words_and_prints_light(browser, visit):
    def brightness(style):
        colour = browser.execute_script(f"return getComputedStyle(document.body).{style}")
        return int(colour.removeprefix("rgb(").split(",")[0])

    visit("swept", theme="dark")
    figure = shown(browser, ".chart")[0]
    assert brightness("backgroundColor") < 50 and brightness("color") > 200
    dark = chart_in(browser, figure, "chart.options.scales.x.ticks.color")
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert brightness("color") < 50
    assert chart_in(browser, figure, "chart.options.scales.x.ticks.color") < dark


def test_on_a_phone_the_selector_shows_its_value_and_wide_tables_say_that_they_scroll(browser, visit):
    visit("decision", width=360)
    control = browser.find_element(By.ID, "scenario")
    assert control.rect["width"] > 300 and control.rect["height"] > 40  # Its long value takes two lines.
    hinted = """return [...document.querySelectorAll('.scroll')].filter(box => box.checkVisibility())
        .map(box => [box.scrollWidth > box.clientWidth + 1, box.previousSibling.checkVisibility()])"""
    eventually(lambda: {tuple(pair) for pair in browser.execute_script(hinted)} == {(True, True),
                                                                                    (False, False)})
