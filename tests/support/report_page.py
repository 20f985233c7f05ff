"""Reads and points at a report in any browser that Selenium drives."""
import pytest
from harness import eventually, rows_of
from selenium.webdriver import ActionChains

# Axes and words are grey, so a coloured pixel is data.
HAS_DATA = """
    const canvas = arguments[0].querySelector("canvas");
    if (!canvas || !canvas.width) return false;
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const pixels = copy.getImageData(0, 0, canvas.width, canvas.height).data;
    const coloured = at => pixels[at + 3] > 200 && Math.abs(pixels[at + 2] - pixels[at]) > 100;
    return pixels.some((_, at) => at % 4 == 0 && coloured(at));
"""
# Where the plot lies in the window, and the times at its edges.
PLOT = """(box => [box.left + chart.chartArea.left, box.left + chart.chartArea.right,
    box.top + box.height / 2, chart.scales.x.min,
    chart.scales.x.max])(chart.canvas.getBoundingClientRect())"""
TOOLTIP = "chart.tooltip.opacity ? [chart.tooltip.title[0], ...chart.tooltip.body[0].lines] : null"


def shown(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].filter(one => one.checkVisibility())", selector)


def titles(browser, section):
    return [title.text for title in shown(browser, f"#{section} .chart b")]


def figure_named(browser, section, name):
    return shown(browser, f"#{section} .chart")[titles(browser, section).index(name)]


def read(browser, figure, expression):
    """Evaluates something about the `chart` of a figure that is drawn."""
    return browser.execute_script(
        f"const chart = Chart.getChart(arguments[0].querySelector('canvas')); return {expression}", figure)


def chart_in(browser, figure, expression):
    """The same, after it has scrolled to the figure and waited until it is drawn."""
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", figure)
    eventually(lambda: browser.execute_script(HAS_DATA, figure), 30)
    return read(browser, figure, expression)


def point_at(browser, figure, share, actions=None):
    """Moves the pointer to that share of the plot's width, and gives the time there."""
    left, right, middle, start, end = read(browser, figure, PLOT)
    column = round(left + share * (right - left))
    moves = actions or ActionChains(browser, duration=0)
    moves.w3c_actions.pointer_action.move_to_location(column, round(middle))
    moves.w3c_actions.key_action.pause()
    if actions is None:
        moves.perform()
    return start + (end - start) * (column - left) / (right - left)


def check_pointer_against(browser, figure, table, column, columns=40, **keys):
    """The tooltip must always give the value that holds by the table's rows that have those keys."""
    rows = [row for row in rows_of(table) if keys.items() <= row.items()]
    chart_in(browser, figure, "null")
    seen = set()
    for at in range(columns):
        time = point_at(browser, figure, (at + 0.5) / columns)
        wanted = [float(row[column]) for row in rows if float(row["time"]) <= time][-1]
        value = read(browser, figure, TOOLTIP)[1].split()[0].replace(",", "")
        assert float(value) == pytest.approx(wanted, rel=2e-6), f"at {time}"
        seen.add(wanted)
    assert len(seen) > 1
