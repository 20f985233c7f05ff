"""Seeded models that mix the features for operations keep every entity and unit, under any placement."""
import json
import random
from collections import Counter

import pytest
from harness import traced
from operations import model

ROSTER = '{"0:00-24:00": 2, "3:00-5:00": -2, "9:00-20:00": -1}'
COUNT = 40


def station(draw):
    parts = ['service: "uniform_int(0, 3)"', "channels: " + draw.choice(["1", "3", ROSTER])]
    parts += [draw.choice(options) for options in [
        ["off_shift: pause", "off_shift: finish"],
        ["discipline: priority, preempt: true", "order_by: -priority", "discipline: lifo"],
    ]]
    return "station " + ", ".join(parts + [part for part in [
        "needs: {a: 1, b: priority > 0}",
        'setup: "priority != previous(priority)", setup_needs: {b: 1}',
        'patience: "uniform_int(0, 6)"',
        "queue: 4",
        "admit: self.inside < 6",
        f'failures: {{up: "uniform_int(3, 12)", repair: "uniform_int(0, 2)", '
        f'while: {draw.choice(["busy", "always"])}, needs: {{b: {draw.randint(0, 1)}}}}}',
    ] if draw.random() < 0.6])


def random_model(folder, seed):
    draw = random.Random(seed)
    aggregates = {
        "door": f'source interval: "uniform_int(0, 3)", limit: {COUNT}, '
                'attributes: {priority: "uniform_int(0, 2)"}',
        "beds": f"pool size: {draw.choice(['4', ROSTER])}",
        "staff": f"pool kinds: {{a: {draw.choice(['1', ROSTER])}, b: 2}}, "
                 f"overtake: {draw.choice(['true', 'false'])}, "
                 f"discipline: {draw.choice(['fifo', 'priority'])}",
        "first": station(draw), "left": station(draw), "right": station(draw),
        "both": "join take: [left, right], by: id", "door_b": "gate open: hour() % 4 > 0",
        "steel": "stock level: 3, reorder: 1, up_to: 5, lead: 2"}
    links = ["door.out -> beds.seize", "beds.seized -> first.in", "both.out -> door_b.in",
             "door_b.out -> steel.take",
             "steel.taken -> beds.release", "beds.released -> exit.in"]
    for name in "first", "left", "right":
        links.append(f"{name}.crew <-> staff.lend")
        targets = ["left.in", "right.in"] if name == "first" else [f"both.{name}"]
        links += [f"{name}.{way} -> {to}" for way in ("out", "rejected", "abandoned") for to in targets]
    step = draw.choice(["", "", ", step: 0.75"])
    return model(folder, aggregates, links, f"{{unit: 1 h, origin: 2026-01-05, until: 1500{step}}}")


def check_loans(signals):
    """Every loan of an entity ends, each is granted once at most, and no more of `b` is out than there is."""
    asked, held = {}, Counter()
    for signal in signals:
        value = signal["value"]
        loan = value.get("loan")
        of_b = sum(int(units["count"]) for units in value.get("amount", []) if units["kind"] == "b")
        if signal["from"] == "staff.lend" and loan in asked:
            assert loan not in held
            held[loan] = asked[loan][0]
            assert held.total() <= 2
        elif value.get("gives_back") and value.get("amount"):
            held[loan] -= of_b
        elif value.get("gives_back"):
            del asked[loan], held[loan]
        elif signal["from"].endswith(".crew"):
            asked[loan] = of_b, value.get("urgent")
    assert all(is_repair for _, is_repair in asked.values())


@pytest.mark.parametrize("seed", range(40))
def test_no_entity_or_unit_is_lost_or_made(tmp_path, seed):
    path = random_model(tmp_path, seed)
    statistics, trace = traced(path, tmp_path, "--group", "all")
    signals = [json.loads(line) for line in trace.splitlines()]
    left = [signal["value"]["id"] for signal in signals if signal["from"] == "beds.released"]
    assert len(left) == len(set(left)) == COUNT
    assert [statistics[name]["last"] for name in ("beds.busy", "staff.busy[a]", "both.length")] == [0, 0, 0]
    check_loans(signals)
    if seed % 4 == 0:
        assert (statistics, trace) == traced(path, tmp_path)
    if seed % 2 == 0:
        assert (statistics, trace) == traced(path, tmp_path, "--transport", "shared")
