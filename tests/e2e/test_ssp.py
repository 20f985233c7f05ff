"""SSP systems, run and imported. The FMU `gain` gives y = k u + b."""
import json
import math
import os
import re
import shutil
import zipfile

import pytest
from gadgets import gadget, repacked, reworded
from harness import aggsim, rows_of, run, write
from pytest import approx
from ssp_systems import (binding, component, connection, connector, description, entry, linear, mapping,
                         parameter_set, system, tag, write_archive)
from strict_fmus import strict_fmu

TOP = "SystemStructure.ssd"
GADGET = "resources/gadget.fmu"
DEFINITION = "application/x-ssp-definition"


@pytest.fixture(scope="module")
def gain_fmu(tmp_path_factory):
    return strict_fmu(tmp_path_factory.mktemp("fmus"), "gain")


@pytest.fixture
def pack(tmp_path, gain_fmu):
    """Writes plant.ssp from the parts of its root system."""
    def write_system(*parts, files=None, start=None, stop=1, **more):
        return write_archive(tmp_path / "plant.ssp", {
            TOP: description(system("root", *parts, **more), start, stop), "resources/gain.fmu": gain_fmu,
            GADGET: gadget(3), **(files or {})})
    return write_system


def constant(name, value, unit=None):
    return component(name, connectors=[connector("y", "output", unit)],
                     bindings=[binding({"b": float(value)})])


def gain(name, unit=None, **values):
    return component(name, connectors=[connector("u", "input", unit)],
                     bindings=[binding(values)] * bool(values))


def signals_of(path, *words):
    """The rows of a run that gives no warning."""
    out = path.parent / "out"
    assert run(path, "--set", "period=0.25", "--out", out, "--overwrite", *words)["warnings"] == []
    return rows_of(out / "signals.csv")


def final(path, *names):
    last = signals_of(path)[-1]
    return [float(last[name]) for name in names]


def imported(path):
    aggsim("import", path, path.parent / "imported")
    return (path.parent / "imported/model.yaml").read_text()


def line_of(path, text, name=TOP):
    lines = zipfile.ZipFile(path).read(name).decode().splitlines()
    return f"plant.ssp/{name}:{next(number for number, line in enumerate(lines, 1) if text in line)}: "


def refusal(path):
    return aggsim("check", path, status=2, timeout=20).stderr


def test_a_chain_has_no_lag_and_every_output_is_recorded(pack):
    path = pack([component("ramp", GADGET), gain("a", k=2.0), gain("b", k=3.0)],
                [connection("ramp/x", "a/u"), connection("b/u", "a/y")])
    rows = signals_of(path)
    assert [(float(row["time"]), float(row["b.y"])) for row in rows] == [(t / 4, approx(3 * t / 4))
                                                                         for t in range(5)]
    assert {"ramp.x", "ramp.greeting", "ramp.total", "ramp.last_step_1", "a.y"} < set(rows[0])


def test_the_imported_model_gives_the_same_record(pack, tmp_path):
    inner = system("sub", [gain("part", k=2.0)], [connection("in", "part/u", linear(3))],
                   [connector("in", "input")])
    path = pack([constant("source", 5), inner], [connection("source/y", "sub/in")])
    rows = signals_of(path)
    imported(path)
    path.unlink()
    assert sorted(os.listdir(tmp_path / "imported")) == ["gain.fmu", "model.yaml", "sub.yaml"]
    assert signals_of(tmp_path / "imported/model.yaml") == rows
    assert float(rows[-1]["sub.part.y"]) == 30


def test_a_bare_description_runs_from_its_folder(pack, tmp_path):
    zipfile.ZipFile(pack([constant("a", 4)])).extractall(tmp_path / "plain")
    assert final(tmp_path / "plain" / TOP, "a.y") == [4]
    assert run(TOP, cwd=tmp_path / "plain")["model"] == "plant"


def test_the_run_lasts_from_start_time_to_stop_time(pack, tmp_path):
    path = pack([component("clock", "ramp.fmu")], files={"ramp.fmu": strict_fmu(tmp_path, "ramp")},
                start=10.1, stop=10.4)
    assert final(path, "time", "clock.y") == [0.3, approx(10.4)]


