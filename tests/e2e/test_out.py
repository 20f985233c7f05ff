"""The folder of --out: its files, resuming from it, and what it refuses."""
import csv
import json
import resource
import shlex
import shutil
import signal

import pytest
from harness import BIN, CONFIGS, aggsim, eventually, run, started, write

SHOP = CONFIGS / "barbershop.yaml"
TABLES = ["estimates.csv", "replications.csv", "series.csv", "histograms.csv"]


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def contents(folder, names=None):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not names or path.name in names}


def saved_bytes(folder):
    return (folder / "runs.saved").stat().st_size if (folder / "runs.saved").exists() else 0


@pytest.fixture
def project(tmp_path):
    """A model with a submodel and a table."""
    write(tmp_path, "project/arrivals.csv", "time\n1\n2\n")
    write(tmp_path, "project/desk.yaml", """
        aggregates:
          work: {type: station, params: {service: exponential(1)}}
        links: [self.in -> work.in]
    """)
    return write(tmp_path, "project/office.yaml", """
        parameters: {most: 5}
        aggregates:
          door: {type: source, params: {file: arrivals.csv, limit: $most}}
          desk: {model: desk.yaml}
        links: [door.out -> desk.in]
    """)


def test_a_single_run_writes_its_results_and_a_probes_every_value(tmp_path):
    model = write(tmp_path, "ramp.yaml", """
        clock: {until: 5000, origin: 2026-01-05}
        aggregates:
          ramp: {type: ode, params: {states: {x: 0}, rates: {x: 1}, period: 1}}
          seen: {type: probe}
        links: [ramp.x -> seen.in]
    """)
    printed = run(model, "--seed", 3, "--out", tmp_path / "new" / "out")
    out = tmp_path / "new" / "out"
    results = json.loads((out / "results.json").read_text())
    assert printed.items() <= results.items()
    assert results["version"] and results["sources"] == {"ramp.yaml": model.read_text()}
    assert run(*shlex.split(results["command"])[2:])["seed"] == 3
    series = rows(out / "series.csv")
    assert [float(row["time"]) for row in series] == list(range(5000))
    assert [float(row["value"]) for row in series] == pytest.approx(list(range(5000)))
    assert series[61]["real_time"] == "2026-01-05T00:01:01"
    assert {row["figure"]: float(row["value"]) for row in rows(out / "statistics.csv")} == \
        printed["statistics"]["seen.value"]
    assert "seen.value" in (out / "report.html").read_text()


def test_an_experiments_tables_agree_with_its_json(tmp_path):
    scenario = run(SHOP, "--replications", 4, "--sweep", "barbers=1,2", "--out", tmp_path)["scenarios"][1]

    def waits(name):
        return [row for row in rows(tmp_path / name)
                if (row["barbers"], row["statistic"], row["figure"]) == ("2", "barber.wait", "mean")]

    wait = scenario["statistics"]["barber.wait"]["mean"]
    [row] = waits("estimates.csv")
    assert {key: float(row[key]) for key in wait} == wait and row["unit"] == "min"
    assert float(row["difference"]) == scenario["differences"]["barber.wait"]["mean"]["estimate"]
    assert [row["replication"] for row in waits("replications.csv")] == ["1", "2", "3", "4"]
    mean = sum(float(row["value"]) for row in waits("replications.csv")) / 4
    assert mean == pytest.approx(wait["estimate"])


