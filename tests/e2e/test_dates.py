"""Wherever a time is taken, a date is a date."""
import pytest
from harness import aggsim, run, write


def model(folder, clock="", source="times: [0]", delay="0", origin="origin: 2026-01-05 08:00"):
    return write(folder, "m.yaml", f"""
        parameters: {{end: 2026-01-07}}
        clock: {{unit: 1 h, {origin}, {clock}}}
        aggregates:
          door: {{type: source, params: {{{source}}}}}
          desk: {{type: delay, params: {{time: "{delay}"}}}}
          exit: {{type: sink}}
        links: [door.out -> desk.in, desk.out -> exit.in]
        """)


@pytest.mark.parametrize("text, hours", [
    ("2026-01-06", 16), ("2026-1-6", 16), ("2026/01/06", 16), ("2026/1/6", 16), ("06.01.2026", 16),
    ("25/1/2026", 472), ("6 Jan 2026", 16), ("2026-01-06 09:30", 25.5), ("2026-01-06T09:30:00", 25.5),
    ("16:00", 8), ("4 pm", 8), ("4PM", 8), ("6:00", 22), ("24:00", 16), ("2026-01-06 + 2 h", 18),
    ("2026-01-06 09:00 - 30 min", 24.5), ("2026 - 1 - 6", 2019), ("3600/24/5", 30), ("100-20-30", 50)])
def test_until_takes_a_date_or_a_time_of_day(tmp_path, text, hours):
    assert run(model(tmp_path, f"until: '{text}'"))["time"]["model"] == hours
    assert run(model(tmp_path), "--until", text)["time"]["model"] == hours


def test_a_date_passes_through_a_parameter_and_sets_the_warmup(tmp_path):
    results = run(model(tmp_path, "until: $end, warmup: 2026-01-06", "interval: 1"))
    assert results["time"]["model"] == 40 and results["statistics"]["door.created"]["count"] == 25


@pytest.mark.parametrize("source, delay, hours", [
    ("interval: 1, limit: 1, first: 2026-01-06", "0", 16), ("interval: 1, limit: 1, first: '9:00'", "0", 1),
    ("times: [6 Jan 2026]", "0", 16), ("times: [2026-01-06 + 1 h]", "0", 17),
    ("times: [1]", "$end - now", 40),
    ("times: [1], attributes: {due: 2026-01-06 12:00}", "due - now", 28)])
def test_sources_and_expressions_take_dates(tmp_path, source, delay, hours):
    assert run(model(tmp_path, source=source, delay=delay))["time"]["model"] == hours


@pytest.mark.parametrize("keys, message", [
    ({"clock": "until: 2026-01-04"}, "before the clock's origin"),
    ({"clock": "until: 03/04/2026"}, "ambiguous"), ({"clock": "until: 2026-13-06"}, "not a date"),
    ({"clock": "until: 1/6/26"}, "four-digit year"),
    ({"clock": "until: 2026-01-06", "origin": "warmup: 0"}, "needs an origin with a date"),
    ({"clock": "until: 1, step: 2026-01-06"}, "is a date"), ({"delay": "2026-01-06"}, "is a date"),
    ({"delay": "$(end + 1)"}, "2026-01-07"), ({"source": "interval: $end"}, "is a date")])
def test_a_date_that_cannot_be_meant_is_a_mistake(tmp_path, keys, message):
    assert message in aggsim("check", model(tmp_path, **keys), status=2).stderr
