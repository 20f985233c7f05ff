"""Links between real ports with units. tests/coordinator/units has the spellings."""
import math

import pytest
from gadgets import fmu, gadget, mistakes, model, signals, table
from harness import write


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


def test_arrays_in_different_units_are_not_linked(tmp_path):
    parts = {"a": fmu(gadget(3), units={"doubled": "km"}), "b": fmu(gadget(3))}
    assert "converts only single reals" in mistakes(model(tmp_path, parts, ["a.doubled -> b.vector"]))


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
