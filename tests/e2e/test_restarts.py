"""With --restarts, a host that dies changes nothing. AGGSIM_KILLS sets the number of kills for each model."""
import json
import os
import random
import re
import resource
import signal
import time

import bare_hosts
import pytest
from driving import package
from harness import CONFIGS, ROOT, aggsim, eventually, hosts_of, run, traced, write
from spread import busy_host, line, running

MORTAL = ROOT / "tests/e2e/hosts/mortal.py"
KILLS = int(os.environ.get("AGGSIM_KILLS", 4))


def mortal_line(folder, **plan):
    """The line, whose second server follows that plan. A key such as at_3 names the third entity."""
    (folder / "lives").unlink(missing_ok=True)
    text = json.dumps(json.dumps({place.removeprefix("at_"): steps for place, steps in plan.items()}))
    return line(folder, second=f"command: {MORTAL}, env: {{MORTAL: {text}}}")


def lives_in(folder):
    return len((folder / "lives").read_text())


def outcome_in(folder):
    """All of a run with --out and --trace that a restart must not change."""
    results = json.loads((folder / "out/results.json").read_text())
    tables = {path.name: path.read_bytes() for path in (folder / "out").rglob("*.csv")}
    return (results["statistics"], results["work"]["events"], results["work"]["signals"], tables,
            (folder / "trace.jsonl").read_bytes())


def recorded_line(folder):
    model = line(folder)
    model.write_text(model.read_text() + "records:\n  customers: {from: second.out}\n")
    return [model, "--until", 30000]


MODELS = {
    "line": recorded_line,
    "encrypted": lambda folder: [line(folder), "--until", 20000, "--listen", "127.0.0.1:0"],
    "shared memory": lambda folder: [*recorded_line(folder), "--transport", "shared"],
    "a loop in shared memory": lambda folder: [CONFIGS / "workshop.yaml", "--transport", "shared"],
    "fixed step": lambda folder: [line(folder), "--until", 10000, "--step", 0.3],
    "loops in groups": lambda folder: [CONFIGS / "emergency.yaml", "--group", "auto"],
    "one group": lambda folder: [CONFIGS / "job_shop.yaml", "--group", "all"],
    "pools apart": lambda folder: [CONFIGS / "workshop.yaml"],
    "solver": lambda folder: [CONFIGS / "quarter_car.yaml"],
    "python and odes": lambda folder: [CONFIGS / "hybrid.yaml"],
    "plain protocol": lambda folder: [
        bare_hosts.line_through(bare_hosts.prepare(folder), "command: ./delay.py"), "--until", 4000],
}


@pytest.mark.parametrize("name", MODELS)
def test_kills_at_random_moments_change_nothing(tmp_path, name):
    words = ["run", *MODELS[name](tmp_path), "--out", tmp_path / "out", "--overwrite",
             "--trace", tmp_path / "trace.jsonl"]
    start = time.monotonic()
    aggsim(*words)
    seconds = time.monotonic() - start
    expected = outcome_in(tmp_path)
    chance = random.Random(name)
    restarts = 0
    for _ in range(20 * KILLS):
        with running(*words, "--restarts", 100) as under_way:
            for _ in range(4):
                time.sleep(chance.uniform(0, seconds / 2))
                if hosts := hosts_of(under_way.process.pid):
                    try:
                        os.kill(hosts[chance.choice(sorted(hosts))], signal.SIGKILL)
                    except ProcessLookupError:
                        pass
            errors = under_way.ends(0)
        assert outcome_in(tmp_path) == expected
        counted = json.loads((tmp_path / "out/results.json").read_text())["work"]["restarts"]
        assert counted == errors.count("; restart ")
        if (restarts := restarts + counted) >= KILLS:
            break
    assert restarts >= KILLS


@pytest.mark.parametrize("plan", [
    dict(start=["kill()", ""]), dict(setup=["kill()", "kill()", "kill()", ""]), dict(at_1=["crash()", ""]),
    dict(results=["crash()", ""]), dict(results=["kill()", "", ""], at_5=["", "crash()", ""]),
    dict(at_2000=["os._exit(0)", ""], at_20=["", "crash()", ""], at_900=["", "", "crash()", ""]),
], ids=["starting", "set-up", "first entity", "results", "replay", "three places"])
def test_a_death_anywhere_changes_nothing(tmp_path, plan):
    expected = traced(mortal_line(tmp_path), tmp_path)
    results = run(mortal_line(tmp_path, **plan), "--restarts", 3, "--trace", tmp_path / "again.jsonl")
    assert (results["statistics"], (tmp_path / "again.jsonl").read_bytes()) == expected
    assert results["work"]["restarts"] == lives_in(tmp_path) - 1 == max(map(len, plan.values())) - 1
    assert results["warnings"] == []


@pytest.mark.parametrize("how, restarts, lives, cause", [
    ("crash()", 9, 3, "died again at that same tag"), ("kill()", 9, 5, "died again at that same tag"),
    ("crash()", 1, 2, "has used its 1 restart"), ("kill()", 1, 2, "has used its 1 restart")])
def test_one_that_always_dies_is_given_its_exact_tag_and_last_input(tmp_path, how, restarts, lives, cause):
    trace = traced(mortal_line(tmp_path), tmp_path)[1].decode().splitlines()
    fatal = [signal for signal in map(json.loads, trace) if signal["from"] == "first.out"][1999]
    errors = aggsim("run", mortal_line(tmp_path, at_2000=[how]), "--restarts", restarts, status=1).stderr
    found = re.search(r'"second" was killed .* time ([\d.]+) s \(the tag (\d+) ns, microstep 1\); (.*)\. '
                      r'Its last input came to second.in from "first" at \1 s \(microstep 1\): (.*)', errors)
    assert found, errors
    assert int(found[2]) == fatal["ns"] and cause in found[3] and json.loads(found[4]) == fatal["value"]
    assert lives_in(tmp_path) <= lives


