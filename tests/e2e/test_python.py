"""Aggregates in Python and in C, as hosts of real runs."""
import json
import os
import shutil
import subprocess
import sys

import pytest
from harness import AGGSIM, BIN, BUILD, CONFIGS, ROOT, aggsim, run, traced, write

EXAMPLES = ROOT / "aggregates/examples"
# The tests' own interpreter has protobuf, which the python3 on PATH may lack.
OURS = os.environ | {"AGGSIM_PYTHON": sys.executable}
PASSER = """
from aggsim import Aggregate, Entity, Input, Output, serve

class Passer(Aggregate):
    out = Output(Entity)

    @Input(Entity, name="in")
    def arrive(self, entity):
        self.out.send(entity)

serve(Passer)
"""


def line(folder, command, params="{}"):
    return write(folder, "line.yaml", f"""
        clock: {{unit: 1 min}}
        aggregates:
          door: {{type: source, params: {{interval: exponential(1), limit: 2000, attributes: {{size: now}}}}}}
          middle:
            command: {command}
            params: {params}
          exit: {{type: sink}}
        links: [door.out -> middle.in, middle.out -> exit.in]
        """)


def python(code, *words, status=0, **options):
    done = subprocess.run([BIN / "aggsim-python", "-c", code, *words], capture_output=True, text=True,
                          env=OURS, timeout=60, **options)
    assert done.returncode == status, done.stderr
    return done


@pytest.mark.parametrize("command", [EXAMPLES / "python/queue_by_events.py", "aggsim-example-c-queue"])
def test_the_queue_gives_the_trace_and_the_statistics_of_the_one_in_cpp(tmp_path, command):
    params = "{service: exponential(0.8)}"
    expected = traced(line(tmp_path, "aggsim-example-queue", params), tmp_path)
    assert expected[1].count(b"\n") == 4000
    assert traced(line(tmp_path, command, params), tmp_path) == expected


def test_the_queue_as_a_process_gives_the_same_trace(tmp_path):
    params = "{service: exponential(0.8)}"
    _, expected = traced(line(tmp_path, "aggsim-example-queue", params), tmp_path)
    statistics, trace = traced(line(tmp_path, EXAMPLES / "python/queue_by_process.py", params), tmp_path)
    assert trace == expected
    assert statistics["middle.served"]["count"] == statistics["middle.server.wait"]["count"] == 2000


def test_grouping_and_replications_do_not_change_results(tmp_path):
    model = write(tmp_path, "two.yaml", f"""
        clock: {{until: 200}}
        aggregates:
          door: {{type: source, params: {{interval: exponential(1)}}}}
          desk:
            command: {EXAMPLES}/python/queue_by_process.py
            count: 2
            params: {{service: exponential(2)}}
        links: ["door.out -> desk[0].in", "desk[0].out -> desk[1].in"]
        """)
    assert traced(model, tmp_path, "--group", "all") == traced(model, tmp_path)
    apart = run(model, "--replications", 3, "--jobs", 3)
    together = run(model, "--replications", 3, "--group", "all")
    assert apart["scenarios"][0]["statistics"] == together["scenarios"][0]["statistics"]


@pytest.mark.parametrize("text", [PASSER, f"#!{sys.executable}" + PASSER,
                                  "\ufeff#!/usr/bin/env python3" + PASSER.replace("\n", "\r\n")])
def test_a_script_runs_as_it_was_saved_and_leaves_nothing_behind(tmp_path, text):
    (tmp_path / "my pump.py").write_bytes(text.encode())
    model = line(tmp_path, '["./my pump.py"]')
    assert run(model)["statistics"]["exit.arrived"]["count"] == 2000
    assert sorted(path.name for path in tmp_path.iterdir()) == ["line.yaml", "my pump.py"]


