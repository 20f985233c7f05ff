"""An FMU's start, its own time, its clocks and its random numbers."""
import ctypes
import json
import math
import os
import shutil
import subprocess

import pytest
from bare_hosts import prepare
from gadgets import fmu, gadget, model, reworded, signals, table
from harness import AGGSIM, BUILD, ROOT, aggsim, run

TIMER = BUILD / "tests/timer.fmu"
VARIABLE_STEP = ' canHandleVariableCommunicationStepSize="true"'


def timer(folder, *changes):
    file = TIMER
    for old, new in changes:
        file = reworded(file, folder, old, new)
    return file


def with_clock(folder, attributes):
    return timer(folder, ("<!-- clock -->", f'<Clock name="tick" valueReference="20" {attributes}/>'))


def shown(folder, aggregate, port, *words, **clock):
    return signals(model(folder, {"t": aggregate}, watch=[f"t.{port}"], **clock), *words)[f"t.{port}"]


def test_an_fmu_with_no_linked_input_sends_only_its_initialised_outputs(tmp_path):
    assert shown(tmp_path, fmu(TIMER), "warm", until=1) == [(0, 298), (1, 298)]


def test_an_fmu_with_a_linked_input_is_initialised_with_it_once_time_0_has_settled(tmp_path):
    aggregates = {"dial": table({0: 1}), "room": fmu(TIMER), "seen": {"type": "probe"},
                  "twice": {"type": "formula", "params": {"inputs": "x", "value": "2 * x"}}}
    path = model(tmp_path, aggregates,
                 ["dial.out -> twice.x", "twice.out -> room.gear", "room.warm -> seen.in"],
                 until=1, max_microsteps=5)
    assert signals(path)["room.warm"] == [(0, 0), (0, 300), (1, 300)]
    results = run(path)
    assert results["statistics"]["seen.value"]["min"] == 300 and results["warnings"] == []


def test_a_change_that_comes_after_initialisation_shows_at_the_next_sample_with_a_warning(tmp_path):
    path = model(tmp_path, {"dial": table({0: 2}), "a": fmu(TIMER), "b": fmu(TIMER)},
                 ["dial.out -> a.gear", "a.warm -> b.gear"], ["b.warm"], until=1)
    assert signals(path)["b.warm"] == [(0, 0), (0, 298), (1, 598)]
    [warning] = run(path)["warnings"]
    assert warning.startswith('b: "gear" changed at time 0') and "next sample" in warning


def late_signal_to(folder, aggregate, links, **clock):
    """A watch sends an entity at the end of time 0."""
    aggregates = {"dial": table({0: 2}), "room": fmu(TIMER), "next": aggregate, "exit": {"type": "sink"},
                  "hot": {"type": "watch", "params": {"inputs": "x", "when": "x > 1"}}}
    return model(folder, aggregates,
                 ["dial.out -> room.gear", "room.warm -> hot.x", "hot.out -> next.in", *links],
                 until=5, **clock)


def host_that_counts_microsteps(folder):
    """The plain host of 0.1.0, which applies max_microsteps as that release's SDK does."""
    prepare(folder)
    text = (ROOT / "tests/released/0.1.0/delay.py").read_text()
    text = text.replace("delay = kind(message.setup)", "delay, setup = kind(message.setup), message.setup")
    text = text.replace('case "advance":', 'case "advance":\n                '
                        "assert max(message.advance.inputs.microsteps, default=0) "
                        "<= setup.clock.max_microsteps")
    assert "setup.clock.max_microsteps" in text
    (folder / "delay.py").write_text(text)
    return {"command": "./delay.py", "params": {"time": 2}}


def test_a_released_host_takes_a_late_signal(tmp_path):
    path = late_signal_to(tmp_path, host_that_counts_microsteps(tmp_path), ["next.out -> exit.in"])
    assert run(path)["statistics"]["exit.age"]["max"] == 2