def test_formulas_and_other_scripts_stay_text_in_tables(tmp_path):
    model = write(tmp_path, "names.yaml", """
        parameters: {value: x}
        aggregates:
          дверь: {type: source, params: {times: [1]}}
    """)
    aggsim("run", model, "--sweep", 'value==HYPERLINK("a", "b"),-2,@x', "--out", tmp_path / "out")
    found = rows(tmp_path / "out" / "replications.csv")
    assert [row["parameter.value"] for row in found] == ["'=HYPERLINK(\"a\", \"b\")", "-2", "'@x"]
    assert found[0]["statistic"] == "дверь.created"
    assert (tmp_path / "out" / "estimates.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_broken_run_resumes_to_the_files_of_an_unbroken_one(tmp_path, how):
    words = ["run", SHOP, "--sweep", "barbers=1,2", "--replications", 30, "--group", "all"]
    aggsim(*words, "--out", tmp_path / "whole")
    out = tmp_path / "broken"
    # Pacing makes each run last, so that the signal comes in mid-experiment.
    with started(*words, "--out", out, "--jobs", 2, "--realtime", 200_000) as process:
        eventually(lambda: saved_bytes(out) > 10_000, 30)
        process.send_signal(how)
        assert process.wait(30) == (130 if how == signal.SIGINT else -9)
    assert "already saved" in aggsim(*words, "--out", out).stdout
    names = ["results.json", *TABLES]
    assert contents(out, names) == contents(tmp_path / "whole", names)


def test_more_replications_and_a_wider_sweep_reuse_what_is_saved(tmp_path):
    out = tmp_path / "out"
    aggsim("run", SHOP, "--out", out)
    assert "1 run was already" in aggsim("run", SHOP, "--out", out, "--replications", 3).stdout
    assert not (out / "statistics.csv").exists()
    words = ["run", SHOP, "--replications", 5, "--sweep", "barbers=2,1"]
    assert "3 runs were already" in aggsim(*words, "--out", out).stdout
    aggsim(*words, "--out", tmp_path / "fresh")
    assert contents(out, TABLES) == contents(tmp_path / "fresh", TABLES)


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("change, words, message", [
    (None, ["--seed", 2], "another seed"),
    (None, ["--set", "most=1"], "most=5"),
    (None, ["--until", 9], "another clock"),
    (None, ["--until", 9, "--step", 1], "another clock"),
    (("office.yaml", "limit: $most", "limit: 1"), [], "another model"),
    (("desk.yaml", "(1)", "(2)"), [], "another model"),
    (("arrivals.csv", "2", "3"), [], '"arrivals.csv" was changed'),
])
@pytest.mark.parametrize("kind", [[], ["--replications", 2]])
def test_other_results_are_not_overwritten_unless_asked(project, tmp_path, change, words, message, kind):
    out = tmp_path / "out"
    aggsim("run", project, *kind, "--out", out)
    before = contents(out)
    if change:
        edit(project.parent / change[0], *change[1:])
    assert message in aggsim("run", project, *kind, *words, "--out", out, status=2).stderr
    assert contents(out) == before
    assert "already" not in aggsim("run", project, *kind, *words, "--out", out, "--overwrite").stdout


def test_comments_placement_and_moving_the_model_leave_it_the_same_model(project, tmp_path):
    aggsim("run", project, "--replications", 2, "--out", tmp_path / "out")
    moved = shutil.move(project.parent, tmp_path / "moved") / project.name
    edit(moved, "aggregates:", "# The office.\naggregates:")
    done = aggsim("run", moved, "--replications", 2, "--group", "all", "--out", tmp_path / "out")
    assert "2 runs were already saved" in done.stdout


def test_a_swept_table_of_the_same_name_in_another_folder_is_not_taken_for_the_saved_one(tmp_path):
    model = write(tmp_path, "model/m.yaml", """
        parameters: {table: none}
        aggregates:
          door: {type: source, params: {file: $table}}
    """)
    for count in (1, 2):
        table = write(tmp_path, f"{count}/day.csv", "time\n" + "1\n" * count)
        results = run(model, "--sweep", "table=day.csv", "--out", tmp_path / "out", cwd=table.parent)
        assert results["scenarios"][0]["statistics"]["door.created"]["count"]["estimate"] == count


def test_a_commands_script_is_a_part_of_the_model_and_its_log_is_not(tmp_path):
    script = write(tmp_path, "host.sh", f'echo >> "$1"\nexec {BIN / "aggsim-host"}\n')
    write(tmp_path, "log", "")
    model = write(tmp_path, "logged.yaml", "aggregates:\n  exit: {command: [sh, host.sh, log], type: sink}\n")
    words = ["run", model, "--replications", 2, "--out", tmp_path / "out"]
    aggsim(*words)
    assert "already saved" in aggsim(*words).stdout
    edit(script, "echo", "echo started")
    assert '"host.sh" was changed' in aggsim(*words, status=2).stderr


def test_a_model_that_only_failed_can_be_mended_in_the_same_folder(project, tmp_path):
    edit(project.parent / "arrivals.csv", "2", "soon")
    assert run(project, "--out", tmp_path / "out", status=1)["ended"] == "failed"
    edit(project.parent / "arrivals.csv", "soon", "2")
    assert run(project, "--out", tmp_path / "out")["ended"] == "idle"


@pytest.mark.parametrize("words", [[], ["--overwrite"]])
def test_a_folder_with_other_files_and_a_file_are_refused(tmp_path, words):
    mine = write(tmp_path, "results.json", "mine")
    assert "no saved runs" in aggsim("run", SHOP, "--out", tmp_path, *words, status=2).stderr
    assert "is a file" in aggsim("run", SHOP, "--out", mine, *words, status=2).stderr
    assert contents(tmp_path) == {"results.json": b"mine"}


def test_a_folder_in_use_is_refused(tmp_path):
    with started("run", SHOP, "--replications", 10 ** 6, "--out", tmp_path):
        eventually(lambda: saved_bytes(tmp_path), 30)
        assert "in use" in aggsim("run", SHOP, "--out", tmp_path, "--overwrite", status=2).stderr


def test_damaged_runs_are_made_again(tmp_path):
    words = [SHOP, "--replications", 10, "--out", tmp_path, "--json"]
    whole = aggsim("run", *words).stdout
    with open(tmp_path / "runs.saved", "r+b") as saved:
        saved.seek(-1000, 2)
        saved.write(bytes(1000))
    again = aggsim("run", *words)
    assert again.stdout == whole and "damaged" in again.stderr


def test_a_full_disk_fails_the_experiment_and_keeps_what_was_saved(tmp_path):
    words = ["run", SHOP, "--replications", 50, "--jobs", 2, "--out", tmp_path]
    limit = (20_000, 20_000)
    done = aggsim(*words, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "cannot save a run" in done.stderr
    assert "already saved" in aggsim(*words).stdout
