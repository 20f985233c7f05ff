"""What report.html says, as far as that needs no browser. tests/browser draws it."""
import json
import os
import random
import re
import shlex
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import pytest
from harness import CONFIGS, aggsim, run, write
from report_models import HOSTILE, HOSTILE_FILE, decision_model, hostile_model, large_model, report_of

SHOP = CONFIGS / "barbershop.yaml"


class Page(HTMLParser):
    """A report as a tree. Every element that needs an end tag must have the right one."""

    def __init__(self, path):
        super().__init__()
        self.builder = TreeBuilder()
        self.feed(path.read_text(encoding="utf-8"))
        self.root = self.builder.close()
        assert path.stat().st_size < 5_000_000

    def handle_starttag(self, tag, attrs):
        self.builder.start(tag, dict(attrs))
        if tag in ("meta", "link", "input"):
            self.builder.end(tag)

    def handle_endtag(self, tag):
        assert self.builder.end(tag).tag == tag

    def handle_data(self, data):
        self.builder.data(data)

    def part(self, name):
        return self.root.find(f".//*[@id='{name}']")

    def text(self, name):
        return words(self.part(name))

    def charts(self, name):
        return {figure.find(".//b").text: json.loads(figure.get("data-chart"))
                for figure in self.part(name).iterfind(".//figure[@data-chart]")}

    def drawn(self, kind):
        """The label of each node or edge of the first graph."""
        return {group.find("title").text: words(*group.iter("text"))
                for group in self.root.find(".//svg").iterfind(f".//g[@class='{kind}']")}


def words(*elements):
    return " ".join(" ".join(text for element in elements for text in element.itertext()).split())


def results_in(folder):
    return json.loads((folder / "out" / "results.json").read_text())


def queue(folder, service, clock="{until: 20000}"):
    return write(folder, "queue.yaml", f"""
        clock: {clock}
        parameters: {{service: {service}}}
        aggregates:
          door: {{type: source, params: {{interval: exponential(1)}}}}
          quick: {{type: station, params: {{service: 0.1}}}}
          desk: {{type: station, params: {{service: exponential($service)}}}}
          exit: {{type: sink}}
        links: [door.out -> quick.in, quick.out -> desk.in, desk.out -> exit.in]
        """)


def test_the_bottleneck_leads_the_page_and_is_marked_in_the_graph(tmp_path):
    page = Page(report_of(tmp_path, queue(tmp_path, 0.9)))
    found = results_in(tmp_path)["statistics"]
    busy = f"{found['desk.utilization']['mean']:.0%} busy"
    assert f"desk is the bottleneck: it is {busy}" in page.text("answer")
    assert list(page.charts("answer")) == ["desk.length"]
    assert [name for name, label in page.drawn("node").items() if "BOTTLENECK" in label] == ["desk"]
    assert busy in page.drawn("node")["desk"]
    assert page.drawn("edge")["desk->exit"] == f"{found['desk.served']['count']:,}"
    assert page.part("warnings") is None


def test_charts_keep_the_peak_every_value_the_warm_up_and_the_units(tmp_path):
    clock = "{unit: 1 min, origin: 1970-01-02, warmup: 1, until: 100000}"
    page = Page(report_of(tmp_path, queue(tmp_path, 0.8, clock)))
    found = results_in(tmp_path)["statistics"]
    length, wait = page.charts("time")["desk.length"], page.charts("spread")["desk.wait"]
    assert max(length["max"]) == found["desk.length"]["max"]
    assert length["clock"] == dict(unit="min", unitSeconds=60, warmup=1, originSeconds=86400, dated=True)
    assert sum(wait["counts"]) == found["desk.wait"]["count"]
    assert wait["x"] == "wait (min)"