@pytest.mark.parametrize("place, cause", [("setup", "while it was set up"),
                                          ("results", "while giving its results")])
def test_one_that_always_crashes_outside_a_window_is_tried_twice(tmp_path, place, cause):
    model = mortal_line(tmp_path, **{place: ["crash()"]})
    assert f"died again {cause}" in aggsim("run", model, "--restarts", 9, status=1).stderr
    assert lives_in(tmp_path) == 2


@pytest.mark.parametrize("plan, cause", [(dict(at_5=["raise ValueError('worn out')"]), "worn out"),
                                         (dict(start=["raise SystemExit(3)"]), "before it connected")])
def test_a_host_that_fails_by_itself_is_not_restarted(tmp_path, plan, cause):
    assert cause in aggsim("run", mortal_line(tmp_path, **plan), "--restarts", 3, status=1).stderr
    assert lives_in(tmp_path) == 1


@pytest.mark.parametrize("change, cause", [("entity['life'] = LIFE", "sent other signals"),
                                           ("assert LIFE == 1, 'second life'", "second life")])
def test_one_that_does_not_repeat_itself_is_named(tmp_path, change, cause):
    model = mortal_line(tmp_path, at_7=[change], results=["kill()", ""])
    errors = aggsim("run", model, "--restarts", 3, status=1).stderr
    assert '"second" is not repeatable' in errors and cause in errors


def test_a_run_fails_once_it_has_used_its_restarts(tmp_path):
    model = mortal_line(tmp_path, at_5=["kill()", ""], results=["", "kill()", ""])
    errors = aggsim("run", model, "--restarts", 1, status=1).stderr
    assert "the run has used its 1 restart (--restarts)" in errors


def test_each_replication_of_an_experiment_has_its_own_restarts(tmp_path):
    words = ["--replications", 4, "--until", 100]
    expected = run(mortal_line(tmp_path), *words)["scenarios"]
    every_second_run = "globals()['RUNS'] = globals().get('RUNS', 0) + 1; RUNS == 2 and kill()"
    model = mortal_line(tmp_path, at_50=[every_second_run])
    assert run(model, *words, "--restarts", 1)["scenarios"] == expected
    assert lives_in(tmp_path) == 4


def test_at_the_journals_limit_the_run_goes_on_unprotected(tmp_path):
    words = ["--restarts", 3, "--journal-limit", 0.01]
    expected = run(mortal_line(tmp_path))["statistics"]
    results = run(mortal_line(tmp_path), *words)
    assert results["statistics"] == expected
    assert ["limit of 0.01 MiB (--journal-limit" in text for text in results["warnings"]] == [True]
    errors = aggsim("run", mortal_line(tmp_path, results=["kill()", ""]), *words, status=1).stderr
    assert "it cannot be restarted, since the journal has reached its limit" in errors


def test_a_full_disk_leaves_the_run_unprotected(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))

    results = run(line(tmp_path), "--restarts", 1, preexec_fn=limit_files)
    assert results["ended"] == "until" and "the journal cannot be written" in results["warnings"][0]


def test_an_attached_host_joins_again_with_a_copy_of_its_ticket(tmp_path):
    script = busy_host(tmp_path)
    with running("run", line(tmp_path, second="attach: true"), "--json", "--restarts", 1) as under_way:
        ticket = write(tmp_path, "copy.ticket", under_way.ticket("second").read_text())
        with running("attach", ticket, "--", script) as host:
            eventually(lambda: "working" in host.output, 30)
        under_way.says("restart 1 of at most 1\n.*to be attached")
        (tmp_path / "go").touch()
        aggsim("attach", ticket, "--", script)
        assert under_way.statistics() == run(line(tmp_path, second=f"command: {script}"))["statistics"]


def test_a_stopped_host_is_replaced_and_ctrl_c_ends_the_wait_for_one(tmp_path):
    model = line(tmp_path, first="type: station", second=f"command: {busy_host(tmp_path)}")
    with running("run", model, "--listen", "127.0.0.1:0", "--link-timeout", 1, "--restarts", 1) as under_way:
        under_way.says("working")
        os.kill(hosts_of(under_way.process.pid)["second"], signal.SIGSTOP)
        under_way.says("has not answered for 1 s.*; restart 1 of at most 1\n.*working")
        under_way.process.terminate()
        under_way.ends(130)


def test_ctrl_c_at_the_moment_of_a_death_gives_the_results_so_far(tmp_path):
    model = mortal_line(tmp_path, at_5=["os.kill(os.getppid(), signal.SIGTERM); kill()", ""])
    assert run(model, "--restarts", 1, status=130)["statistics"]["door.created"]["count"] >= 5


def test_a_driven_model_survives_a_kill(tmp_path):
    expected = run(mortal_line(tmp_path))["statistics"]
    with package.start(mortal_line(tmp_path, at_50=["kill()", ""]), restarts=1) as simulation:
        for _ in range(100):
            simulation.advance(30)
        results = simulation.finish()
    assert results["statistics"] == expected and results["work"]["restarts"] == 1


@pytest.mark.parametrize("words", [["--restarts", "-1"], ["--restarts", "x"], ["--journal-limit", "5"],
                                   ["--restarts", "1", "--journal-limit", "0"]])
def test_a_wrong_option_is_refused(tmp_path, words):
    assert words[-2] in aggsim("run", line(tmp_path), *words, status=2).stderr
