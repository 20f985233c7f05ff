"""A delay that carries reals, and one that loses signals."""
import pytest
from gadgets import mistakes, model, signals, table
from harness import aggsim, run
from operations import figures, line, sent

COUNTER = {"type": "ode", "params": {"states": {"x": 0}, "rates": {"x": 1}, "period": 1}}


def radio(folder, source=COUNTER, output="x", until=4000, seen=None, **params):
    parts = {"meter": source, "air": {"type": "delay", "params": {"carries": "real", **params}},
             "seen": {"type": "probe", "params": seen or {}}}
    return model(folder, parts, [f"meter.{output} -> air.in", "air.out -> seen.in"], until=until)


def test_reals_leave_after_their_own_times_and_may_overtake(tmp_path):
    path = radio(tmp_path, table({0: 10, 1: 20, 2: 20}), "out", time="if(now < 1, 5, 1)")
    assert signals(path)["air.out"] == [(2, 20), (3, 20), (5, 10)]


@pytest.mark.parametrize("port", ["in", "out"])
def test_both_ports_have_the_unit_of_either(tmp_path, port):
    path = radio(tmp_path, table({0: 2}, units={"out": "km"}), "out", seen={"units": {"in": "cm"}},
                 time=1, units={port: "m"})
    assert signals(path)["air.out"] == [(1, 2000)]
    assert run(path)["statistics"]["seen.value"]["last"] == 200000


def test_a_share_is_lost_and_the_rest_keep_their_times(tmp_path):
    arrived = [set(signals(radio(tmp_path, time="exponential(2)", **loss))["air.out"])
               for loss in ({}, {"loss": 0.1}, {"loss": 0.25})]
    assert arrived[0] > arrived[1] > arrived[2]
    found = run(tmp_path / "model.yaml")["statistics"]
    assert found["air.lost"]["count"] == pytest.approx(1000, rel=0.1)
    assert found["air.lost"]["count"] + len(arrived[2]) + found["air.inside"]["last"] == 4001


def test_an_entitys_attributes_may_decide_its_loss(tmp_path):
    path = line(tmp_path, "times: [0, 1, 2, 3], attributes: {odd: now % 2}", "delay time: 1, loss: odd")
    assert sent(path, "part.out") == [(1, 1), (3, 3)]
    assert figures(path)["part.lost"]["count"] == 2


def test_there_is_no_count_of_the_lost_without_loss(tmp_path):
    found = figures(line(tmp_path, "times: [0]", "delay time: 1"))
    assert [name for name in found if name.startswith("part.")] == ["part.inside"]


def test_an_input_may_cut_the_link(tmp_path):
    air = {"type": "delay", "params": {"carries": "real", "time": 1, "inputs": "cut", "loss": "cut"}}
    parts = {"meter": table({1: 1, 3: 3, 5: 5}), "storm": table({2: 1, 4: 0}), "air": air}
    path = model(tmp_path, parts, ["meter.out -> air.in", "storm.out -> air.cut"], watch=["air.out"], until=9)
    assert signals(path)["air.out"] == [(2, 1), (6, 5)]


@pytest.mark.parametrize("params, complaint", [
    ({"loss": 25}, "must be a chance from 0 to 1"),
    ({"time": "age"}, '"age", but a real has no attributes'),
    ({"loss": "size / 9"}, '"size", but a real has no attributes'),
    ({"units": {"in": "m", "out": "km"}}, "share one unit"),
    ({"carries": "entity", "units": {"in": "m"}}, "no real port"),
    ({"carries": "entity"}, "link ports of one type"),
    ({"carries": "reels"}, "real"),
])
def test_a_wrong_parameter_is_a_mistake(tmp_path, params, complaint):
    assert complaint in mistakes(radio(tmp_path, **{"time": 1} | params))


def test_a_loss_that_grows_past_one_fails_the_run(tmp_path):
    errors = aggsim("run", radio(tmp_path, time=1, loss="now / 2"), status=1).stderr
    assert '"loss" is 1.5, but must be a chance from 0 to 1' in errors


def test_describe_lists_the_ports_and_the_count():
    first_words = {row.split()[0] for row in aggsim("describe", "delay").stdout.splitlines() if row.strip()}
    assert {"in", "out", "carries", "loss", "lost"} <= first_words
