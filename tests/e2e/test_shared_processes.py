"""Hosts of a user's own share their process with the standard types, and Python scripts with one another."""
import json
import os
import shutil
import sys

import pytest
from harness import BUILD, CONFIGS, ROOT, aggsim, run, traced, write

EXAMPLES = ROOT / "aggregates/examples"
QUEUE = EXAMPLES / "python/queue_by_process.py"
OWN_STATION = BUILD / "tests/own-station"
SERVICE = "params: {service: exponential(0.5)}"
STATION = f"type: station, {SERVICE}"
PLAIN = f"command: {ROOT}/tests/released/0.1.0/delay.py, params: {{time: 1}}"
STAMP = """
    {top}
    from aggsim import Aggregate, Entity, Input, Output, serve

    class Stamp(Aggregate):
        out = Output(Entity)

        @Input(Entity, name="in")
        def arrive(self, entity):
            {work}
            entity[self.name] = {value}
            self.out.send(entity)

    {end}
    """


@pytest.fixture(autouse=True)
def interpreter(monkeypatch):
    monkeypatch.setenv("AGGSIM_PYTHON", sys.executable)


def stamp(folder, name, value="1", top="", work="pass", end="serve(Stamp)"):
    """Writes a script that marks each entity with a value, and gives the key that runs it."""
    return f"command: {write(folder, name, STAMP.format(**locals()))}"


def model(folder, *middle, rework=False):
    """A line through aggregates a, b, … with those keys. With `rework`, a router sends some back to a."""
    keys = {"door": "type: source, params: {interval: exponential(1), limit: 200}"}
    keys.update(zip("abcde", middle))
    if rework:
        keys["check"] = "type: router, params: {routes: {back: 0.3, out: 0.7}}"
    keys["exit"] = "type: sink"
    links = [f"{one}.out -> {other}.in" for one, other in zip(keys, list(keys)[1:])]
    return write(folder, "model.yaml", "\n".join([
        f"links: {json.dumps(links + ['check.back -> a.in'] * rework)}", "aggregates:",
        *(f"  {name}: {{{text}}}" for name, text in keys.items())]))


def processes(path, folder, *words):
    """How many the run takes. Its statistics and trace must be those of a run without --group."""
    expected = traced(path, folder)
    results = run(path, "--trace", folder / "grouped.jsonl", *words)
    assert (results["statistics"], (folder / "grouped.jsonl").read_bytes()) == expected
    assert expected[1]
    return results["work"]["processes"]


@pytest.mark.parametrize("command",
                         [QUEUE, f"[{sys.executable}, {QUEUE}]", OWN_STATION, "aggsim-example-c-queue"])
def test_a_loop_through_a_host_that_serves_the_standard_types_is_one_process(tmp_path, command):
    own = f"command: {command}, {SERVICE}"
    path = model(tmp_path, own, STATION, rework=True)
    assert processes(path, tmp_path, "--group", "all") == 1
    assert processes(path, tmp_path, "--group", "auto") == 3
    apart = traced(path, tmp_path)
    path = model(tmp_path, f"{own}, group: g", f"{STATION}, group: g", rework=True)
    assert traced(path, tmp_path) == apart
    assert processes(path, tmp_path) == 4


@pytest.mark.parametrize("keys", [f"command: aggsim-example-queue, {SERVICE}", PLAIN,
                                  f"command: {QUEUE}, {SERVICE}, env: {{OWN: 1}}"])
def test_a_chain_through_a_host_that_cannot_share_stays_a_chain(tmp_path, keys):
    path = model(tmp_path, STATION, keys, STATION)
    assert processes(path, tmp_path, "--group", "all") == 3
    assert processes(model(tmp_path, STATION, keys, rework=True), tmp_path, "--group", "all") == 2


@pytest.mark.parametrize("keys", [f"command: aggsim-example-queue, {SERVICE}", PLAIN])
def test_a_written_group_with_a_host_that_lacks_the_standard_types_is_a_mistake(tmp_path, keys):
    path = model(tmp_path, f"{STATION}, group: g", f"{keys}, group: g")
    line, = aggsim("check", path, status=2).stderr.splitlines()[:1]
    assert 'model.yaml:5: group "g" is one process' in line and "serve_with_standard_types" in line


def test_an_fmu_shares_a_process_with_its_controller_in_python(tmp_path):
    assert processes(CONFIGS / "hybrid.yaml", tmp_path, "--group", "all") == 1


def test_a_solver_runs_inside_a_python_host(tmp_path):
    path = write(tmp_path, "car.yaml", (CONFIGS / "quarter_car.yaml").read_text().replace(
        "\naggregates:\n", f"\naggregates:\n  idle: {{command: {QUEUE}, {SERVICE}}}\n"))
    assert processes(path, tmp_path, "--group", "all") == 1


@pytest.mark.parametrize("command", [QUEUE, OWN_STATION, "aggsim-example-c-queue"])
def test_describe_shows_only_the_authors_types(command):
    text = aggsim("describe", "--", command).stdout
    assert "time to serve one entity" in text and "router" not in text


def test_a_mistaken_type_is_sought_among_its_own_kind(tmp_path):
    path = model(tmp_path, f"type: router, command: {QUEUE}", "type: queue")
    errors = aggsim("check", path, "--group", "all", status=2).stderr
    assert 'its command has no type "router"' in errors and 'there is no standard type "queue"' in errors


