"""What worked with a release, and what users stored with it, works today. See tests/released."""
import hashlib
import json
import os
import shutil

import pytest
from harness import BUILD, ROOT, aggsim, run, traced

RELEASED = ROOT / "tests/released/0.1.0"
WITH_PROGRAMS = os.environ | {"PATH": f"{BUILD / 'tests'}:{os.environ['PATH']}"}
SHOP = RELEASED / "barbershop.yaml"


@pytest.mark.parametrize("grouping", [[], ["--group", "all"]])
@pytest.mark.parametrize("name", sorted(path.stem for path in RELEASED.glob("results/*.json")))
def test_a_model_keeps_its_statistics_and_its_trace(tmp_path, name, grouping):
    stored = RELEASED / "results" / name
    statistics, trace = traced(RELEASED / f"{name}.yaml", tmp_path, *grouping, env=WITH_PROGRAMS)
    assert statistics == json.loads(stored.with_suffix(".json").read_text())["statistics"]
    if stored.with_suffix(".jsonl").exists():
        assert trace == stored.with_suffix(".jsonl").read_bytes()
    else:
        assert hashlib.sha256(trace).hexdigest() == stored.with_suffix(".jsonl.sha256").read_text().strip()


def test_stored_results_and_traces_can_be_compared_with_new_ones(tmp_path):
    aggsim("run", SHOP, "--out", tmp_path / "new", "--trace", tmp_path / "new.jsonl")
    aggsim("diff", RELEASED / "results/barbershop.json", tmp_path / "new")
    aggsim("diff", RELEASED / "results/barbershop.jsonl", tmp_path / "new.jsonl")


def saved(name, folder):
    return shutil.copytree(RELEASED / "saved" / name, folder / name)


def test_a_saved_experiment_resumes(tmp_path):
    out, words = saved("barbershop", tmp_path), ["--sweep", "barbers=1,2", "--replications"]
    assert "8 runs were already saved" in aggsim("run", SHOP, *words, 4, "--out", out).stdout
    aggsim("diff", RELEASED / "saved/barbershop", out)
    assert run(SHOP, *words, 6, "--out", out) == run(SHOP, *words, 6)
    before = (RELEASED / "saved/barbershop/runs.saved").read_bytes()
    assert (out / "runs.saved").read_bytes().startswith(before)


def test_each_scenario_is_confirmed_once_and_when_it_is_first_used(tmp_path):
    out = saved("barbershop", tmp_path)
    sizes = [(out / "runs.saved").stat().st_size]
    for barbers in "1", "1", "1,2", "1,2":
        aggsim("run", SHOP, "--sweep", f"barbers={barbers}", "--replications", 4, "--out", out)
        sizes.append((out / "runs.saved").stat().st_size)
    assert sizes[0] < sizes[1] == sizes[2] < sizes[3] == sizes[4]


@pytest.mark.parametrize("words", [[], ["--replications", 3]])
def test_a_saved_result_that_is_not_repeated_is_refused_and_left_alone(tmp_path, words):
    out = saved("tiny", tmp_path)
    errors = aggsim("run", RELEASED / "tiny.yaml", *words, "--out", out, status=2).stderr
    assert "0.1.0, which this one does not repeat" in errors and "seen.value last was" in errors
    assert [(path.name, path.read_bytes()) for path in out.iterdir()] == [
        ("runs.saved", (RELEASED / "saved/tiny/runs.saved").read_bytes())]
