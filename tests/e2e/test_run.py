"""What a run prints and writes, and that none of it depends on placement."""
import json
import os
import pty
import re
import subprocess

import pytest
from harness import AGGSIM, CONFIGS, aggsim, peak_mib_of, run, traced, write

SHOP = CONFIGS / "barbershop.yaml"
MODELS = sorted(path for path in CONFIGS.rglob("*.yaml") if "self." not in path.read_text())

LINE = """
    parameters: {customers: 1}
    aggregates:
      door: {type: source, params: {interval: exponential(1), limit: $customers}}
      desk: {type: station, params: {service: exponential(0.8)}}
      exit: {type: sink}
    links: [door.out -> desk.in, desk.out -> exit.in]
"""


def usage_of(*words):
    """What the command and its hosts have used."""
    with subprocess.Popen([AGGSIM, *map(str, words)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    assert status == 0
    return usage


@pytest.mark.parametrize("model", MODELS, ids=lambda path: str(path.relative_to(CONFIGS)))
def test_every_example_gives_one_trace_under_every_grouping(model, tmp_path):
    apart = traced(model, tmp_path)
    assert apart[0]
    assert traced(model, tmp_path, "--group", "all") == apart
    assert traced(model, tmp_path, "--group", "auto") == apart


def test_the_table_shows_the_waits_and_all_four_times():
    table = aggsim("run", SHOP).stdout
    waits = run(SHOP)["statistics"]["barber.wait"]
    assert re.search(rf"barber\.wait +{waits['count']} +{waits['mean']:.4g} .* min\n", table)
    assert re.search(r"Model time +480 min\nReal time +2026-01-05T16:00:00\nLocal times +door ", table)
    assert re.search(r"Machine time +[\d.]+ s: 3 processes", table)


def test_the_trace_has_a_line_for_each_signal_on_a_linked_output(tmp_path):
    model = write(tmp_path, "m.yaml", """
        clock: {unit: 1 min}
        aggregates:
          door: {type: source, params: {times: [3], attributes: {kind: "'a \\"b\\"'", kg: 1.5}}}
          desk: {type: station, params: {service: 2}}
          seen: {type: probe}
        links: [door.out -> desk.in, desk.busy -> seen.in]
    """)
    lines = [json.loads(line) for line in traced(model, tmp_path)[1].splitlines()]
    entity = {"id": 2_000_000_000_001, "created": 3, "attributes": {"kg": 1.5, "kind": 'a "b"'}}
    assert lines == [
        {"time": 3, "ns": 180 * 10**9, "microstep": 0, "from": "door.out", "value": entity},
        {"time": 3, "ns": 180 * 10**9, "microstep": 1, "from": "desk.busy", "value": {"value": 1}},
        {"time": 5, "ns": 300 * 10**9, "microstep": 0, "from": "desk.busy", "value": {"value": 0}}]


def test_adding_an_aggregate_does_not_disturb_the_others(tmp_path):
    before = run(write(tmp_path, "a.yaml", LINE), "--set", "customers=500")["statistics"]
    more = LINE.replace("  exit:", "  annex: {type: source, params: {interval: exponential(1), limit: 5}}\n"
                                   "      exit:")
    after = run(write(tmp_path, "b.yaml", more), "--set", "customers=500")["statistics"]
    assert after["desk.wait"] == before["desk.wait"]
    assert run(tmp_path / "a.yaml", "--set", "customers=500", "--seed", 2)["statistics"] != before


@pytest.mark.parametrize("options", [[], ["--trace=/dev/null"], ["--trace=/dev/null", "--group=all"]])
def test_ten_times_the_length_takes_no_more_memory(options, tmp_path):
    model = write(tmp_path, "m.yaml", LINE)
    short, long = (peak_mib_of("run", model, "--set", f"customers={count}", *options)
                   for count in (100_000, 1_000_000))
    assert long < min(short + 4, 64)


def test_a_step_says_how_much_it_postponed(tmp_path):
    model = write(tmp_path, "m.yaml", "aggregates: {door: {type: source, params: {times: [0.25, 2, 3.5]}}}")
    assert "postponed 2 events and inputs, by at most 0.75 s (in door)" in aggsim(
        "run", model, "--step", 1, "--until", 9).stdout
    assert "needs an end" in aggsim("run", model, "--step", 1, status=2).stderr


def test_realtime_keeps_pace_without_changing_results_or_using_the_processor():
    factor = 8 * 3600
    paced = run(SHOP, "--realtime", factor)
    assert paced["statistics"] == run(SHOP)["statistics"]
    assert paced["time"]["machine_seconds"] >= 1 and paced["time"]["worst_lag_seconds"] >= 0
    usage = usage_of("run", SHOP, "--realtime", factor / 2)
    assert usage.ru_utime + usage.ru_stime < 0.5


def test_a_terminal_gets_a_progress_line():
    reader, terminal = pty.openpty()
    with os.fdopen(reader, "rb", buffering=0) as screen:
        subprocess.run([AGGSIM, "run", SHOP, "--realtime=20000"], stdout=subprocess.DEVNULL, stderr=terminal)
        os.close(terminal)
        assert re.search(rb"barbershop: [\d.]+ min, \d+%", screen.read(4096))
    assert aggsim("run", SHOP, "--realtime", "60000").stderr == ""


def test_entities_that_leave_by_an_unlinked_output_are_warned_of(tmp_path):
    model = write(tmp_path, "m.yaml", "aggregates: {door: {type: source, params: {times: [1, 2]}}}")
    assert 'door: 2 entities left by "out"' in aggsim("run", model).stderr


def test_all_mistakes_come_in_one_pass_and_an_old_trace_is_kept(tmp_path):
    model = write(tmp_path, "m.yaml", """
        sed: 3
        aggregates:
          door: {type: source, params: {interval: 1}}
          desk: {type: station, count: 50, params: {service: "uniform(1", channels: 0}}
          pump: {command: ./missing}
          seen: {type: probe}
        links:
          - door.in -> desk[0].in
          - desk[1].busy -> seen.in
          - desk[2].busy -> desk[0].capacity
          - desk[3].busy -> desk[0].capacity
    """)
    trace = write(tmp_path, "trace.jsonl", "precious")
    errors = aggsim("run", model, "--trace", trace, "--group", "all", status=2).stderr
    assert re.findall(r"m\.yaml:(\d+):", errors) == ["1", "4", "4", "5", "8", "11"]
    assert aggsim("check", model, "--group", "all", status=2).stderr == errors
    assert trace.read_text() == "precious"


@pytest.mark.parametrize("words, says", [
    (["rnu"], 'did you mean "run"'),
    (["run"], "the model file is missing"),
    (["run", SHOP, "--jsno"], 'did you mean "--json"'),
    (["run", SHOP, "--trace", "--json"], "--trace needs a value"),
    (["run", SHOP, "--trace", SHOP], "would overwrite the model"),
    (["run", SHOP, "--seed", "-1"], "--seed"),
    (["run", SHOP, "--until", "8", "h"], "one word too many"),
    (["run", SHOP, "--until", "soon"], "--until"),
    (["run", SHOP, "--set", "barbers"], "NAME=VALUE"),
    (["run", SHOP, "--group", "some"], "all or auto"),
    (["run", SHOP, "--realtime", "0"], "above 0"),
    (["describe", "staton"], 'did you mean "station"'),
])
def test_a_wrong_command_line_says_what_to_do(words, says):
    assert says in aggsim(*words, status=2).stderr


def test_the_command_explains_itself():
    assert re.fullmatch(r"aggsim \d+\.\d+\.\d+\n", aggsim("--version").stdout)
    assert "describe" in aggsim("--help").stdout
    assert "--trace FILE" in aggsim("run", "--help").stdout
    assert re.search(r"^router +\w", aggsim("describe").stdout, re.MULTILINE)
    assert re.search(r"channels +whole number.*\(default 1\)", aggsim("describe", "station").stdout)
    assert "no mistakes: 3 aggregates, 2 links" in aggsim("check", SHOP).stdout


def test_a_loop_that_is_large_enough_for_prefetching_gives_what_its_halves_do(tmp_path):
    model = write(tmp_path, "model.yaml", """
        clock: {until: 12}
        aggregates:
          start: {type: source, params: {times: [0, 0]}}
          desk:
            type: station
            count: 400
            group: half$(floor(index / 200))
            params: {service: exponential(1)}
          lathe:
            type: station
            count: 400
            group: half$(floor(index / 200))
            params: {service: exponential(1), discipline: shortest, patience: 2, failures: {up: 3, repair: 1}}
          belt: {type: delay, count: 400, group: half$(floor(index / 200)), params: {time: 0.5}}
        links:
          - start.out -> desk[*].in
          - {for: i in 0..399, from: "desk[$i].out", to: "lathe[$i].in"}
          - {for: i in 0..399, from: "lathe[$i].out", to: "belt[$i].in"}
          - {for: i in 0..399, from: "lathe[$i].abandoned", to: "belt[$i].in"}
          - {for: i in 0..399, from: "belt[$i].out", to: "desk[$((i + 1) % 400)].in"}
        """)
    assert run(model)["work"]["processes"] == 3
    assert traced(model, tmp_path) == traced(model, tmp_path, "--group", "all")
