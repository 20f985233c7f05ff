"""Links between real ports with units. tests/coordinator/units has the spellings."""
import math
import shutil

import bare_hosts
import pytest
from gadgets import fmu, gadget, mistakes, model, signals, table
from harness import ROOT, aggsim, write


def meter(unit):
    return {"type": "formula", "params": {"inputs": ["v"], "value": "v", "units": {"v": unit}}}


def test_each_link_of_an_output_converts_for_itself_and_the_trace_keeps_what_was_sent(tmp_path):
    parts = {"t": table({1: 100}, units={"out": "degC"}),
             "f": meter("degF"), "k": meter("K"), "bare": meter("")}
    links = ["t.out -> f.v", {"from": "t.out", "to": "k.v", "delay": 1}, "t.out -> bare.v"]
    path = model(tmp_path, parts, links, watch=["f.out", "k.out", "bare.out"], until=2)
    last = {port: sent[-1] for port, sent in signals(path).items()}
    assert last == {"t.out": (1, 100), "f.out": (1, 212), "k.out": (2, 373.15), "bare.out": (1, 100)}


@pytest.mark.parametrize("version", [2, 3])
def test_an_fmu_defines_its_own_units(tmp_path, version):
    links = {"x": "cm", "spin": "rad/s", "heat": "degF", "rise": "K"}
    parts = {"g": fmu(gadget(version))} | {port: meter(unit) for port, unit in links.items()}
    sent = signals(model(tmp_path, parts, [f"g.{port} -> {port}.v" for port in links],
                         watch=[f"{port}.out" for port in links], until=1))
    assert [sent[f"{port}.out"][-1][1] for port in links] == pytest.approx([50, math.pi, 212, 10])


def test_units_overrules_what_an_fmu_declares(tmp_path):
    path = model(tmp_path, {"g": fmu(gadget(2), units={"x": "min"}), "m": meter("s")}, ["g.x -> m.v"],
                 watch=["m.out"], until=1)
    assert signals(path)["m.out"][-1] == (1, 30)


def test_each_element_of_an_array_is_converted(tmp_path):
    parts = {"a": fmu(gadget(3), units={"doubled": "degC"}), "b": fmu(gadget(3), units={"vector": "degF"})}
    sent = signals(model(tmp_path, parts, ["a.doubled -> b.vector"], watch=["b.doubled"], until=1))
    assert sent["a.doubled"][-1] == (1, [2, 4, 6])
    assert sent["b.doubled"][-1][1] == pytest.approx([2 * 35.6, 2 * 39.2, 2 * 42.8])


def with_old_host(folder, form, links):
    shutil.copy(ROOT / "tests/e2e/hosts/old_arrays.py", bare_hosts.prepare(folder))
    parts = {"a": fmu(gadget(3), units={"doubled": "cm"}), "b": fmu(gadget(3)),
             "old": {"command": ["./old_arrays.py", form], "params": {"time": 1}}}
    return model(folder, parts, links, watch=["b.doubled"], until=3)


THROUGH_OLD_HOST = ["a.doubled -> old.in", "old.out -> b.vector"]


def test_arrays_to_and_from_an_older_host_are_converted_for_it(tmp_path):
    sent = signals(with_old_host(tmp_path, "unpacked", THROUGH_OLD_HOST))
    assert sent["b.doubled"][-1][1] == pytest.approx([40, 80, 120])


@pytest.mark.parametrize("form, complaint", [("cut_short", "it is no aggsim.v1.Reals"), ("empty", "vector")])
def test_a_wrong_array_fails_the_run(tmp_path, form, complaint):
    assert complaint in aggsim("run", with_old_host(tmp_path, form, THROUGH_OLD_HOST), status=1).stderr


def test_an_older_host_is_not_asked_to_convert_an_array_on_its_own_link(tmp_path):
    assert "cannot convert arrays" in mistakes(with_old_host(tmp_path, "unpacked", ["old.out -> old.in"]))


def test_a_mismatch_is_a_mistake_at_the_line_of_its_link(tmp_path):
    errors = mistakes(write(tmp_path, "model.yaml", """
        aggregates:
          far: {type: table, params: {points: {0: 1}, units: {out: m}}}
          late: {type: probe, params: {units: {in: s}}}
          odd: {type: probe, params: {units: {in: furlongz}}}
        links:
          - far.out -> late.in
          - far.out -> odd.in
        """))
    assert 'model.yaml:6: from far.out to late.in, the unit "m" cannot be converted to "s"' in errors
    assert 'model.yaml:7: from far.out to odd.in, the unit "furlongz" is unknown' in errors
