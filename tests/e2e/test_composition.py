"""Models made of models: their graph, their mistakes, and what their loops cost."""
import json
import os
import subprocess
from xml.etree import ElementTree

import pytest
from harness import CONFIGS, ROOT, aggsim, started, write

FACTORY = CONFIGS / "factory.yaml"
SVG = "{http://www.w3.org/2000/svg}"


def drawn(*words):
    graph = aggsim("graph", *words).stdout
    done = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, encoding="utf-8", check=True)
    assert done.stderr == ""
    return ElementTree.fromstring(done.stdout)


def parts(svg, kind):
    """The title and the lines of each node, edge or cluster."""
    return sorted((group.find(SVG + "title").text, [line.text for line in group.iter(SVG + "text")])
                  for group in svg.iterfind(f".//{SVG}g[@class='{kind}']"))


def test_submodels_and_groups_are_clusters():
    svg = drawn(FACTORY, "--set", "lines=3")
    labels = [label for _, (label,) in parts(svg, "cluster")]
    assert {"line[0]", "line[2]", "paint", "group line2", "group paint"} <= set(labels)
    assert labels.count("weld") == 3
    assert ("line[2].weld.inspect->paint.machine", ["good", "delay 5 min"]) in parts(svg, "edge")


def test_names_reach_the_picture_as_written(tmp_path):
    name = '"}; <b> &amp; \\N \\'
    model = write(tmp_path, "odd.yaml", json.dumps({
        "aggregates": {"node": {"command": ["/opt/" + name]},
                       "edge": {"type": "sink"}, "кафе": {"type": "sink"}},
        "links": ["node.out -> edge.in", "node.out -> кафе.in"]}, ensure_ascii=False))
    assert parts(drawn(model), "node") == [
        ("edge", ["edge", "sink"]), ("node", ["node", name]), ("кафе", ["кафе", "sink"])]


@pytest.mark.parametrize("kind", ["node", "edge"])
def test_the_manuals_picture_is_the_factory_as_it_is_now(kind):
    picture = ElementTree.parse(ROOT / "docs/images/factory.svg").getroot()
    assert parts(picture, kind) == parts(drawn(FACTORY), kind), (
        "draw it again: aggsim graph configs/factory.yaml | dot -Tsvg > docs/images/factory.svg")


@pytest.mark.parametrize("params, mistake", [("{service: $tiem}", 'did you mean "time"'),
                                             ("{service: 1, chanels: 2}", 'did you mean "channels"')])
def test_a_mistake_in_a_submodel_names_its_line_and_the_line_that_includes_it(tmp_path, params, mistake):
    write(tmp_path, "cell.yaml", f"""
        parameters: {{time: 1}}
        aggregates:
          work: {{type: station, params: {params}}}
        links: [self.in -> work.in]
        """)
    write(tmp_path, "plant.yaml", """
        aggregates:
          door: {type: source, params: {times: [0]}}

          cell: {model: cell.yaml, count: 3}
        links: ["door.out -> cell[*].in"]
        """)
    errors = aggsim("check", "plant.yaml", status=2, cwd=tmp_path).stderr
    assert errors.count("cell.yaml:3:") == 1 and mistake in errors
    assert "plant.yaml:4: included from here" in errors


LOOP = """
    clock: {until: 3000}
    aggregates:
      door: {type: source, params: {times: [0]}}
      ping: {type: delay, params: {time: 1}}
      pong: {type: delay, params: {time: 1}}
    links: [door.out -> ping.in, ping.out -> pong.in, pong.out -> ping.in]
    """
STOP = """
    aggregates:
      door: {type: source, params: {interval: 1}}
      exit: {type: sink, params: {goal: 3000}}
    links: [door.out -> exit.in, exit.reached -> run.stop]
    """


@pytest.mark.parametrize("text, cause", [
    (LOOP, "The loop ping -> pong -> ping"),
    (STOP, "The stop link exit.reached -> run.stop")], ids=["loop", "stop"])
def test_the_summary_names_what_costs_round_trips_and_its_remedy_works(tmp_path, text, cause):
    model = write(tmp_path, "slow.yaml", text)
    warnings = aggsim("run", model).stderr
    assert cause in warnings and "--group auto" in warnings
    assert "round trip" not in aggsim("run", model, "--group", "auto").stderr


def test_a_wide_fan_out_in_a_group_takes_no_more_memory_in_a_longer_run(tmp_path):
    model = write(tmp_path, "broadcast.yaml", """
        aggregates:
          mast: {type: source, params: {interval: 1}}
          radio: {type: sink, count: 5000}
        links:
          - mast.out -> radio[*].in
        """)

    def peak_kib(until):
        with started("run", model, "--group", "all", "--until", until, "--json") as process:
            process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss

    assert peak_kib(600) < peak_kib(10) + 56 * 1024