def test_a_system_with_no_stop_time_needs_until(pack):
    path = pack([constant("a", 1)], stop=None)
    assert "give --until" in aggsim("run", path, status=2).stderr
    assert float(signals_of(path, "--until", "2")[-1]["time"]) == 2


@pytest.mark.parametrize("source, stop, period", [(GADGET, 50, "1 s"), ("resources/gain.fmu", 50, "0.01 s"),
                                                  ("resources/gain.fmu", None, "0.001 s")])
def test_the_period_is_what_the_fmus_suggest_or_a_part_of_the_run(pack, source, stop, period):
    assert f"  period: {period}\n  tolerance: none\n" in imported(pack([component("a", source)], stop=stop))


def test_a_component_chooses_model_exchange(pack, tmp_path):
    path = pack([constant("one", 1), component("a", "lag.fmu", implementation="ModelExchange"),
                 component("b", "lag.fmu", implementation="CoSimulation")], [connection("one/y", "a/u")],
                files={"lag.fmu": strict_fmu(tmp_path, "lag", interface="both")})
    assert final(path, "a.x") == approx([1 - math.exp(-1)])
    assert ["interface: exchange" in part for part in imported(path).split("\n  b:")] == [True, False]


def test_signals_pass_through_nested_systems(pack):
    ends = [connector("in", "input"), connector("out", "output"), connector("unused", "input")]
    wire = system("wire", [], [connection("in", "out")], ends)
    inner = system("inner", [gain("part", k=2.0)], [connection("in", "part/u"), connection("part/y", "out")],
                   ends)
    outer = system("outer", [inner, wire, system("empty")],
                   [connection("in", "inner/in"), connection("inner/out", "wire/in"),
                    connection("out", "wire/out")],
                   ends)
    path = pack([constant("source", 3), outer, gain("last", b=1.0)],
                [connection("source/y", "outer/in"), connection("source/y", "outer/unused"),
                 connection("outer/out", "last/u"), connection("last/y", "same"),
                 connection("last/y", "half", linear(0.5))],
                [connector("same", "output"), connector("half", "output")])
    assert final(path, "outer.inner.part.y", "outer.out", "last.y", "half.out") == [6, 6, 7, 3.5]


def test_links_carry_every_type_and_elements_of_arrays(pack):
    path = pack([component("a", GADGET, bindings=[binding({"n": 2, "word": "you"})]), component("b", GADGET),
                 gain("c")],
                [connection("a/off", "b/on"), connection("a/greeting", "b/word"),
                 connection("a/doubled", "b/vector"),
                 connection("a/total", "b/n"),
                 connection("b/doubled", "c/u", linear(offset=1), startIndices="3")])
    last = signals_of(path)[-1]
    assert (last["b.greeting"].count("you"), last["b.off"], float(last["c.y"])) == (1, "0", 13)
    assert len(last["b.greeting"]) > len(last["a.greeting"]) and int(last["b.total"]) > 0


def test_a_component_may_be_a_description_an_archive_or_a_system_of_the_same_file(pack, tmp_path, gain_fmu):
    def cell(b, **attributes):
        return system("cell", [component("part", "gain.fmu", bindings=[binding({"b": b})])],
                      bindings=[binding({"part.u": 1.0})], **attributes)
    inner = write_archive(tmp_path / "inner.ssp",
                          {TOP: description(cell(20.0)), "B.ssd": description(cell(30.0)),
                           "gain.fmu": gain_fmu})
    package = "application/x-ssp-package"
    path = pack([component("a", "resources/my%20cell.ssd", type=DEFINITION,
                           bindings=[binding({"part.u": 2.0})]),
                 component("b", "inner.ssp", type=package), component("c", "inner.ssp#B.ssd", type=package),
                 cell(40.0, id="first"), component("d", "#first", type=DEFINITION)],
                files={"resources/my cell.ssd": description(cell(10.0), version="1.0"), "inner.ssp": inner,
                       "gain.fmu": gain_fmu})
    assert final(path, *(f"{name}.part.y" for name in "abcd")) == [12, 21, 31, 41]


