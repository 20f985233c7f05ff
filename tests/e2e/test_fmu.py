"""The type fmu at work. The gadget refuses calls that the standard forbids, so each run tests their order."""
import json
import math
import os

import pytest
from gadgets import fmu, gadget, mistakes, model, reworded, signals, table
from harness import aggsim, run, write


@pytest.fixture(params=[2, 3], ids=["fmi2", "fmi3"])
def file(request):
    return gadget(request.param)


def test_a_step_uses_the_inputs_held_at_its_start(file, tmp_path):
    path = model(tmp_path, {"g": fmu(file), "t": table({0: 1, 1: 2, 1.5: 10, 1.75: 4})}, ["t.out -> g.u"],
                 watch=["g.x"], until=3)
    assert signals(path)["g.x"] == [(0, 0), (1, 1), (2, 3), (3, 7)]


def test_an_input_without_a_signal_keeps_its_start_value(file, tmp_path):
    path = model(tmp_path, {"a": fmu(file), "b": fmu(file, start={"u": 3, "x": "2 * 5"})},
                 watch=["a.x", "b.x"], until=1)
    assert signals(path) == {"a.x": [(0, 0), (1, 0.5)], "b.x": [(0, 10), (1, 13)]}


def test_start_values_pass_along_a_chain_and_only_changes_are_sent_again(file, tmp_path):
    chain = {name: fmu(file, start={"gain": 2}) for name in "abc"}
    path = model(tmp_path, chain, ["a.y -> b.u", "b.y -> c.u"], watch=["c.y", "c.x"], until=1)
    sent = signals(path)
    assert sent["c.y"] == [(0, 1), (0, 2), (0, 4), (1, 4)]
    assert sent["c.x"] == [(0, 0), (1, 2)]


def test_a_loop_settles_at_the_start_and_is_not_iterated_later(file, tmp_path):
    path = model(tmp_path, {"g": fmu(file, start={"gain": 0.5, "bias": 1})}, ["g.y -> g.u"], until=2)
    assert signals(path)["g.y"][-3:] == [(0, 2), (1, 2), (2, 2)]


@pytest.mark.parametrize("words", [[], ["--group", "all"]])
def test_a_loop_that_never_settles_names_its_members(file, tmp_path, words):
    path = model(tmp_path, {"a": fmu(file, start={"bias": 1}), "b": fmu(file)}, ["a.y -> b.u", "b.y -> a.u"],
                 until=1, max_microsteps=50)
    errors = aggsim("run", path, *words, status=1).stderr
    assert "max_microsteps" in errors and '"a"' in errors and '"b"' in errors


def test_it_is_told_the_stop_time_in_seconds_and_its_last_step_is_short(file, tmp_path):
    path = model(tmp_path, {"g": fmu(file, period=1, ports={"step": "last.step[1]"})},
                 watch=["g.step", "g.stop_time"], unit="1 min", until=2.5)
    sent = signals(path)
    assert sent["g.step"] == [(0, 0), (1, 60), (2, 60), (2.5, 30)]
    assert sent["g.stop_time"][0] == (0, 150)


def test_steps_that_are_not_exact_in_binary_neither_drift_nor_pass_the_stop_time(file, tmp_path):
    sent = signals(model(tmp_path, {"g": fmu(file, period="1/60")}, watch=["g.x"], until=7))["g.x"]
    assert len(sent) == 421 and sent[-1] == (7, pytest.approx(3.5))


def test_an_fmu_with_one_length_of_step_is_spared_the_short_one(file, tmp_path):
    rigid = reworded(file, tmp_path, 'StepSize="true"', 'StepSize="false"')
    path = model(tmp_path, {"g": fmu(rigid)}, watch=["g.x"], until=1.5)
    assert signals(path)["g.x"] == [(0, 0), (1, 0.5)]
    done = aggsim("run", path)
    assert "steps of one length only" in done.stdout + done.stderr


def test_under_a_longer_fixed_step_it_steps_once_a_step(file, tmp_path):
    path = model(tmp_path, {"g": fmu(file, period=0.25)}, watch=["g.x"], until=4, step=2)
    assert signals(path)["g.x"] == [(0, 0), (2, 1), (4, 2)]