@pytest.mark.parametrize("grouping", [[], ["--group", "all"]])
def test_a_loop_that_begins_late_is_stopped_at_max_microsteps(tmp_path, grouping):
    path = late_signal_to(tmp_path, {"type": "delay", "params": {"time": 0}}, ["next.out -> next.in"],
                          max_microsteps=50)
    errors = aggsim("run", path, *grouping, status=1).stderr
    assert 'max_microsteps (50) because "next" keeps firing' in errors


@pytest.mark.parametrize("gain, bias", [(-0.5, 1), (-0.9, 0.3), (-0.7, 1e6), (-0.3, 1e-9)])
def test_a_loop_that_settles_but_for_rounding_starts(tmp_path, fmus, gain, bias):
    aggregates = {"a": fmu(fmus / "gain.fmu", period=1, start={"k": gain, "b": bias}),
                  "b": fmu(fmus / "gain.fmu", period=1)}
    sent = signals(model(tmp_path, aggregates, ["a.y -> b.u", "b.y -> a.u"], until=0))["a.y"]
    assert sent[-1][1] == pytest.approx(bias / (1 - gain), rel=1e-11, abs=0)


def test_a_tiny_change_back_to_an_earlier_value_is_sent(tmp_path, fmus):
    aggregates = {"dial": table({0: 1e-13}), "a": fmu(fmus / "gain.fmu", period=1),
                  "again": {"type": "formula", "params": {"inputs": "x", "value": "x"}},
                  "gap": {"type": "formula", "params": {"inputs": ["x", "y"], "value": "x - y"}}}
    links = ["dial.out -> gap.x", "dial.out -> again.x", "again.out -> gap.y", "gap.out -> a.u"]
    assert signals(model(tmp_path, aggregates, links, ["a.y"], until=0))["a.y"] == [(0, 0), (0, 1e-13),
                                                                                    (0, 0)]


@pytest.mark.parametrize("port", ["drawn", "drawn48"])
def test_each_instance_and_replication_draws_its_own_numbers(tmp_path, port):
    aggregates = {"a": fmu(TIMER), "b": fmu(TIMER), "seen": {"type": "probe"}}
    path = model(tmp_path, aggregates, [f"a.{port} -> seen.in"], [f"b.{port}"], until=5)
    first, second = signals(path), signals(path, "--replication", 2)
    assert first[f"a.{port}"] != first[f"b.{port}"] and first[f"a.{port}"] != second[f"a.{port}"]
    assert len({value for _, value in first[f"a.{port}"]}) == 6
    assert run(path, "--replications", 6) == run(path, "--replications", 6, "--jobs", 3, "--group", "all")


def test_an_fmu_that_seeds_rand_gets_the_sequence_of_the_c_library(tmp_path):
    library = ctypes.CDLL(None)
    library.srand(42)
    expected = [0, *(library.rand() for _ in range(3))]
    path = model(tmp_path, {"a": fmu(TIMER, start={"seed": 42}), "b": fmu(TIMER)}, watch=["a.drawn"], until=3)
    assert [value for _, value in signals(path)["a.drawn"]] == expected


@pytest.mark.parametrize("unit, hours", [("h", 1), ("d", 24), ("shift", 8), ("min", 1 / 60)])
def test_an_fmus_time_is_in_the_unit_of_its_independent_variable(tmp_path, unit, hours):
    file = timer(tmp_path, ('"independent"', f'"independent" unit="{unit}"'))
    sent = shown(tmp_path, fmu(file), "own_time", unit="1 h", until=f"{2 * hours * 3600} s")
    assert sent == [(0, 0), (pytest.approx(hours), 1), (pytest.approx(2 * hours), 2)]
    assert f"suggested period 1 {unit}" in aggsim("describe", file).stdout