def test_later_and_outer_bindings_take_precedence(pack):
    parts = [component(name, bindings=[binding({"b": 1.0}), binding({"b": 2.0})]) for name in "pqr"]
    inner = system("sub", parts, bindings=[binding({"q.b": 3.0, "r.b": 3.0})])
    path = pack([inner], bindings=[binding({"sub.r.b": 4.0}), binding({"b": 5.0}, prefix="sub.r.")])
    assert final(path, "sub.p.y", "sub.q.y", "sub.r.y") == [2, 3, 5]


def test_a_mapping_renames_converts_and_transforms(pack):
    parts = [component(name, connectors=[connector("b", "parameter", "mm")]) for name in "pqrs"]
    entries = mapping(entry("set.gap", "p.b"), entry("set.gap", "q.b", linear(2, 1)),
                      entry("set.gap", "r.b", linear(2, 1), suppressUnitConversion="true"))
    path = pack(parts, bindings=[binding(source="resources/a.ssv", ssm="resources/a.ssm", prefix="set.")],
                files={"resources/a.ssv": parameter_set({"gap": (2.0, "span"), "s.b": 9.0}),
                       "resources/a.ssm": entries})
    assert final(path, "p.y", "q.y", "r.y", "s.y") == approx([500, 1001, 5, 0])


def test_values_may_lie_inside_the_fmu(pack, tmp_path, gain_fmu):
    fmu = repacked(gain_fmu, tmp_path,
                   lambda files: files.update({"resources/own.ssv": parameter_set({"b": 7.0})}))
    path = pack([component("a", bindings=[binding(source="resources/own.ssv", sourceBase="component")])],
                files={"resources/gain.fmu": fmu})
    assert final(path, "a.y") == [7]


def test_a_parameter_connector_hands_its_value_down(pack):
    inner = system("sub", [gain("p", b=9.0), gain("q")],
                   [connection("gap", "p/b", linear(offset=1)), connection("gap", "q/u")],
                   [connector("gap", "parameter", "mm")], [binding({"gap": 1.0})])
    path = pack([inner], [connection("width", "sub/gap")], [connector("width", "parameter", "span")],
                [binding({"width": (1.0, "m")})])
    assert final(path, "sub.p.y", "sub.q.y") == approx([1001, 1000])


def test_a_constant_of_one_fmu_sets_a_parameter_of_another(pack, tmp_path):
    fmu = reworded(gadget(3), tmp_path, 'causality="output" unit="turns"',
                   'variability="constant" start="30"')
    path = pack([component("g", GADGET, [connector("spin", "constant")]), gain("a")],
                [connection("g/spin", "a/b", linear(2))], files={GADGET: fmu})
    assert final(path, "a.y") == [60]


def test_values_of_every_type_reach_the_fmu(pack):
    def table(kind, source, target):
        return tag(f"ssc:{kind}MappingTransformation", tag("ssc:MapEntry", source=source, target=target))
    values = {"size": b'<ssv:UInt64 value="2"/>', "vector": b'<ssv:Float32 value="250 500" unit="mm"/>',
              "small": b'<ssv:Int8 value="1 2 3 4"/><ssc:Dimension size="2"/><ssc:Dimension size="2"/>'}
    mapped = binding({"count": 1, "flag": False, "fault": b'<ssv:Enumeration value="fine"/>'},
                     entry("count", "n", table("Integer", 1, 5)),
                     entry("flag", "on", table("Boolean", "0", "true")),
                     entry("fault", "fault", table("Enumeration", "fine", "none")))
    path = pack([component("g", GADGET, bindings=[binding(values), mapped]), gain("a")],
                [connection("g/doubled", "a/u", startIndices="2")])
    last = signals_of(path)[-1]
    assert (float(last["a.y"]), last["g.total"], last["g.off"]) == (1, "20", "0")
    assert "small: [[1, 2], [3, 4]]" in imported(path)