def test_its_request_to_terminate_stops_the_run_at_the_end_of_that_step(file, tmp_path):
    path = model(tmp_path, {"g": fmu(file, start={"stop_at": "2500 ms"}), "other": fmu(file, period=0.5)},
                 watch=["g.x", "other.x"])
    sent = signals(path)
    assert sent["g.terminated"] == [(3, 1)] and "other.terminated" not in sent
    assert sent["g.x"][-1] == (3, 1.25) and sent["other.x"][-1] == (3, 1.5)
    results = run(path)
    assert (results["ended"], results["time"]["model"]) == ("stop", 3)
    assert "asked to stop at 2.5 s" in json.dumps(results)


@pytest.mark.parametrize("end", [0, 1.5])
def test_a_stop_link_may_end_the_run_between_its_steps(file, tmp_path, end):
    path = model(tmp_path, {"g": fmu(file), "t": table({end: 1})}, ["t.out -> run.stop"],
                 watch=["g.x"], until=9)
    assert signals(path)["g.x"][-1][0] == math.floor(end)
    assert "[g] terminated" in aggsim("run", path).stderr


def test_it_runs_ahead_of_what_it_feeds(file, tmp_path):
    path = model(tmp_path, {"g": fmu(file), "p": {"type": "probe"}}, ["g.x -> p.in"], until=20_000)
    results = run(path)
    assert results["statistics"]["p.value"]["last"] == 10_000
    assert results["work"]["round_trips"] < 2000


def test_integers_booleans_and_texts_pass_between_versions(tmp_path):
    path = model(tmp_path, {"a": fmu(gadget(2), start={"n": 2, "word": "Zoë"}), "b": fmu(gadget(3))},
                 ["a.total -> b.n", "a.off -> b.on", "a.greeting -> b.word"],
                 watch=["b.total", "b.off", "b.greeting"], until=3)
    sent = signals(path)
    assert sent["b.total"][-1] == (3, "6")
    assert sent["b.off"][:2] == [(0, True), (0, False)]
    assert sent["b.greeting"][-1] == (3, "hello hello Zoë")


def test_an_aggregate_in_python_exchanges_whole_numbers_with_it(file, tmp_path):
    write(tmp_path, "negate.py", """
        from aggsim import Aggregate, Input, Output, serve

        class Negate(Aggregate):
            out = Output(int)

            @Input(int)
            def total(self, number):
                self.out.send(-3 - number)

        serve(Negate)
        """, executable=True)
    path = model(tmp_path, {"g": fmu(file), "py": {"command": "./negate.py"}},
                 ["g.total -> py.total", "py.out -> g.n"], until=2)
    assert signals(path)["g.total"] == [(0, "0"), (1, "-3"), (2, "-3")]


def test_as_real_lets_integers_and_booleans_meet_the_standard_types(file, tmp_path):
    parts = {"g": fmu(file), "t": table({0: 0, 1: 3}), "p": {"type": "probe"}, "q": {"type": "probe"}}
    links = ["t.out -> g.n", "t.out -> g.on", "g.total -> p.in", "g.off -> q.in"]
    assert "give the FMU as_real: [total]" in mistakes(model(tmp_path, parts, links[2:], until=3))
    parts["g"] = fmu(file, as_real=["n", "on", "total", "off"])
    sent = signals(model(tmp_path, parts, links, until=3))
    assert sent["g.total"][-1] == (3, 6) and sent["g.off"] == [(0, 1), (1, 1), (2, 0), (3, 0)]
    parts["t"] = table({1: 2.5})
    assert "2.5 is no whole number" in aggsim("run", model(tmp_path, parts, links, until=3), status=1).stderr


def test_ports_reaches_local_variables_and_tunable_parameters(file, tmp_path):
    path = model(tmp_path, {"g": fmu(file, ports={"speed": "der(x)", "k": "gain"}), "t": table({1: 4})},
                 ["t.out -> g.k"], watch=["g.speed", "g.y"], until=2)
    sent = signals(path)
    assert sent["g.speed"][-1] == (2, 0.5) and sent["g.y"] == [(0, 0.5), (1, 0.5), (2, 2)]


def test_arrays_pass_whole_and_take_their_size_from_a_structural_parameter(tmp_path):
    first = fmu(gadget(3), start={"vector": [1, 5], "size": 2, "small": [[1, 2], [3, -4]], "flags": True})
    parts = {"a": first, "b": fmu(gadget(3), start={"size": 2})}
    path = model(tmp_path, parts, ["a.doubled -> b.vector"],
                 watch=["b.doubled", "a.small", "a.flags"], until=0)
    sent = signals(path)
    assert sent["b.doubled"][-1] == (0, [4, 20])
    assert sent["a.small"] == [(0, ["1", "2", "3", "-4"])] and sent["a.flags"] == [(0, [True, True])]
    parts["b"] = fmu(gadget(3))
    errors = aggsim("run", model(tmp_path, parts, ["a.doubled -> b.vector"], until=0), status=1).stderr
    assert 'it has 2 values, and "vector" is real[3]' in errors


