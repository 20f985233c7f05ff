"""aggsim diff."""
import json
import subprocess

import pytest
from harness import AGGSIM, CONFIGS, aggsim, write

SHOP = CONFIGS / "barbershop.yaml"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A folder with the results and the trace of each of three runs."""
    folder = tmp_path_factory.mktemp("runs")
    for name, words in {"apart": [], "grouped": ["--group", "all"], "two": ["--set", "barbers=2"]}.items():
        aggsim("run", SHOP, *words, "--out", name, "--trace", f"{name}.jsonl", cwd=folder)
    return folder


def test_machine_time_and_placement_make_no_difference(runs):
    for pair in (["apart", "grouped/results.json"], ["apart.jsonl", "grouped.jsonl"]):
        assert aggsim("diff", *pair, cwd=runs).stdout == ""


def test_results_that_differ_show_the_figures_and_the_cause(runs):
    shown = aggsim("diff", "apart", "two", status=1, cwd=runs).stdout
    assert "parameters barbers" in shown and "barber.wait mean" in shown and "door.created" not in shown


def test_traces_show_the_first_signal_at_which_they_part(runs):
    pairs = zip(*((runs / name).read_text().splitlines() for name in ("apart.jsonl", "two.jsonl")))
    number, (first, second) = next((i, pair) for i, pair in enumerate(pairs, 1) if pair[0] != pair[1])
    shown = aggsim("diff", "apart.jsonl", "two.jsonl", status=1, cwd=runs).stdout
    assert f"at signal {number}," in shown and f"< {first}\n> {second}\n" in shown


@pytest.mark.parametrize("kept", [0, 3])
def test_a_trace_that_ends_early_differs(runs, tmp_path, kept):
    lines = (runs / "apart.jsonl").read_text().splitlines(keepends=True)
    short = write(tmp_path, "short.jsonl", "".join(lines[:kept]))
    assert f"> {lines[kept]}" in aggsim("diff", short, runs / "apart.jsonl", status=1).stdout


def test_a_nanosecond_counts_however_late_it_is(tmp_path):
    line = '{"time": 1e20, "ns": %d, "microstep": 0, "from": "a.out", "value": {}}'
    first, second = (write(tmp_path, str(ns), line % ns) for ns in (10 ** 29, 10 ** 29 + 1))
    assert "at signal 1," in aggsim("diff", first, second, status=1).stdout


def test_experiments_are_compared_scenario_by_scenario(runs, tmp_path):
    for name, values in {"a": "1,2", "b": "1..2", "c": "1,3"}.items():
        aggsim("run", SHOP, "--replications", 3, "--sweep", f"barbers={values}", "--out", tmp_path / name)
    aggsim("diff", "a", "b", cwd=tmp_path)
    shown = aggsim("diff", "a", "c", status=1, cwd=tmp_path).stdout
    assert "scenario 2 barber." in shown and "scenario 1" not in shown
    assert "a single run" in aggsim("diff", "a", runs / "apart", status=1, cwd=tmp_path).stdout


@pytest.mark.parametrize("name", ["apart.jsonl", "apart/results.json"])
def test_a_file_saved_again_or_piped_is_the_same_run(runs, name):
    text = (runs / name).read_text()
    values = map(json.loads, text.splitlines() if name.endswith("l") else [text])
    again = "\ufeff\r\n" + "\r\n\r\n".join(json.dumps(value, sort_keys=True) for value in values)
    assert subprocess.run([AGGSIM, "diff", runs / name, "/dev/stdin"], input=again.encode()).returncode == 0


@pytest.mark.parametrize("text, other, message", [
    ("", "apart", "is empty"),
    ("hello", "apart", "neither results nor a trace"),
    ('{"format": 1}', "apart", "neither results nor a trace"),
    ('{"format": 2, "statistics": {}}', "apart", "in format 2"),
    ('{"format": 1,\n"statistics": {', "apart", "line 2, column"),
    ('{"a": ' + "[" * 100_000, "apart", "nested more than"),
    ("{\0}\0", "apart", "UTF-16"),
    ('{"ns": 1, "from": "a.out", "value": {}}', "apart", "two of a kind"),
    ('{"format": 1, "statistics": {}}', "missing", "cannot read"),
], ids=lambda value: value[:30])
def test_trouble_gives_status_2(runs, tmp_path, text, other, message):
    assert message in aggsim("diff", write(tmp_path, "file", text), runs / other, status=2).stderr


def test_a_trace_cut_in_a_line_names_that_line(runs, tmp_path):
    lines = (runs / "apart.jsonl").read_text().splitlines(keepends=True)
    cut = write(tmp_path, "cut.jsonl", lines[0] + lines[1][:30])
    assert "line 2 of" in aggsim("diff", cut, runs / "apart.jsonl", status=2).stderr