def test_connections_convert_units_and_then_transform(pack):
    targets = {"plain": {}, "line": {}, "raw": {"suppressUnitConversion": "true"},
               "raw_line": {"suppressUnitConversion": "1"}}
    path = pack([constant("a", 2, "span"), *(gain(name, "mm") for name in targets)],
                [connection("a/y", f"{name}/u", *[linear(-2, -1)] * ("line" in name), **more)
                 for name, more in targets.items()])
    assert final(path, *(f"{name}.y" for name in targets)) == approx([500, -1001, 2, -5])


def test_a_system_connector_has_its_own_unit_or_that_behind_it(pack):
    inner = system("sub", [gain("bare"), gain("metric", "m"), gain("behind", "mm")],
                   [connection("in", "bare/u"), connection("in", "metric/u"), connection("open", "behind/u")],
                   [connector("in", "input", "mm"), connector("open", "input")])
    path = pack([constant("a", 2, "span"), inner],
                [connection("a/y", "sub/in"), connection("a/y", "sub/open", linear(offset=1))])
    assert final(path, "sub.bare.y", "sub.metric.y", "sub.behind.y") == approx([500, 0.5, 501])


def test_a_difference_of_temperatures_takes_no_offset(pack):
    inner = system("sub", [gain("rise")], [connection("in", "rise/u")], [connector("in", "input", "K")])
    path = pack([component("g", GADGET), gain("heat", "degF"), inner],
                [connection("g/heat", "heat/u"), connection("g/rise", "sub/in")])
    assert final(path, "heat.y", "sub.rise.y") == approx([212, 10])


def test_names_are_made_plain_and_stay_distinct(pack):
    names = {"front axle": "front_axle_2", "front_axle": "front_axle", "run": "run_2", "system": "system",
             "null": "null", "Räder[1]": "Räder_1", "$\n": "unnamed", "a.b": "a_b"}
    path = pack([*(constant(name, index) for index, name in enumerate(names)), system("a", [gain("b")]),
                 component("g", GADGET, [connector("der(x)", "local")]), gain("rate")],
                [connection("g/der(x)", "rate/u")], bindings=[binding({"a.b.u": 100.0})])
    assert final(path, *(f"{name}.y" for name in names.values())) == [0, 1, 2, 3, 4, 5, 6, 107]
    assert final(path, "a.b.y", "g.der_x", "rate.y") == [100, 0.5, 0.5]


def test_texts_stay_as_they_are(pack):
    texts = ["$period $(1) $$", "a\nb: \"c\" # 'd' \\", "", " x ", "null", "~", "[1, 2]", "*a", "- é\u00a0\t",
             "<<"]
    path = pack([component(f"g{index}", GADGET, bindings=[binding({"word": text})])
                 for index, text in enumerate(texts)])
    last = signals_of(path)[-1]
    salutation = last["g2.greeting"]
    assert [last[f"g{index}.greeting"].removeprefix(salutation) for index in range(len(texts))] == texts


def test_a_value_that_fits_nothing_gets_a_warning_unless_its_file_has_other_uses(pack):
    path = pack([component("a", bindings=[binding({"kk": 1.0}), binding(source="shared.ssv")])],
                files={"shared.ssv": parameter_set({"b": 1.0, "other": 2.0})})
    [warning] = run(path)["warnings"]
    assert line_of(path, "<ssd:ParameterBinding>") + '"a" has no variable or connector "kk"' in warning


def test_an_experiment_resumes_and_its_report_needs_no_archive(pack, tmp_path):
    inner = system("sub", [constant("a", 1)])
    words = ["--sweep", "period=0.25,0.5", "--out", "study", "--json"]
    path = pack([inner])
    aggsim("run", path.name, *words, cwd=tmp_path)
    saved = {name: (tmp_path / "study" / name).read_bytes() for name in ("runs.saved", "signals.csv")}
    aggsim("run", path.name, *words, cwd=tmp_path)
    assert {name: (tmp_path / "study" / name).read_bytes() for name in saved} == saved
    pack([system("sub", [constant("a", 2)])])
    assert "--overwrite" in aggsim("run", path.name, *words, cwd=tmp_path, status=2).stderr
    path.unlink()
    (tmp_path / "study/report.html").unlink()
    aggsim("report", tmp_path / "study")
    assert "sub.a" in (tmp_path / "study/report.html").read_text()


