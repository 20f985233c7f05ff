"""aggsim.run with a dict, rows of scenarios and frames."""
import json
import pickle
from datetime import timedelta

import harness
import pandas
import pytest
from driving import package as aggsim
from driving import shop
from harness import write
from pandas.testing import assert_frame_equal


def test_a_dict_gives_the_results_of_its_file_and_finds_files_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "cell.yaml", "{aggregates: {end: {type: sink}}, links: [self.in -> end.in]}")
    model = shop(name="a: b # \x85\u2028 ☃")
    model["aggregates"]["exit"] = {"model": "cell.yaml"}
    expected = harness.run(write(tmp_path, "shop.yaml", json.dumps(model)))
    model["clock"]["until"] = timedelta(hours=10)
    results = aggsim.run(model, out="study")
    assert (results["statistics"], results["model"]) == (expected["statistics"], expected["model"])
    assert json.loads(json.dumps(results)).keys() == expected.keys()
    page = (tmp_path / "study/report.html").read_text()
    harness.aggsim("report", "study")
    assert (tmp_path / "study/report.html").read_text() == page


@pytest.mark.parametrize("call", [aggsim.run, aggsim.start])
def test_each_mistake_in_a_dict_names_its_path_of_keys(call):
    model = shop(clock={"untill": 5})
    model["aggregates"]["desk"]["params"]["chanels"] = 2
    model["links"].append({"from": "desk.out", "to": "exti.in"})
    with pytest.raises(aggsim.ModelError) as caught:
        call(model)
    paths = [line.partition(": ")[0] for line in str(caught.value).splitlines()]
    assert paths == ["clock.untill", "aggregates.desk.params.chanels", "links[2].to"]
    for wrong, message in [({}, "^the model: "), (shop(seed=print), "^seed: a number"),
                           (shop(links={"a"}), "^links: a set has no order"),
                           (shop(links=pandas.DataFrame([1])), "^links: a frame")]:
        with pytest.raises(aggsim.ModelError, match=message):
            call(wrong)
    model["aggregates"]["loop"] = model
    with pytest.raises(aggsim.ModelError, match="does it hold itself"):
        call(model)


def test_a_warning_names_its_path_too():
    model = shop()
    model["links"].append("desk.out -> exit.in")
    assert aggsim.run(model)["warnings"][0].startswith("links[2]: desk.out is linked to exit.in more")


@pytest.mark.parametrize("options, table", [({}, "statistics"), ({"replications": 3}, "estimates"),
                                            ({"sweep": {"gap": [5, 7.5]}}, "estimates")])
def test_a_frame_is_the_table_of_the_folder_and_needs_none(tmp_path, options, table):
    aggsim.run(shop(), out=tmp_path, **options)
    results = pickle.loads(pickle.dumps(aggsim.run(shop(), **options)))
    assert_frame_equal(results.frame(), pandas.read_csv(tmp_path / f"{table}.csv"))


def test_scenarios_are_rows_a_frame_or_a_file(tmp_path):
    rows = [{"name": "as; is, \"now\"", "barbers": 1, "gap": 6},
            {"name": "more", "barbers": 2, "gap": 4.5}]
    file = write(tmp_path, "rows.csv", 'name,barbers,gap\n"as; is, ""now""",1,6\nmore,2,4.5\n')
    expected = aggsim.run(shop(), scenarios=file, replications=2)
    for given in rows, pandas.DataFrame(rows):
        results = aggsim.run(shop(), scenarios=given, replications=2, out=tmp_path / "study")
        assert_frame_equal(results.frame(), expected.frame())
        assert len(results["scenarios"]) == 2
    harness.aggsim("report", tmp_path / "study")
    with pytest.raises(aggsim.ModelError, match='did you mean "barbers"'):
        aggsim.run(shop(), scenarios=[{"barber": 1}])
    with pytest.raises(aggsim.ModelError, match=r"scenarios\[1\] has no value for 'gap'"):
        aggsim.run(shop(), scenarios=[{"gap": 1}, {}])
    rosters = aggsim.run(shop(clock={"unit": "1 min", "origin": "8:00", "until": 600}),
                         scenarios=[{"barbers": {"8:00-20:00": 1}}, {"barbers": 2}])
    assert len(rosters["scenarios"]) == 2
    with pytest.raises(aggsim.ModelError, match="split 'a, b' at its comma"):
        aggsim.run(shop(), sweep={"gap": ["a, b"]})


def test_a_record_is_a_frame_and_never_that_of_another_run(tmp_path):
    model = shop(records={"visits": {"from": "desk.out"}})
    with pytest.raises(aggsim.Error, match='out="FOLDER"'):
        aggsim.run(model).record("visits")
    results = aggsim.run(model, out=tmp_path)
    assert len(results.record("visits")) == results["statistics"]["exit.arrived"]["count"]
    with pytest.raises(aggsim.Error, match="no record 'visit'.*visits"):
        results.record("visit")
    aggsim.run(model, out=tmp_path, seed=2, overwrite=True)
    with pytest.raises(aggsim.Error, match="changed or removed since this run"):
        results.record("visits")


def test_a_notebook_shows_the_summary_as_text(tmp_path):
    model = shop(name="<script>")
    page = aggsim.run(model)._repr_html_()
    printed = harness.aggsim("run", write(tmp_path, "shop.yaml", json.dumps(model))).stdout
    row = next(line for line in printed.splitlines() if "wait" in line)
    assert row in page and "&lt;script&gt;" in page and "<script>" not in page