def test_version_2_has_its_time_unit_too(tmp_path):
    file = reworded(gadget(2), tmp_path, '"independent"><Real/>', '"independent"><Real unit="h"/>')
    assert shown(tmp_path, fmu(file, start={"u": 3}), "x", until="2 h")[-1] == (7200, 6)


def test_a_unit_of_time_that_is_not_known_gets_a_warning(tmp_path):
    file = timer(tmp_path, ('"independent"', '"independent" unit="furlong"'))
    assert '"furlong"' in aggsim("check", model(tmp_path, {"t": fmu(file)}, until=1)).stderr


@pytest.mark.parametrize("params, start",
                         [({}, 100), ({"start_time": "2 min"}, 120), ({"start_time": -1}, -1)])
def test_an_fmu_starts_at_its_start_time(tmp_path, params, start):
    file = timer(tmp_path, ('stepSize="1"', 'stepSize="1" startTime="100"'))
    assert shown(tmp_path, fmu(file, **params), "own_time", until=1) == [(0, start), (1, start + 1)]


@pytest.mark.parametrize("suggestion, times", [("", [0, 0.75, 1.5]), ('stepSize="1"', [0, 1.5])])
def test_the_default_period_is_a_multiple_of_the_internal_step(tmp_path, suggestion, times):
    file = timer(tmp_path, ('stepSize="1"', suggestion), (VARIABLE_STEP, ' fixedInternalStepSize="0.75"'))
    assert [time for time, _ in shown(tmp_path, fmu(file), "own_time", until=1.5)] == times


@pytest.mark.parametrize("period, warns", [(0.3, False), (0.25, True), (0.01, True)])
def test_a_period_that_misses_the_internal_step_gets_a_warning(tmp_path, period, warns):
    file = timer(tmp_path, (VARIABLE_STEP, VARIABLE_STEP + ' fixedInternalStepSize="0.1"'))
    path = model(tmp_path, {"t": fmu(file, period=period)}, until=3)
    for command in "check", "run":
        assert ("fixedInternalStepSize" in aggsim(command, path).stderr) == warns


@pytest.mark.parametrize("period, step", [(0.1, None), ("1/60 s", None), (0.1, 0.25), (1, 0.3), (0.1, 0.5)])
def test_an_fmu_of_one_step_length_gets_only_that(tmp_path, period, step):
    aggregate = fmu(timer(tmp_path, (VARIABLE_STEP, "")), period=period)
    path = model(tmp_path, {"t": aggregate}, watch=["t.lengths", "t.own_time"], until=300,
                 **({"step": step} if step else {}))
    sent = signals(path)
    assert sent["t.lengths"][-1][1] == 1
    assert sent["t.own_time"][-1] == (300, pytest.approx(300, abs=1e-9))
    assert any("sent late" in one for one in run(path)["warnings"]) == (step in (0.25, 0.3))


@pytest.mark.parametrize("attributes, ticks, last", [
    ('intervalVariability="constant" intervalDecimal="0.4"', [1, 3, 6], 2),
    ('intervalVariability="constant" intervalDecimal="1" shiftDecimal="0.25"', [0, 1, 2], 1.25),
    ('intervalVariability="fixed"', [1, 2, 3], 1.5),
    ('intervalVariability="tunable"', [1, 2, 3], 1.5),
    ('intervalVariability="changing"', [0, 1, 2], 1.5),
    ('intervalVariability="countdown"', [0, 1, 2], 1.5)])
def test_a_time_based_clock_ticks_between_samples(tmp_path, attributes, ticks, last):
    file = with_clock(tmp_path, f'causality="input" {attributes}')
    path = model(tmp_path, {"t": fmu(file, start={"clocked": 1, "interval": 0.75})},
                 watch=["t.ticks", "t.last_event"], until=2)
    sent = signals(path)
    assert [value for _, value in sent["t.ticks"]] == ticks
    assert sent["t.last_event"][-1][1] == pytest.approx(last)


