"""Seeded models with solvers give one trace under every placement."""
import json
import os
import random

import pytest
from harness import traced, write
from solvers import BALL, alone, strict


def random_part(folder, draw):
    """An aggregate, with its real inputs and outputs. All can restore their states."""
    version, interface = draw.choice([2, 3]), draw.choice(["cosimulation", "exchange"])
    k = round(draw.uniform(-0.45, 0.45), 2)

    def fmu(kind, params=None, **abilities):
        return strict(folder, kind, version, interface, params, solver=False,
                      interpolates=draw.random() < 0.7,
                      **abilities)

    saw = {"states": {"x": "uniform(0, 1)"}, "rates": {"x": "1 + abs(u)"}, "stiff": draw.random() < 0.3,
           "events": {"wrap": {"when": "x > 1", "set": {"x": "uniform(0, 0.5)"}}}}
    events = {"event_mode": True, "early_return": True} if version == 3 else {}
    return draw.choice([
        lambda: (fmu("gain", {"start": {"k": k, "b": 1}}), ["u"], ["y"]),
        lambda: (fmu("lag"), ["u"], ["x"]),
        lambda: (fmu("ball", **events), [], ["h"]),
        lambda: (alone("ode", inputs=["u"], **saw), ["u"], ["x"]),
        lambda: (alone("ode", **BALL), [], ["h"]),
        lambda: (alone("formula", inputs=["a", "b"], value=f"{k} * (a + sin(b)) + cos(now)"), ["a", "b"],
                 ["out"]),
        lambda: (alone("table", points={t / 4: draw.randint(-2, 2) for t in range(1, 8, draw.randint(1, 3))}),
                 [], ["out"]),
        lambda: (alone("watch", inputs=["x"], when="x > 0.5", lasting=draw.choice([0, 0.1])), ["x"], []),
    ])()


def random_model(folder, seed, grouped):
    draw = random.Random(seed)
    aggregates = {"feeder": alone("reduce"), "seen": alone("probe"), "exit": alone("sink"),
                  "air": alone("delay", carries="real", time="uniform(0.01, 0.4)", loss=0.2)}
    links = ["feeder.mean -> air.in", "feeder.sum -> seen.in"]
    inputs, outputs = [], ["air.out"]
    for index in range(draw.randint(4, 9)):
        part, its_inputs, its_outputs = random_part(folder, draw)
        if index < 2 or draw.random() < 0.7 or part["type"] == "formula":
            part["solver"] = f"s{index % 2}"
        if part["type"] in ("fmu", "ode") and ("solver" not in part or draw.random() < 0.2):
            part["params"]["period"] = draw.choice([0.25, 0.5])
        aggregates[f"p{index}"] = part
        inputs += [f"p{index}.{name}" for name in its_inputs]
        outputs += [f"p{index}.{name}" for name in its_outputs]
        links += [f"p{index}.out -> exit.in"] * (part["type"] == "watch")
    links += [{"from": draw.choice(outputs), "to": to, "delay": draw.choice([0, 0, 0, 0.15])}
              for to in inputs]
    for name, unit in ("array0", "m"), ("array1", "cm"):
        params = {"period": 0.25, "units": {"x": unit}, "ports": {"first": "x[1]"}}
        aggregates[name] = strict(folder, "vector", 3, params=params, solver=False)
        aggregates[name] |= draw.choice([{}, {"solver": "s0"}, {"solver": "s1"}])
        outputs.append(f"{name}.first")
    links += ["array0.x -> array1.u", "array1.x -> array0.u"]
    links += [f"{port} -> feeder.in" for port in outputs[1:]]
    solvers = {name: {"period": draw.choice([0.1, 0.25]), "tolerance": draw.choice(["none", 1e-4])}
               for name in ("s0", "s1")}
    for aggregate in aggregates.values() if grouped else []:
        aggregate["group"] = draw.choice("abcd")
    return write(folder, "model.yaml", json.dumps(
        {"clock": {"until": 2}, "solvers": solvers, "aggregates": aggregates, "links": links}))


@pytest.mark.parametrize("seed", range(int(os.environ.get("AGGSIM_RANDOM_SOLVERS", 25))))
def test_the_placement_changes_nothing(tmp_path, seed):
    path = random_model(tmp_path, seed, False)
    outcome = traced(path, tmp_path)
    assert outcome[1] and outcome == traced(path, tmp_path, "--group", "all")
    assert outcome == traced(path, tmp_path, "--group", "auto")
    assert outcome == traced(path, tmp_path, "--transport", "shared")
    assert outcome == traced(random_model(tmp_path, seed, True), tmp_path)
