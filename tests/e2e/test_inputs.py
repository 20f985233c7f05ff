"""What a model reads is never overwritten, and never changes in silence."""
import json
import os
import subprocess

import pytest
from harness import AGGSIM, BUILD, aggsim, run, write

# Each run appends to `log`, if there is one. The run that finds `at` lines there gives `victim` new contents.
MEDDLER = """
    from pathlib import Path
    from aggsim import Aggregate, Param, serve
    import helper

    class Meddler(Aggregate):
        log = Param(str, "a file that it writes")
        data = Param(str, "a file that it reads")

        def on_start(self):
            with open(self.log, "a") as log:
                log.write("run\\n")
            plan = Path("plan").read_text().split("|") if Path("plan").exists() else ["0"]
            if Path(self.log).read_text().count("run") == int(plan[0]):
                for text in plan[2:]:
                    Path(plan[1]).write_text(text)

    serve(Meddler)
    """
TABLE = "time,need\n0,2\n"


@pytest.fixture
def project(tmp_path):
    write(tmp_path, "orders.csv", TABLE)
    write(tmp_path, "data.txt", "1\n")
    write(tmp_path, "log.txt", "")
    write(tmp_path, "meddler.py", MEDDLER)
    write(tmp_path, "helper.py", "answer = 42\n")
    write(tmp_path, "end.yaml", "aggregates: {exit: {type: sink}}\nlinks: [self.in -> exit.in]\n")
    return write(tmp_path, "model.yaml", """
        parameters: {table: orders.csv}
        aggregates:
          door: {type: source, params: {file: $table}}
          desk: {type: delay, params: {time: need}}
          end: {model: end.yaml}
          meddler: {command: ./meddler.py, params: {log: log.txt, data: data.txt}}
        links: [door.out -> desk.in, desk.out -> end.in]
        """)


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("name", ["orders.csv", "meddler.py", "data.txt", "end.yaml", "model.yaml"])
def test_the_trace_cannot_replace_an_input(project, tmp_path, name, link):
    before, trace = (tmp_path / name).read_bytes(), tmp_path / "x/../" / name
    (tmp_path / "x").mkdir()
    if link:
        link(tmp_path / name, trace := tmp_path / "trace.jsonl")
    assert "would overwrite" in aggsim("run", project, "--trace", trace, status=2).stderr
    assert (tmp_path / name).read_bytes() == before


def test_the_trace_cannot_replace_an_imported_module_or_an_example(project, tmp_path):
    aggsim("run", project, "--trace", tmp_path / "helper.py", status=2)
    oven = write(tmp_path, "oven.yaml", "aggregates: {o: {type: fmu, params: {file: 'example:oven'}}}")
    aggsim("run", oven, "--until", 1, "--trace", BUILD / "lib/aggsim/oven.fmu", status=2)


def test_a_word_in_a_standard_type_is_not_taken_for_a_file(tmp_path):
    model = write(tmp_path, "m.yaml", "aggregates: {r: {type: router, params: {routes: [left, right]}}}")
    aggsim("run", model, "--trace", write(tmp_path, "left", "an earlier trace"))


@pytest.mark.parametrize("words", [[], ["--replications", 2], ["--overwrite"]])
@pytest.mark.parametrize("name", ["series.csv", ".series.csv.part"])
def test_out_cannot_replace_an_input(project, tmp_path, name, words):
    aggsim("run", project, "--out", tmp_path / "out")
    table = write(tmp_path, f"out/{name}", TABLE)
    done = aggsim("run", project, "--set", f"table={table}", "--out", table.parent, *words, status=2)
    assert "which the model reads" in done.stderr and table.read_text() == TABLE


def test_the_trace_cannot_reach_a_file_of_out_through_a_link(project, tmp_path):
    (tmp_path / "trace").symlink_to("out/results.json")
    aggsim("run", project, "--out", tmp_path / "out", "--trace", tmp_path / "trace", status=2)


@pytest.mark.parametrize("words", [[], ["--replications", "2"]])
def test_standard_output_cannot_be_appended_to_an_input(project, tmp_path, words):
    with open(tmp_path / "orders.csv", "a") as table:
        assert subprocess.run([AGGSIM, "run", project, *words], stdout=table).returncode == 2
    assert (tmp_path / "orders.csv").read_text() == TABLE


def age(results):
    return results["scenarios"][0]["statistics"]["end.exit.age"]["mean"]


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("victim, text", [("orders.csv", "time,need\n0,6\n"), ("data.txt", "2\n")])
def test_a_changed_input_stops_an_experiment_and_is_in_no_result(project, tmp_path, victim, text, jobs):
    before, words = (tmp_path / victim).read_text(), ["--replications", 20, "--out", tmp_path / "out"]
    write(tmp_path, "plan", f"8|{victim}|{text}")
    done = aggsim("run", project, "--json", *words, "--jobs", jobs, status=1)
    assert f'{victim}" was changed' in done.stderr and victim in json.loads(done.stdout)["error"]
    assert age(json.loads(done.stdout))["estimate"] == 2 and age(json.loads(done.stdout))["n"] <= 10
    write(tmp_path, victim, before)
    assert age(run(project, *words)) == {"n": 20, "estimate": 2, "low": 2, "high": 2}


def test_a_run_during_which_an_input_was_changed_and_put_back_is_made_again(project, tmp_path):
    write(tmp_path, "plan", f"3|orders.csv|time,need\n0,6\n|{TABLE}")
    assert age(run(project, "--replications", 5)) == {"n": 5, "estimate": 2, "low": 2, "high": 2}
    assert (tmp_path / "log.txt").read_text().count("run") == 6


def test_a_single_run_on_a_changed_input_fails_and_is_not_saved(project, tmp_path):
    write(tmp_path, "plan", "1|orders.csv|time,need\n0,6\n")
    assert 'orders.csv" was changed' in aggsim("run", project, "--out", tmp_path / "out", status=1).stderr
    assert age(run(project, "--replications", 1, "--out", tmp_path / "out"))["estimate"] == 6


def test_results_hold_the_model_as_it_was_run(project, tmp_path):
    before = project.read_text()
    write(tmp_path, "plan", "1|model.yaml|# gone")
    aggsim("run", project, "--replications", 2, "--out", tmp_path / "out")
    assert json.loads((tmp_path / "out/results.json").read_text())["sources"]["model.yaml"] == before