def test_an_element_of_an_array_or_an_alias_can_be_a_port(tmp_path):
    ports = {"second": "vector[2]", "corner": "small[2, 1]", "alias": "why"}
    parts = {"g": fmu(gadget(3), ports=ports, start={"small": [1, 2, 3, 4]}), "t": table({0: 9})}
    path = model(tmp_path, parts, ["t.out -> g.second"], watch=["g.doubled", "g.corner", "g.alias"], until=1)
    sent = signals(path)
    assert [sent[port][-1][1] for port in ("g.doubled", "g.corner", "g.alias")] == [[2, 18, 6], "3", 0.5]


def test_its_log_goes_to_standard_error_under_its_name(file, tmp_path):
    noisy = fmu(file, debug=True, start={"fault": "warning", "fault_at": 0})
    path = model(tmp_path, {"noisy": noisy, "calm": fmu(file)}, until=1)
    alone = aggsim("run", path).stderr
    assert "[noisy] debugging\n" in alone and "[calm] debugging" not in alone
    assert "[noisy] warning: it is getting\n[noisy] warning: warm\n" in alone
    assert "] noisy: warning: warm\n" in aggsim("run", path, "--group", "all").stderr


def test_resources_are_found_under_a_path_with_odd_characters(file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("r") / "é 1%"
    folder.mkdir()
    path = model(folder, {"g": fmu(file)}, watch=["g.greeting"], until=0)
    assert signals(path, env=os.environ | {"TMPDIR": str(folder)})["g.greeting"] == [(0, "hello world")]


@pytest.mark.parametrize("flag", ["", 'canBeInstantiatedOnlyOncePerProcess="true" '])
def test_each_replication_starts_afresh(file, tmp_path, flag):
    changed = reworded(file, tmp_path, "<CoSimulation ", "<CoSimulation " + flag)
    path = model(tmp_path, {"g": fmu(changed), "p": {"type": "probe"}}, ["g.x -> p.in"], until=4)
    last = run(path, "--replications", 3, "--jobs", 1)["scenarios"][0]["statistics"]["p.value"]["last"]
    assert last == {"n": 3, "estimate": 2, "low": 2, "high": 2}


def test_check_finds_every_bad_entry_with_its_line(tmp_path):
    path = write(tmp_path, "model.yaml", f"""
        aggregates:
          g:
            type: fmu
            params:
              file: {gadget(3)}
              start:
                gian: 2
                y: 1
                bias: 11
                n: 1.5
                on: maybe
                fault: crush
                small: [[1, 2, 3, 4]]
                vector: [1, 2]
                u: [1]
                blob: 1
              ports:
                speed: der(z)
                der(x): speed
                far: doubled[4]
                once: u
                twice: u
              as_real: [word]
        """)
    lines = mistakes(path).splitlines()
    for line, words in {7: 'did you mean "gain"?', 8: "the FMU computes or fixes it", 9: "at most 10",
                        10: "no whole number", 11: "true or false", 12: 'did you mean "crash"?',
                        13: "a list for each row", 14: "a list of 3", 15: "not a list", 16: "is binary",
                        18: 'did you mean "der(x)"?', 19: "write port: variable", 20: "indices count from 1",
                        22: '"once" already sets', 23: "is a text"}.items():
        assert any(f"model.yaml:{line}: " in one and words in one for one in lines), (line, lines)


def test_period_is_needed_only_if_the_fmu_suggests_none(file, tmp_path):
    silent = reworded(file, tmp_path, 'stepSize="1"', "")
    assert '"period" is missing' in mistakes(model(tmp_path, {"g": fmu(silent)}, until=1))


def test_describe_lists_the_variables(file):
    rows = [" ".join(line.split()) for line in aggsim("describe", file).stdout.splitlines()]
    assert rows.index("Parameters") < rows.index("gain real start 1 (tunable)") < rows.index("Inputs")
    assert rows.index("Inputs") < rows.index("word text start world") < rows.index("Outputs")
    assert "x real in m start 0 integral of u" in rows and "last.step[1] real (name it in ports)" in rows