def test_a_long_probe_keeps_its_one_spike_and_has_its_unit(tmp_path):
    write(tmp_path, "heat.csv", "time,value\n" + "".join(
        f"{time},{500 if time == 12345 else time % 7}\n" for time in range(50000)))
    model = write(tmp_path, "probe.yaml", """
        aggregates:
          heat: {type: table, params: {file: heat.csv}}
          gauge: {type: probe, params: {units: {in: degC}}}
        links: [heat.out -> gauge.in]
        """)
    chart = Page(report_of(tmp_path, model)).charts("answer")["gauge.value"]
    assert len(chart["start"]) <= 1200
    assert max(chart["max"]) == 500
    assert chart["y"] == "value (degC)"


def test_a_growing_queue_is_named_in_the_terminal_and_on_the_page(tmp_path):
    done = aggsim("run", queue(tmp_path, 1.2), "--out", tmp_path / "out")
    assert "desk.length grows without bound" in done.stderr
    page = Page(tmp_path / "out" / "report.html")
    assert "desk cannot keep up" in page.text("answer")
    assert "desk.length grows without bound" in page.text("warnings")
    assert "QUEUE GROWS" in page.drawn("node")["desk"]


def test_only_the_scenario_whose_queue_grows_is_flagged(tmp_path):
    page = Page(report_of(tmp_path, queue(tmp_path, 1), "--sweep", "service=0.95,1.3", "--replications", 2))
    assert ["grows" in words(row) for row in page.part("answer").iterfind(".//tbody/tr")] == [False, True]


def test_a_sweep_answers_how_many_barbers_with_the_estimates_of_the_json(tmp_path):
    page = Page(report_of(tmp_path, SHOP, "--sweep", "barbers=1,2,3,4", "--replications", 100))
    assert re.match(r"With barbers=2, the mean wait at barber is .* min, down from .* with barbers=1",
                    page.root.find(".//h1").text)
    chart = page.charts("answer")["barber.wait"]
    waits = [one["statistics"]["barber.wait"]["mean"] for one in results_in(tmp_path)["scenarios"]]
    assert chart["at"] == [1, 2, 3, 4]
    for point, difference, wait in zip(chart["lines"][0]["values"], chart["lines"][0]["differences"], waits):
        assert point == pytest.approx([wait["estimate"], wait["low"], wait["high"]])
        assert difference[0] == pytest.approx(wait["estimate"] - waits[0]["estimate"])


def test_a_grid_has_a_line_for_each_combination_of_the_other_parameters(tmp_path):
    model = write(tmp_path, "sum.yaml", """
        parameters: {a: 0, b: 0, c: 0}
        aggregates:
          door: {type: source, params: {times: [0]}}
          sum: {type: tally, params: {value: $a + $b + $c}}
          exit: {type: sink}
        links: [door.out -> sum.in, sum.out -> exit.in]
        """)
    page = Page(report_of(tmp_path, model, "--sweep=a=100,200", "--sweep=b=1,1+1,3", "--sweep=c=10,20"))
    chart = page.charts("answer")["sum.value"]
    assert (chart["x"], chart["at"]) == ("b", ["1", "1+1", "3"])
    assert {line["label"]: [point[0] for point in line["values"]] for line in chart["lines"]} == {
        f"a={a}, c={c}": [a + b + c for b in (1, 2, 3)] for a in (100, 200) for c in (10, 20)}
    assert "lowest with a=100, b=1, c=10: 111." in page.text("answer")


def test_the_goal_leads_with_what_the_summary_says(tmp_path):
    done = aggsim("run", decision_model(tmp_path), "--sweep", "desks=2..5", "--decide", "--out",
                  tmp_path / "out")
    page = Page(tmp_path / "out/report.html")
    headline = page.root.find(".//h1").text
    assert headline == done.stdout.splitlines()[2] and "desks=4" in headline
    assert "Ruled out: desks=3" in page.text("answer")
    assert {name: chart.get("bound") for name, chart in page.charts("answer").items()} == {
        "run.cost": None, "desk.wait": 0.5}


