"""Outputs, goals, --decide, --scenarios and aggsim report."""
import shutil

import pytest
from harness import CONFIGS, ROOT, aggsim, rows_of, run, write


def draws(folder, goal="{minimise: cost.value}", outputs="{}"):
    """Each run draws a cost about `mean` and a risk about `risk`. No two means share their draws."""
    return write(folder, "draws.yaml", f"""
        parameters: {{mean: 100, risk: 0, spread: 5, pace: "'slow'"}}
        aggregates:
          door: {{type: source, params: {{interval: 0, limit: 200}}}}
          pick:
            type: router
            params: {{by: condition, routes: {{yes: id % 200 == $mean % 200, no: else}}}}
          draw:
            type: assign
            params: {{attributes: {{c: "normal($mean, $spread)", r: "normal($risk, 1)"}}}}
          cost: {{type: tally, params: {{value: c}}}}
          risk: {{type: tally, params: {{value: r}}}}
          never: {{type: sink, count: 2}}
          exit: {{type: sink}}
        links: [door.out -> draw.in, draw.out -> pick.in, pick.no -> exit.in, pick.yes -> cost.in,
                cost.out -> risk.in, risk.out -> exit.in]
        outputs: {outputs}
        goal: {goal}
        """)


def decide(model, *words):
    return run(model, "--group", "all", "--decide", *words)


def test_an_output_is_a_statistic_and_is_null_if_a_figure_is(tmp_path):
    model = draws(tmp_path, outputs="""{twice: 2 * cost.value.mean + $risk, more: twice + 1,
                  none: "never[0].age.mean + 1", all: "sum(never[*].arrived.count) + exit.arrived"}""")
    found = run(model, "--set", "risk=3")["statistics"]
    assert found["run.more"] == {"value": 2 * found["cost.value"]["mean"] + 3 + 1}
    assert found["run.none"] == {"value": None} and found["run.all"] == {"value": 200}
    twice = run(model, "--precision", "run.twice=1%", "--group",
                "all")["scenarios"][0]["statistics"]["run.twice"]
    assert twice["value"]["n"] > 10 and twice["value"]["high"] <= 1.01 * twice["value"]["estimate"]


@pytest.mark.parametrize("change, cause", [
    ({"outputs": "{a: cost.valeu.mean}"}, "cost.value"),
    ({"outputs": "{a: cost.value.last}"}, "p95"),
    ({"outputs": "{a: b + 1, b: 2}"}, "above this one"),
    ({"outputs": "{a: exponential(1)}"}, "distribution"),
    ({"outputs": '{a: "never[*].arrived"}'}, "sum("),
    ({"goal": "{minimise: run.cost}"}, "run.cost"),
    ({"goal": "{minimise: cost.value, maximize: risk.value}"}, "maximi"),
    ({"goal": "{minimise: cost.value, subject_to: [risk.value == 1]}"}, "not a constraint"),
    ({"goal": "{minimise: cost.value, subject_to: [risk.value < cost.value]}"}, "constant")])
def test_a_wrong_output_or_goal_is_found_before_any_run(tmp_path, change, cause):
    for command in "check", "run":
        assert cause in aggsim(command, draws(tmp_path, **change), status=2).stderr


def test_the_summary_leads_with_the_best_its_rivals_and_what_rules_out_cheaper_ones(tmp_path):
    write(tmp_path, "plans.csv", "mean,risk\n50,9\n80,5\n100,0\n150,0\n")
    words = [draws(tmp_path, "{minimise: cost.value, subject_to: [risk.value <= 5]}"), "--group", "all",
             "--scenarios", tmp_path / "plans.csv", "--replications", 10]
    results = run(*words)
    assert [one["meets"] for one in results["scenarios"]] == ["no", "undecided", "yes", "yes"]
    assert (results["best"]["scenario"], results["best"]["rivals"]) == (3, [2])
    lines = aggsim("run", *words).stdout.splitlines()[2:6]
    assert lines[0].startswith("The best so far is mean=100, risk=0") and "1 rival" in lines[1]
    assert "Rival: mean=80" in lines[2] and "Ruled out: mean=50" in lines[3] and "must be <= 5" in lines[3]


def test_a_failed_or_deadlocked_scenario_is_never_the_best(tmp_path):
    failing = run(draws(tmp_path), "--sweep", "spread=now - 1,5", "--replications", 2, status=1)
    assert [one["meets"] for one in failing["scenarios"]] == ["no", "yes"]
    shop = run(CONFIGS / "job_shop.yaml", "--sweep", "buffer=1,4", "--replications", 3)
    assert shop["scenarios"][0]["deadlocked"] == 3 and shop["scenarios"][0]["meets"] == "no"


def test_decide_spends_runs_where_the_choice_is_open_whatever_the_jobs(tmp_path):
    words = [draws(tmp_path, "{maximize: cost.value}"), "--sweep", "mean=20,40,100,102,60"]
    results = decide(*words, "--out", tmp_path / "out")
    counts = [one["replications"] for one in results["scenarios"]]
    assert (results["best"]["scenario"], results["best"]["rivals"]) == (4, [])
    assert counts[0] == counts[1] == counts[4] == 10 and counts[2] == counts[3] > 30
    assert results == decide(*words, "--jobs", 3) == decide(*words, "--out", tmp_path / "out")