def test_a_tree_that_has_been_moved_needs_no_environment(tmp_path):
    tree = tmp_path / "moved tree"
    shutil.copytree(BUILD / "lib/aggsim/python", tree / "lib/aggsim/python",
                    ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(BUILD / "lib/libaggsim_c.so", tree / "lib")
    (tree / "bin").mkdir()
    for program in (AGGSIM, BIN / "aggsim-host"):
        shutil.copy(program, tree / "bin")
    write(tmp_path, "helper.py", "import aggsim\nprint(aggsim.__file__)")
    write(tmp_path, "pump.py", "import helper" + PASSER)
    for command in ("./pump.py", "[python3, pump.py]"):
        done = subprocess.run([tree / "bin/aggsim", "run", line(tmp_path, command)], env={"PATH": "/usr/bin"},
                              capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        assert f"[middle] {tree}/lib/aggsim/python/aggsim/__init__.py" in done.stderr
    assert not list(tmp_path.rglob("__pycache__"))


def test_a_python_host_conforms_to_the_protocol():
    aggsim("conform", "--set", "service=exponential(1)", "--", EXAMPLES / "python/queue_by_process.py")


def test_describe_shows_a_scripts_members():
    shown = aggsim("describe", "--", EXAMPLES / "python/queue_by_process.py").stdout
    for words in ("queue: A single server", "time to serve one entity (required)", "server.utilization"):
        assert words in shown


def test_describe_takes_a_script_by_its_bare_name(tmp_path):
    write(tmp_path, "pump.py", PASSER)
    assert "passer" in aggsim("describe", "pump.py", cwd=tmp_path).stdout


def test_an_exception_shows_the_users_frames_with_the_aggregate_and_the_time(tmp_path):
    write(tmp_path, "pump.py", """
        from aggsim import Aggregate, serve

        def flow(head):
            return 1 / head

        class Pump(Aggregate):
            async def on_start(self):
                print("starting")
                await self.hold("90 s")
                flow(0)

        serve(Pump)
        """)
    model = write(tmp_path, "m.yaml", "{clock: {unit: 1 min}, aggregates: {well: {command: ./pump.py}}}")
    errors = aggsim("run", model, status=1).stderr
    for words in ("[well] starting\n", '"well"', "1.5 min", 'pump.py", line 10, in on_start\n',
                  "    return 1 / head\n", "ZeroDivisionError: division by zero"):
        assert words in errors
    assert "lib/aggsim/python" not in errors


def test_mistakes_in_parameters_come_in_one_pass_at_their_lines(tmp_path):
    write(tmp_path, "pump.py", """
        from aggsim import Aggregate, Param, serve

        class Pump(Aggregate):
            gain = Param(float, "how hard it pumps")
            size = Param(int, "how many it has")

            def on_setup(self):
                if self.gain < 0:
                    self.refuse("gain", "cannot be negative")
                self.total = self.size

        serve(Pump)
        """)
    model = write(tmp_path, "m.yaml", """
        aggregates:
          well:
            command: ./pump.py
            params:
              gain: -1
              sise: 2
        """)
    errors = aggsim("check", model, status=2).stderr
    assert "m.yaml:5:" in errors and '"gain" cannot be negative' in errors
    assert "m.yaml:6:" in errors and 'did you mean "size"' in errors
    assert "Traceback" not in errors


@pytest.mark.parametrize("text, words", [
    ("import google.protobuf", ["has no module google.protobuf", "-m pip install protobuf", sys.executable]),
    ("import reading_pb2", ["protoc --python_out=. reading.proto"]),
    ("def (", ["SyntaxError", f"at {sys.executable}"]),
    ("import sys; sys.hexversion = 0x030800f0; import aggsim", ["needs Python 3.9", f"at {sys.executable}"]),
])
def test_what_the_interpreter_lacks_is_named_with_the_remedy(tmp_path, text, words):
    # With -S it sees no installed package.
    write(tmp_path, "pump.py", f"#!{sys.executable} -S\n{text}\n")
    errors = aggsim("run", line(tmp_path, "./pump.py"), status=1).stderr
    assert all(one in errors for one in words), errors
    assert "runpy" not in errors


def test_a_script_that_does_not_call_serve_is_told_to(tmp_path):
    write(tmp_path, "pump.py", PASSER.replace("serve(Passer)", ""))
    assert "add the last line: serve(Passer)" in aggsim("run", line(tmp_path, "./pump.py"), status=1).stderr


def test_a_crash_within_a_window_is_not_given_an_exact_time(tmp_path):
    write(tmp_path, "pump.py", "import os" + PASSER.replace("self.out.send(entity)", "os._exit(3)"))
    errors = aggsim("run", line(tmp_path, "./pump.py"), status=1).stderr
    assert "exited with status 3, at model time " in errors and " min or later" in errors


def test_only_users_own_messages_need_protobuf(tmp_path):
    write(tmp_path, "pump.py", f"#!{sys.executable} -S" + PASSER)
    assert run(line(tmp_path, "./pump.py"))["statistics"]["exit.arrived"]["count"] == 2000


def test_a_users_message_passes_between_cpp_and_python_and_units_are_converted(tmp_path):
    shutil.copy(EXAMPLES / "weather/reading.proto", tmp_path)
    subprocess.run(["protoc", "--python_out=.", "reading.proto"], cwd=tmp_path, check=True)
    write(tmp_path, "relay.py", """
        from aggsim import Aggregate, Input, Output, Real, serve
        from reading_pb2 import Reading

        class Relay(Aggregate):
            air = Output(Real, unit="K")
            out = Output(Reading)

            def on_start(self):
                self.air.send(263.15)

            @Input(Reading, name="in")
            def rename(self, reading):
                reading.place = reading.place.upper()
                self.out.send(reading)

        serve(Relay)
        """)
    model = write(tmp_path, "m.yaml", """
        clock: {until: 3}
        aggregates:
          roof:
            command: aggsim-example-weather
            type: thermometer
            params: {place: roof, period: 1, error: 0}
          relay: {command: ./relay.py}
          log: {command: aggsim-example-weather, type: logbook}
        links: [relay.air -> roof.air, roof.out -> relay.in, relay.out -> log.in]
        """)
    statistics, trace = traced(model, tmp_path, env=OURS)
    assert statistics["log.celsius[ROOF]"]["mean"] == pytest.approx(-10)
    assert json.loads(trace.splitlines()[-1])["value"]["place"] == "ROOF"


def test_whole_numbers_truths_and_texts_are_the_standard_messages(tmp_path):
    write(tmp_path, "plain.py", """
        from aggsim import Aggregate, Held, Output, serve
        from aggsim.v1.types_pb2 import Boolean, Integer, Text

        class Plain(Aggregate):
            whole, truth, text = Output(int), Output(bool), Output(str)

            def on_start(self):
                self.whole.send(-300)
                self.truth.send(True)
                self.text.send("é" * 100)

        class Reader(Aggregate):
            whole, truth, text = Held(Integer), Held(Boolean), Held(Text)

            def on_end(self):
                print(self.whole.value, self.truth.value, self.text.value == "é" * 100)

        serve(Plain, Reader)
        """)
    model = write(tmp_path, "m.yaml", """
        aggregates: {a: {command: ./plain.py, type: plain}, b: {command: ./plain.py, type: reader}}
        links: [a.whole -> b.whole, a.truth -> b.truth, a.text -> b.text]
        """)
    assert "[b] -300 True True" in aggsim("run", model, env=OURS).stderr


def test_run_gives_what_the_command_prints():
    model = CONFIGS / "barbershop.yaml"
    code = """if True:
        import aggsim, json, sys
        print(json.dumps([aggsim.run(sys.argv[1], set={"barbers": 2}, seed=7, until=aggsim.Duration(hours=2)),
                          aggsim.run(sys.argv[1], sweep={"barbers": [1, 2]}, replications=2)]))"""
    once, swept = json.loads(python(code, model).stdout)
    assert once["statistics"] == run(model, "--set", "barbers=2", "--seed", 7, "--until", "2 h")["statistics"]
    assert [scenario["replications"] for scenario in swept["scenarios"]] == [2, 2]


def test_run_tells_a_wrong_model_from_a_failed_run(tmp_path):
    wrong = python("import aggsim, sys; aggsim.run(sys.argv[1], set={'barber': 2})",
                   CONFIGS / "barbershop.yaml", status=1).stderr
    assert "ModelError" in wrong and 'did you mean "barbers"' in wrong
    write(tmp_path, "pump.py", PASSER.replace("self.out.send(entity)", "entity['colour']"))
    model = line(tmp_path, "./pump.py")
    failed = python("import aggsim, sys; aggsim.run(sys.argv[1])", model, status=1).stderr
    assert "RunError" in failed and "no attribute 'colour'; it has size" in failed


def test_the_library_exports_only_the_c_interface():
    listed = subprocess.check_output(["nm", "-D", "--defined-only", BUILD / "lib/libaggsim_c.so"], text=True)
    header = (ROOT / "aggregates/c/include/aggsim/aggsim.h").read_text()
    names = [entry.split()[-1] for entry in listed.splitlines()]
    assert "aggsim_serve" in names
    assert [name for name in names if f" {name}(" not in header] == []


def test_run_takes_maps_and_lists(tmp_path):
    write(tmp_path, "m.yaml", """
        parameters: {marks: {a: 1}, times: [0]}
        aggregates:
          door: {type: source, params: {times: $times, attributes: $marks}}
          seen: {type: tally, params: {value: a}}
        links: [door.out -> seen.in]
        """)
    script = write(tmp_path, "ask.py", """
        import datetime, aggsim
        given = {"marks": {"a": "max(2, 3)", "b": "'x, y: z'"}, "times": (1, datetime.timedelta(minutes=1))}
        one = aggsim.run("m.yaml", set=given)
        many = aggsim.run("m.yaml", sweep={"marks": [{"a": 1}, {"a": 5, "b": 2}]},
                          precision=["seen.value=5%", "door.created=1"], max_replications=3)
        other = aggsim.run("m.yaml", precision={"seen.value": "5%"})
        print(one["statistics"]["seen.value"]["mean"], one["time"]["model"], other["ended"],
              [each["statistics"]["seen.value"]["mean"]["estimate"] for each in many["scenarios"]])
        """)
    printed = subprocess.check_output([BIN / "aggsim-python", script], cwd=tmp_path, text=True)
    assert printed == "3 60 complete [1, 5]\n"