def test_a_run_leaves_no_folder_and_names_none(pack, tmp_path, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("t")
    path = pack([constant("a", 1)])
    aggsim("run", path, "--out", tmp_path / "out", env=os.environ | {"TMPDIR": str(scratch)})
    assert os.listdir(scratch) == []
    assert str(scratch) not in json.dumps(json.loads((tmp_path / "out/results.json").read_text()))


def test_graph_draws_the_system(pack):
    assert "first" in aggsim("graph",
                             pack([constant("first", 1), gain("b")], [connection("first/y", "b/u")])).stdout


def test_a_trace_cannot_replace_the_archive(pack):
    path = pack([constant("a", 1)])
    assert "would overwrite" in aggsim("run", path, "--trace", path, status=2).stderr
    assert zipfile.is_zipfile(path)


def test_import_replaces_nothing(pack, tmp_path):
    path = pack([constant("a", 1)])
    own = write(tmp_path, "mine/model.yaml", "mine")
    assert '"model.yaml"' in aggsim("import", path, own.parent, status=2).stderr
    assert "is not a folder" in aggsim("import", path, own, status=2).stderr
    own.rename(own.with_name("other.yaml"))
    own.with_name("gain.fmu").symlink_to(tmp_path / "absent")
    assert '"gain.fmu"' in aggsim("import", path, own.parent, status=2).stderr
    own.with_name("gain.fmu").unlink()
    assert os.listdir(own.parent) == ["other.yaml"]
    aggsim("import", path, own.parent)
    assert own.with_name("other.yaml").read_text() == "mine" and own.exists()


def test_all_mistakes_are_named_with_their_lines(pack):
    table = tag("ssc:IntegerMappingTransformation")
    elements = [
        ("SignalDictionaryReference", tag("ssd:SignalDictionaryReference", name="bus"), "not supported"),
        ("modelica", component("m", type="text/x-modelica"), "not supported"),
        ("sketch", component("sketch", None), "has no source"),
        ("Scheduled", component("s", implementation="ScheduledExecution"), "not supported"),
        ("ModelExchange", component("e", implementation="ModelExchange"), "no ModelExchange implementation"),
        ("gian", component("typo", "resources/gian.fmu"), 'did you mean "resources/gain.fmu"'),
        ("../", component("up", "resources/../../gain.fmu"), "outside the archive"),
        ("%2E", component("coded", "%2E%2E/gain.fmu"), "outside the archive"),
        ("file:", component("absolute", "file:///gain.fmu"), "absolute or remote"),
        ("https:", component("remote", "https://example.invalid/gain.fmu"), "absolute or remote"),
        ('"uu"', component("c", connectors=[connector("uu", "input")]), 'no variable "uu"'),
        ('"y" kind', component("k", connectors=[connector("y", "input")]), "causality"),
        ("text/csv", component("csv", bindings=[binding(source="a.csv", type="text/csv")]), "not supported"),
        ('name="b"', component("v", bindings=[binding({"b": "uniform(0, 1)"})]), "the value is a string"),
        ('name="k">', component("w", bindings=[binding({"k": b'<ssv:Real value="1,5"/>'})]),
         "not a finite number"),
        ('name="spin"', component("o", GADGET, bindings=[binding({"spin": 1.0})]), "computes or fixes"),
        ('name="stop_at"', component("t", GADGET, bindings=[binding({"stop_at": (1.0, "m")})]),
         "cannot be converted")]
    connections = [
        ('"blob"', connection("g/blob", "h/u"), "is binary"),
        ('"total"', connection("g/total", "h/n", table), "not between running FMUs"),
        ('"off"', connection("g/off", "h/on", linear(2)), "takes a real"),
        ('"doubled"', connection("g/doubled", "h/vector", linear(2)), "is an array"),
        ('"bias"', connection("g/y", "h/bias"), "only be set before the run"),
        ('"heat"', connection("g/heat", "h/x"), "both give"),
        ('"rise"', connection("g/rise", "h/bias"), "already takes"),
        ('"nobody"', connection("nobody/y", "g/u"), "no element"),
        ('Connector="either"', connection("either", "g/u"), "kind inout"),
        ("factr", connection("h/y", "g/u", tag("ssc:LinearTransformation", factr=2)),
         'did you mean "factor"'),
        ('Element="wire"', connection("wire/out", "wire/in"), "loop of connectors")]
    wire = system("wire", [], [connection("in", "out")],
                  [connector("in", "input"), connector("out", "output")])
    path = pack([*(xml for _, xml, _ in elements), component("g", GADGET), component("h", GADGET), wire],
                [xml for _, xml, _ in connections], [connector("either", "inout")])
    lines = refusal(path).splitlines()
    for mark, _, message in elements + connections:
        assert any(line_of(path, mark) in line and message in line for line in lines), (mark, lines)


def test_what_a_host_finds_is_shown_in_the_original(pack, tmp_path):
    no_binary = repacked(gadget(2), tmp_path, lambda files: files.pop("binaries/linux64/gadget2.so"))
    inner = system("sub", [component("g", GADGET, bindings=[binding(source="a.ssv")])])
    path = pack([inner, component("bare", "bare.fmu")], files={"a.ssv": parameter_set({"bias": 11.0}),
                                                               "bare.fmu": no_binary})
    said = refusal(path)
    assert re.search(line_of(path, "bias", "a.ssv") + ".*at most 10", said)
    assert re.search(line_of(path, '"bare"') + ".*names bare.fmu, which", said)


@pytest.mark.parametrize("files, message", [
    ({TOP: ""}, "the file is empty"),
    ({TOP: "<!-- \0 --><a/>"}, "a zero byte"),
    ({"../evil": "x"}, "would lie outside its folder"),
    ({TOP: "<a>\n<b>\n</a>"}, f"{TOP}:3: this is not valid XML"),
    ({TOP: description(system("root"), version="3.0")}, 'SSP version "3.0" is not supported'),
    ({TOP: description(system("root"))}, "has no FMU"),
    ({TOP: description(system("root", [gain("a")]), start=2)}, "stopTime is before startTime"),
    ({"resources/gain.fmu": "text"}, "no zip archive")])
def test_a_faulty_archive_is_refused(pack, files, message):
    assert message in refusal(pack([gain("a")], files=files))


def test_cycles_deep_nesting_and_endless_growth_are_refused(pack):
    def including(name, count):
        return [component(f"c{index}", name, type=DEFINITION) for index in range(count)]
    assert "includes itself" in refusal(pack(including("a.ssd", 2), files={
        "a.ssd": description(system("a", including(TOP, 2)))}))
    deep = '<ssd:System name="s"><ssd:Elements>' * 100_000 + "</ssd:Elements></ssd:System>" * 100_000
    assert "nested more than 32 deep" in refusal(pack([deep]))
    levels = {f"{level}.ssd": description(system("s", including(f"{level + 1}.ssd", 10 * (level < 20))))
              for level in range(21)}
    assert "more than 10,000 components" in refusal(pack(including("0.ssd", 1), files=levels))


def test_the_deepest_nesting_that_is_allowed_runs(pack):
    inner = constant("a", 1)
    for _ in range(32):
        inner = system("s", [inner])
    assert final(pack([inner]), "s." * 32 + "a.y") == [1]


def test_a_link_cannot_lead_out_of_the_folder_of_a_description(tmp_path, gain_fmu):
    path = write(tmp_path, "plant/a.ssd", description(system("root", [component("a", "gain.fmu")])))
    (tmp_path / "plant/gain.fmu").symlink_to(shutil.copy(gain_fmu, tmp_path))
    assert "outside the folder" in refusal(path)