def test_while_none_meets_the_constraints_decide_adds_to_the_undecided(tmp_path):
    model = draws(tmp_path, "{minimise: cost.value, subject_to: [risk.value <= 5]}")
    results = decide(model, "--sweep", "risk=20,4.7")
    assert results["scenarios"][0]["replications"] == 10 < results["scenarios"][1]["replications"]
    assert results["best"]["scenario"] == 2


def test_decide_says_so_when_the_cap_comes_first(tmp_path):
    words = [draws(tmp_path, "{minimise: cost.value, indifference: 0.01}"), "--sweep", "mean=100,101",
             "--set", "spread=50", "--max-replications", 20]
    results = decide(*words)
    assert results["ended"] == "imprecise" and len(results["best"]["rivals"]) == 1
    assert "did not settle" in aggsim("run", *words, "--decide").stderr
    assert "needs a goal" in aggsim("run", CONFIGS / "barbershop.yaml", "--decide", status=2).stderr


@pytest.mark.parametrize("text", [
    "Plans of May\n\nMean;RISK\n100;0,5\n;\n120;1\n",
    "\ufeffrisk\tmean\r\n0.5\t100\r\n1\t120\r\n",
    "mean,risk,Remarks\n100,0.5,as today\n120,1,\n",
    ",mean,risk\n0,100,0.5\n1,120,1\n"])
def test_a_table_of_scenarios_is_read_as_users_save_it(tmp_path, text):
    (tmp_path / "plans.csv").write_bytes(text.encode())
    results = run(draws(tmp_path), "--group", "all", "--scenarios", tmp_path / "plans.csv", "--sweep",
                  "spread=1,2")
    assert [[one["parameters"][name] for name in ("mean", "risk", "spread")]
            for one in results["scenarios"]] == [
        [100, 0.5, 1], [100, 0.5, 2], [120, 1, 1], [120, 1, 2]]


@pytest.mark.parametrize("text, cause", [
    ("maen\n1\n", '"mean"'), ("mean,risk\n1,\n", "empty"), ("mean\n", "no rows"),
    ("mean,Mean\n1,2\n", "mean"), ("mean\n" + "1\n" * 10_001, "limit"),
    ("name,mean\na,1\nb,2\nTotal,3\n", "sum of the other rows"),
    ("mean,risk\n3,uniform(1,2)\n", "in quotes")], ids=range(7))
def test_a_wrong_table_of_scenarios_is_refused_with_its_cause(tmp_path, text, cause):
    path = write(tmp_path, "plans.csv", text)
    assert cause in aggsim("run", draws(tmp_path), "--scenarios", path, status=2).stderr


@pytest.mark.parametrize("words", [[], ["--scenarios", "plans.csv", "--decide"]])
def test_report_writes_the_same_files_again_without_the_model(tmp_path, words):
    home = tmp_path / "home"
    model = draws(home, outputs="{twice: 2 * cost.value.mean}")
    model.write_text(model.read_text() + "records: {picked: pick.yes}\n")
    write(home, "plans.csv", "mean\n100\n104\n150\n")
    aggsim("run", model.name, *words, "--group", "all", "--out", tmp_path / "out", cwd=home)
    shutil.rmtree(home)
    tables = {path: path.read_bytes() for path in (tmp_path / "out").glob("*.csv")}
    headline = (tmp_path / "out/report.html").read_text().split("h1>")[1]
    for path in [*tables, tmp_path / "out/report.html"]:
        if words or path.name != "picked.csv":
            path.unlink()
    aggsim("report", tmp_path / "out")
    assert {path: path.read_bytes() for path in (tmp_path / "out").glob("*.csv")} == tables
    assert (tmp_path / "out/report.html").read_text().split("h1>")[1] == headline


def test_report_opens_a_folder_of_the_first_release_and_refuses_any_other_folder(tmp_path):
    out = shutil.copytree(ROOT / "tests/released/0.1.0/saved/barbershop", tmp_path / "out")
    before = (out / "results.json").read_bytes()
    aggsim("report", out)
    assert "barbers=2" in (out / "report.html").read_text() and (out / "results.json").read_bytes() == before
    assert {row["n"] for row in rows_of(out / "estimates.csv")} == {"4"}
    assert "results.json" in aggsim("report", tmp_path, status=2).stderr


def test_the_answer_says_when_replications_lack_a_figure(tmp_path):
    path = write(tmp_path, "slow.yaml", """
        clock: {until: 60}
        parameters: {service: 10}
        aggregates:
          door: {type: source, count: 2, params: {interval: exponential(5)}}
          desk: {type: station, count: 2, params: {service: exponential($service)}}
          exit: {type: sink, count: 2}
        links: ["door[*].out -> desk[*].in", "desk[*].out -> exit[*].in"]
        outputs: {cost: 1000 / $service, age: "mean(exit[*].age)"}
        goal: {minimise: run.cost, subject_to: ["exit[0].age.mean <= 60"]}
        """)
    done = aggsim("run", path, "--sweep", "service=10,200", "--replications", 40, "--group", "all")
    answer = done.stdout.split("\n\n")[1]
    assert "best is service=200" in answer and "of 40 replications)" in answer and "too good" in answer
    assert "].age has no value" in done.stderr