@pytest.mark.parametrize("when", ["top", "work"])
def test_scripts_keep_their_own_types_modules_arguments_and_generators(tmp_path, when):
    """Each imports and reads as it loads, or else while the model runs."""
    code = {when: "import sys, random, helper; from parts import count; mark = int(sys.argv[1])"}
    value = "helper.SIZE + mark + next(count.numbers) + random.random()"
    for size, folder in enumerate(["left", "right"]):
        write(tmp_path, f"{folder}/helper.py", f"import random\nrandom.seed({size})\nSIZE = {1000 * size}")
        write(tmp_path, f"{folder}/parts/count.py", "import itertools\nnumbers = itertools.count()")
        stamp(tmp_path, f"{folder}/stamp.py", value, **code)
    path = model(tmp_path, "command: [left/stamp.py, 10]", "command: [right/stamp.py, 20]", STATION,
                 "command: [left/stamp.py, 30]", rework=True)
    assert processes(path, tmp_path, "--group", "all") == 1


def test_scripts_share_a_written_group_and_finish_what_surrounds_serve(tmp_path):
    def logging(name):
        return stamp(tmp_path, f"{name}.py", work="print('seen', file=log)",
                     end=f"with open('{name}.log', 'w') as log: serve(Stamp)") + ", group: g"

    assert processes(model(tmp_path, logging("one"), logging("two")), tmp_path) == 3
    assert (tmp_path / "one.log").read_text() == (tmp_path / "two.log").read_text() == "seen\n" * 200


def test_scripts_share_only_under_one_interpreter_however_it_is_written(tmp_path, monkeypatch):
    other = tmp_path / "python3"
    other.symlink_to(sys.executable)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable))
    first_lines = ["", f"#!{os.path.realpath(sys.executable)}", "#!/usr/bin/env python3", f"#!{other}"]
    scripts = [stamp(tmp_path, f"{number}.py", "len(os.path.dirname(sys.executable))",
                     top=f"{first}\n    import os, sys") for number, first in enumerate(first_lines)]
    assert processes(model(tmp_path, *scripts), tmp_path, "--group", "all") == 2


@pytest.mark.parametrize("top", ["os.chdir('/')", "os.environ['AGGSIM_PYTHON'] = 'none'"])
def test_a_script_that_changes_its_surroundings_shares_with_no_other(tmp_path, top):
    value = "len(os.getcwd() + os.environ.get('AGGSIM_PYTHON'))"
    path = model(tmp_path, stamp(tmp_path, "a.py", value, f"import os; {top}"),
                 stamp(tmp_path, "b.py", value, "import os"), stamp(tmp_path, "c.py"))
    assert processes(path, tmp_path, "--group", "all") == 2


def test_a_script_whose_module_has_the_name_of_one_that_another_uses_shares_with_no_other(tmp_path):
    write(tmp_path, "own/colorsys.py", "ONE_THIRD = 7")
    scripts = [stamp(tmp_path, name, "colorsys.ONE_THIRD", "import colorsys")
               for name in ("a.py", "own/b.py")]
    assert processes(model(tmp_path, *scripts), tmp_path, "--group", "all") == 2


def test_a_script_in_plain_protocol_leaves_the_others_to_share(tmp_path):
    plain = shutil.copy(ROOT / "tests/released/0.1.0/delay.py", tmp_path)
    path = model(tmp_path, stamp(tmp_path, "a.py", top="#!/usr/bin/python3"),
                 stamp(tmp_path, "b.py", top="#!/usr/bin/python3"), f"command: {plain}, params: {{time: 1}}")
    assert processes(path, tmp_path, "--group", "all") == 3


@pytest.mark.parametrize("fault", [{"top": "1 / 0"}, {"work": "1 / 0"}])
@pytest.mark.parametrize("group", ["", ", group: g"])
def test_an_exception_names_its_script_and_its_aggregate(tmp_path, fault, group):
    path = model(tmp_path, stamp(tmp_path, "good/stamp.py") + group,
                 stamp(tmp_path, "bad/stamp.py", **fault) + group)
    errors = aggsim("run", path, "--group", "all", status=1).stderr
    assert '"b"' in errors and "bad/stamp.py" in errors and "ZeroDivisionError" in errors
    assert '"a"' not in errors and "good/stamp.py" not in errors


def test_later_replications_start_no_further_process(tmp_path):
    def starts(replications):
        log = write(tmp_path, "starts", "")
        results = run(path, "--group", "all", "--replications", replications, "--jobs", 1)
        assert results["scenarios"] == run(path, "--replications", replications, "--jobs", 1,
                                           env=os.environ | {"LOG": "/dev/null"})["scenarios"]
        return log.read_text().split()

    wrapper = write(tmp_path, "own", f'#!/bin/sh\necho own >> "${{LOG:-starts}}"\nexec {OWN_STATION}\n', True)
    top = "import os; print('script', file=open(os.getenv('LOG', 'starts'), 'a'), flush=True)"
    path = model(tmp_path, stamp(tmp_path, "a.py", top=top), stamp(tmp_path, "b.py"),
                 f"command: {wrapper}, {SERVICE}")
    assert sorted(starts(2)) == sorted(starts(6))