@pytest.mark.parametrize("event", ["alarm", "bump"])
def test_in_event_mode_an_event_is_handled_at_its_own_time(tmp_path, event):
    file = with_clock(tmp_path, 'causality="output" intervalVariability="triggered"')
    assert shown(tmp_path, fmu(file, start={"clocked": 1, event: 1.3}), "last_event", until=2)[-1] == (2, 1.3)


def test_a_discrete_input_is_set_in_event_mode_and_a_triggered_clock_is_named(tmp_path):
    file = with_clock(tmp_path, 'causality="input" intervalVariability="triggered"')
    path = model(tmp_path, {"dial": table({1: 5}), "t": fmu(file, start={"clocked": 1})},
                 ["dial.out -> t.gear"],
                 ["t.warm"], until=2)
    assert signals(path)["t.warm"][-1] == (2, 303)
    assert 'nothing activates "tick"' in aggsim("check", path).stderr


@pytest.mark.parametrize("version", [2, 3])
def test_a_false_pointer_to_the_logger_does_no_harm(tmp_path, version):
    aggregate = fmu(gadget(version),
                    start={"fault": "error", "fault_at": 1}) | {"env": {"GADGET_FALSE_POINTER": 1}}
    errors = aggsim("run", model(tmp_path, {"g": aggregate}, until=3), status=1).stderr
    assert 'with "error": the solver gave up' in errors


@pytest.mark.skipif(not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode != 0,
                    reason="it needs a mount namespace")
def test_a_noexec_temporary_folder_is_named_as_the_cause(tmp_path):
    path = model(tmp_path, {"t": fmu(TIMER)}, until=1)
    done = subprocess.run(["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o noexec none /mnt && exec "$@"',
                           "sh",
                           AGGSIM, "check", path], env=os.environ | {"TMPDIR": "/mnt"}, capture_output=True,
                          text=True)
    assert done.returncode == 2 and "/mnt, which is mounted noexec; set TMPDIR" in done.stderr


@pytest.mark.parametrize("scale", [1e-6, 1e-12, 1e-30])
@pytest.mark.parametrize("period", [10, 0.01])
def test_an_ode_with_tiny_states_is_as_exact_as_any(tmp_path, scale, period):
    swing = {"states": {"x": scale, "v": 0}, "rates": {"x": "v", "v": "-x"}, "period": period}
    rise = {"states": {"x": 0}, "rates": {"x": f"{scale} * cos(now)"}, "period": period}
    for params, exact in (swing, math.cos(10)), (rise, math.sin(10)):
        sent = shown(tmp_path, {"type": "ode", "params": params}, "x", until=10)
        assert sent[-1][1] == pytest.approx(scale * exact, rel=1e-9, abs=0)


def formula(folder, kind, volts, **params):
    aggregates = {"mains": table(volts), "f": {"type": kind, "params": {"inputs": ["volts"], **params}}}
    return model(folder, aggregates, ["mains.out -> f.volts"], ["f.out"], until=2)


def test_a_formula_is_judged_at_time_0_only_once_its_inputs_have_come(tmp_path):
    assert signals(formula(tmp_path, "formula", {0: 2}, value="1 / volts"))["f.out"] == [(0, 0.5)]
    assert len(signals(formula(tmp_path, "watch", {0: 2}, when="volts / volts"))["f.out"]) == 1
    started = formula(tmp_path, "formula", {1: 2}, value="1 / volts", inputs={"volts": 4})
    assert signals(started)["f.out"] == [(0, 0.25), (1, 0.5)]


@pytest.mark.parametrize("volts, time", [({1: 2}, 0), ({0: 2, 1: 0}, 1)])
def test_a_formula_that_stays_infinite_fails(tmp_path, volts, time):
    done = aggsim("run", formula(tmp_path, "formula", volts, value="1 / volts"), "--json", status=1)
    error = json.loads(done.stdout)["error"]
    assert f'formula "f" failed at model time {time} s: "value" (1 / volts) is inf' in error
