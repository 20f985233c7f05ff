"""Attributes that are missing, wrong, alike or very many."""
import csv
import json
import random

import pytest
from harness import CONFIGS, ROOT, aggsim, run, traced, write


def line(folder, *aggregates):
    """Joins those, which are named a0, a1 and so on, and a sink."""
    named = {f"a{i}": one for i, one in enumerate([*aggregates, {"type": "sink"}])}
    links = [f"a{i}.out -> a{i + 1}.in" for i in range(len(aggregates))]
    return write(folder, "m.yaml", json.dumps({"aggregates": named, "links": links}, ensure_ascii=False))


def of(kind, **params):
    return {"type": kind, "params": params}


@pytest.mark.parametrize("grouping", [[], ["--group", "all"]])
@pytest.mark.parametrize("cell, user, remark", [
    ("", of("station", service="need"), ', which has no value under "need"'),
    ("n/a", of("delay", time="need"), "\n"), ("-1", of("delay", time="need"), "\n"),
    ("", of("tally", value="need"), ", which has"), ("x", of("batch", size="need"), "\n"),
    ("", {"command": "./user.py"}, ", which has")])
def test_a_failure_over_a_bad_cell_names_its_file_and_row(tmp_path, cell, user, remark, grouping):
    write(tmp_path, "user.py", """
        from aggsim import Aggregate, Entity, Input, Output, serve

        class User(Aggregate):
            out = Output(Entity)

            @Input(Entity, name="in")
            def arrive(self, entity):
                entity["need"]

        serve(User)
        """)
    table = write(tmp_path, "orders.csv", f"Orders\ntime,need\n0,1\n\n1,{cell}\n2,1\n")
    model = line(tmp_path, of("source", file="orders.csv"), of("delay", time=5), user)
    errors = aggsim("run", model, *grouping, status=1).stderr
    assert f"The entity is from row 5 of {table}:5{remark}" in errors


@pytest.mark.parametrize("title", ["", "Orders\n"])
def test_a_header_past_the_limit_of_cells_is_said_to_be(tmp_path, title):
    write(tmp_path, "wide.csv", title + "time," + ",".join(f"c{i}" for i in range(17000)) + "\n")
    errors = aggsim("check", line(tmp_path, of("source", file="wide.csv")), status=2).stderr
    assert "more than 16384 cells" in errors and "no column" not in errors


@pytest.mark.parametrize("attributes, warns", [
    ({"prio": 1}, True), ({}, True), ({"Priority": 1}, False), ({"priority": 0}, False)])
def test_a_priority_discipline_without_priorities_warns(tmp_path, attributes, warns):
    model = line(tmp_path, of("source", times=[0, 1], attributes=attributes),
                 of("station", service=5, discipline="priority"))
    for command in "check", "run":
        errors = aggsim(command, model).stderr
        assert ('attribute "priority"' in errors) == warns
        assert ('did you mean "prio"' in errors) == ("prio" in attributes)


def test_check_warns_of_an_attribute_that_nothing_upstream_can_set(tmp_path):
    model = line(tmp_path, of("source", times=[0], attributes={"weight": 1}),
                 of("delay", time="wieght + late"),
                 of("assign", attributes={"late": 1, "twice": "2 * late + wait"}))
    assert sorted(one.split(": ", 2)[2] for one in aggsim("check", model).stderr.splitlines()) == [
        'assign "a2": "attributes.twice" uses the attribute "wait", which nothing upstream can set; '
        "choose from weight",
        'delay "a1": "time" uses the attribute "late", which nothing upstream can set; choose from weight',
        'delay "a1": "time" uses the attribute "wieght", which nothing upstream can set; '
        'did you mean "weight"?']


@pytest.mark.parametrize("before, name", [
    (of("station", service=1), "wait + age"), (of("batch", size=1), "SIZE"),
    ({"command": "aggsim-example-queue", "params": {"service": 1}}, "anything"),
    ({"attach": True}, "anything")])
def test_check_is_silent_where_something_may_set_it(tmp_path, before, name):
    model = line(tmp_path, of("source", times=[0]), before, of("delay", time=0), of("tally", value=name))
    assert "upstream" not in aggsim("check", model).stderr


@pytest.mark.parametrize("model", sorted(CONFIGS.glob("*.yaml")) + sorted(CONFIGS.glob("methods/*.yaml")),
                         ids=lambda path: path.stem)
def test_check_has_no_warning_for_an_example(model):
    assert aggsim("check", model, cwd=ROOT).stderr == ""


def classes(folder, names):
    write(folder, "kinds.csv", "time,kind\n" + "".join(f"0,{name}\n" for name in names))
    return line(folder, of("source", file="kinds.csv"), of("tally", value=1, by="kind"))


@pytest.mark.parametrize("names, warns", [
    (["Gold", "gold"], True), (["caf\u00e9", "cafe\u0301"], True), (["\u00c4rzte", "\u00e4rzte"], True),
    (["cafe", "caf\u00e9"], False)])
def test_classes_that_differ_only_in_case_or_form_warn(tmp_path, names, warns):
    assert len(run(classes(tmp_path, names))["warnings"]) == warns


def test_classes_are_listed_in_order(tmp_path):
    model = classes(tmp_path, ["pear", "10", "bed 10", "2", "Apple", "-1.5", "bed 9"])
    expected = [f"a1.value[{name}]" for name in ["-1.5", "2", "10", "Apple", "bed 9", "bed 10", "pear"]]
    for statistics in run(model)["statistics"], run(model, "--replications", 2)["scenarios"][0]["statistics"]:
        assert [name for name in statistics if "[" in name] == expected


def test_classes_that_come_in_different_replications_are_in_order_too(tmp_path):
    model = line(tmp_path, of("source", times=[0]), of("tally", value=1, by="uniform_int(1, 12)"))
    names = [row.split()[0] for row in aggsim("run", model, "--replications",
                                              90).stdout.splitlines() if "[" in row]
    assert names == [f"a1.value[{number}]" for number in range(1, 13)]


@pytest.mark.parametrize("words", [[], ["--replications", 2]])
@pytest.mark.parametrize("count, thinned", [(20, False), (2000, True)])
def test_series_that_were_thinned_are_named(tmp_path, count, thinned, words):
    model = line(tmp_path, of("source", interval=2, limit=count), of("delay", time=1))
    errors = aggsim("run", model, "--out", tmp_path / "out", *words).stderr
    assert ("warning: the series of a1.inside was thinned" in errors) == thinned
    with open(tmp_path / "out/series.csv") as series:
        assert any(row["min"] != row["max"] for row in csv.DictReader(series)) == thinned


def test_thousands_of_attributes_keep_their_values(tmp_path):
    names = [f"n{i}" for i in range(3000)]
    random.Random(1).shuffle(names)
    write(tmp_path, "wide.csv", f"time,{','.join(names[:1500])}\n0,{','.join(map(str, range(1500)))}\n")
    # The first uses a column that a later one replaces, and each of the others the one before it.
    chain = {names[1500]: f"{names[0].upper()} + 1500",
             **{name: f"{before} + 1" for before, name in zip(names[1500:], names[1501:])}, names[0]: -1}
    model = line(tmp_path, of("source", file="wide.csv"), of("assign", attributes=chain))
    last = json.loads(traced(model, tmp_path)[1].splitlines()[-1])["value"]["attributes"]
    assert list(last.items()) == sorted(({name: i for i, name in enumerate(names)} | {names[0]: -1}).items())