def effects_of(folder, rows):
    write(folder, "plans.csv", "a,b,c,d\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    model = write(folder, "sum.yaml", """
        parameters: {a: 0, b: 0, c: 0, d: 0}
        aggregates:
          door: {type: source, params: {times: [0]}}
          exit: {type: sink}
        links: [door.out -> exit.in]
        outputs:
          y: 2 * $a - 10 * $b + 20 * ($c - 0.5) * ($c - 0.5)
        """)
    return Page(report_of(folder, model, "--scenarios", folder / "plans.csv", "--group", "all"))


def test_the_parameters_of_a_latin_hypercube_are_ranked_by_their_effect(tmp_path):
    draw = random.Random(1)
    page = effects_of(tmp_path, zip(*(draw.sample([at / 20 for at in range(21)], 21) for _ in range(4))))
    rows = [words(row).split(" ", 2) for row in page.part("effects").iterfind(".//tbody/tr")]
    assert [(name, float(effect), direction) for name, effect, direction in rows] == [
        ("b", 10, "more lowers it"), ("c", 5, "turns within its range"), ("a", 2, "more raises it"),
        ("d", 0, "no clear effect")]
    assert page.charts("answer")["run.y"]["at"] == list(range(1, 22))


def test_parameters_that_change_together_are_not_ranked(tmp_path):
    assert "cannot tell the effects apart" in effects_of(
        tmp_path, [(at, 2 * at, at % 3, 0) for at in range(9)]).text("effects")


def test_a_warm_up_is_suggested_only_while_the_start_biases_the_answer(tmp_path):
    def advice(warmup):
        model = write(tmp_path, "ward.yaml", f"""
            clock: {{until: 400, warmup: {warmup}}}
            aggregates:
              door: {{type: source, params: {{interval: exponential(0.5)}}}}
              ward: {{type: station, params: {{channels: 100, service: exponential(20)}}}}
            links: [door.out -> ward.in]
            """)
        return Page(report_of(tmp_path, model, "--replications", 30, "--overwrite")).part("warm-up")

    # The ward fills as 1 - exp(-t / 20).
    suggested = int(re.search(r"MSER-5 suggests a warm-up of (\d+) s", advice(0).text)[1])
    assert 40 <= suggested <= 120
    assert advice(suggested) is None


def test_the_statistic_of_precision_leads(tmp_path):
    page = Page(report_of(tmp_path, SHOP, "--precision", "barber.stay=20%"))
    assert re.match(r"The mean stay at barber is [\d.]+ ± [\d.]+ min", page.root.find(".//h1").text)


def test_a_failed_replication_is_shown_with_a_command_that_fails_again(tmp_path):
    page = Page(report_of(tmp_path, queue(tmp_path, 1, "{until: 50}"), "--sweep", "service=1,1 - now",
                          "--replications", 2, status=1))
    assert "failed, and the estimates lack them" in page.text("warnings")
    assert "Replication 1 with service=1 - now" in page.text("failures")
    aggsim(*shlex.split(page.part("failures").find(".//pre").text)[1:], status=1, cwd=tmp_path)


def test_a_failed_run_says_why(tmp_path):
    page = Page(report_of(tmp_path, queue(tmp_path, "1 - now"), status=1))
    assert "The run failed" in page.text("answer")
    assert page.part("answer").find(".//pre").text == results_in(tmp_path)["error"]


def test_the_command_on_the_page_repeats_the_run(tmp_path):
    page = Page(report_of(tmp_path, SHOP, "--seed", 7, "--set", "barbers=1 + 1", "--until", "3 h"))
    command = shlex.split(page.part("repeat").find("pre").text)
    assert run(*command[2:])["statistics"] == results_in(tmp_path)["statistics"]


def test_machine_time_names_each_process_and_whom_it_waited_for(tmp_path):
    model = write(tmp_path, "loop.yaml", """
        clock: {until: 100}
        aggregates:
          door: {type: source, params: {times: [0]}}
          ping: {type: delay, params: {time: 1}}
          pong: {type: delay, params: {time: 1}}
        links: [door.out -> ping.in, ping.out -> pong.in, pong.out -> ping.in]
        """)
    waited_for = {row[0].text: row[3].text
                  for row in Page(report_of(tmp_path, model)).part("machine").find(".//tbody")}
    assert set(waited_for) == {"door", "ping", "pong"}
    assert re.search(r"pong \([\d.]+ m?s\)", waited_for["ping"])
    assert re.search(r"ping \([\d.]+ m?s\)", waited_for["pong"])


def test_like_members_are_folded_and_what_is_left_out_is_said(tmp_path):
    page = Page(report_of(tmp_path, large_model(tmp_path)))
    assert "cell[137].finish is the bottleneck" in page.text("answer")
    boxes = page.drawn("node")
    assert set(boxes) == {"cell[*].door", "cell[*].cut", "cell[*].move", "cell[*].finish", "shipped"}
    assert "250 members" in boxes["cell[*].finish"] and "BOTTLENECK" in boxes["cell[*].finish"]
    charts = page.charts("time")
    assert next(iter(charts)) == "cell[137].finish.length"
    assert f"{1750 - len(charts):,} of 1,750 are left out" in page.text("time")
    assert "cell[*].finish.wait 250" in page.text("figures")


def test_of_many_unlike_aggregates_the_graph_has_the_bottleneck_and_its_neighbours(tmp_path):
    stations = {f"s{at}": {"type": "station", "params": {"service": 0.9 if at == 700 else 0.01}}
                for at in range(1000)}
    model = write(tmp_path, "chain.yaml", json.dumps({
        "clock": {"until": 200},
        "aggregates": {"door": {"type": "source", "params": {"interval": 1}}, **stations},
        "links": ["door.out -> s0.in", *(f"s{at}.out -> s{at + 1}.in" for at in range(999))]}))
    page = Page(report_of(tmp_path, model, "--group", "all"))
    assert {"s699", "s700", "s701"} <= set(page.drawn("node"))
    assert "971 of 1,001 boxes are left out" in page.text("flow")


@pytest.mark.parametrize("options", [[], ["--sweep", "note=</script><img>,<!--", "--replications", 2]])
def test_names_stay_text_and_the_page_refers_to_nothing_outside(tmp_path, options):
    page = Page(report_of(tmp_path, hostile_model(tmp_path), *options))
    assert page.root.find("head/title").text == HOSTILE + " · aggsim report"
    assert page.drawn("node")["odd"] == "odd " + HOSTILE_FILE
    assert f"kinds.value[{HOSTILE}]" in page.charts("spread")
    assert page.root.find(".//img") is None
    assert len(page.root.findall(".//script")) == 3
    addresses = [value for one in page.root.iter()
                 for key, value in one.items() if key.endswith(("src", "href"))]
    assert all(address.startswith(("#", "data:")) for address in addresses)


def test_the_chart_library_keeps_its_licence_notice(tmp_path):
    assert "Released under the MIT License" in Page(report_of(tmp_path, SHOP)).root.find(".//script").text


@pytest.mark.parametrize("dot, reason", [
    (None, "apt install graphviz"),
    ("echo out of memory >&2; exit 3", "dot exited with status 3: out of memory"),
    ("exec /bin/sleep 60", "dot took more than 10 s")])
def test_without_a_working_dot_the_page_says_why_and_is_otherwise_whole(tmp_path, dot, reason):
    if dot:
        write(tmp_path, "dot", f"#!/bin/sh\n{dot}\n", executable=True)
    page = Page(report_of(tmp_path, SHOP, env=os.environ | {"PATH": str(tmp_path)}))
    assert reason in page.text("flow")
    assert page.part("flow").find(".//tbody/tr/th").text == "barber"
    assert "barber.length" in page.charts("time")


@pytest.mark.parametrize("options", [[], ["--sweep", "damper=500,1000"]])
def test_a_solvers_own_figures_do_not_lead_the_page(tmp_path, options):
    answer = Page(report_of(tmp_path, CONFIGS / "quarter_car.yaml", *options)).text("answer")
    assert "height" in answer and "car.error" not in answer
