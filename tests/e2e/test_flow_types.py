"""join, gate and stock, batches by key and routes by name."""
import pytest
from harness import aggsim, run, write
from operations import figures, line, mistakes, model, sent


def test_a_join_sends_the_oldest_of_its_first_input_with_the_others_attributes(tmp_path):
    path = model(tmp_path, {
        "frames": "source times: [1, 2], attributes: {kg: 9}",
        "wheels": "source times: [0, 3, 4, 5], attributes: {kg: 1, inch: 26}",
        "build": "join take: {frame: 1, wheel: 2}", "both": "tally value: kg * 100 + inch"},
        ["frames.out -> build.frame", "wheels.out -> build.wheel", "build.out -> both.in",
         "both.out -> exit.in"])
    assert sent(path, "build.out") == [(3, 1), (5, 2)]
    found = figures(path)
    assert (found["both.value"]["mean"], found["exit.age"]["mean"]) == (926, 2.5)
    assert found["build.wait"]["count"] == 6


def test_a_join_by_id_tells_ids_past_two_to_the_53_apart(tmp_path):
    path = model(tmp_path, {
        "a": "{type: sink, count: 9100}", "door": "source times: [0, 1, 2, 3]",
        "slow": "delay time: 10 - 2 * now", "pair": "join take: [fast, slow], by: id"},
        ["door.out -> pair.fast", "door.out -> slow.in", "slow.out -> pair.slow", "pair.out -> exit.in"])
    assert sent(path, "pair.out") == [(7, 4), (8, 3), (9, 2), (10, 1)]


def test_a_batch_is_filled_for_each_key(tmp_path):
    path = line(tmp_path, "times: [0, 1, 2, 3, 4], attributes: {colour: now % 2}",
                "batch size: 2, by: colour, timeout: 10")
    assert [time for time, _ in sent(path, "part.out")] == [2, 3, 14]


def test_a_route_is_found_by_its_name_in_any_case(tmp_path):
    path = line(tmp_path, "times: [0]", "router by: name, routes: [saw, mill], to: \"'Mill'\"",
                ("in", "mill"))
    assert sent(path, "part.mill") == [(0, 1)]


def test_an_unknown_route_fails_the_run_and_is_named(tmp_path):
    door = "times: [0], attributes: {next: \"'mil'\"}"
    path = line(tmp_path, door, "router by: name, routes: [saw, mill], to: next", ("in", "mill"))
    assert 'did you mean "mill"' in aggsim("run", path, status=1).stderr


def test_a_gate_follows_the_calendar_and_keeps_the_order(tmp_path):
    path = line(tmp_path, "times: [1.5, 9.5, 30, 31], attributes: {from: \"if(now == 30, 12, 9)\"}",
                "gate open: hour() >= from and weekday() <= 5")
    assert sent(path, "part.out") == [(9, 1), (9.5, 2), (36, 3), (36, 4)]


def test_a_gate_on_the_clock_needs_a_step(tmp_path):
    path = line(tmp_path, "times: [0]", "gate open: now >= 2.5")
    assert '"step"' in mistakes(path)
    assert sent(path, "part.out", "--step", "1") == [(3, 1)]


def test_a_gate_that_the_calendar_never_opens_lets_the_run_end(tmp_path):
    path = line(tmp_path, "times: [0]", "gate open: hour() > 24", clock="{origin: 2026-01-05}")
    assert "part: nothing was left to do, but 1 entity still waits" in aggsim("run", path).stderr


def test_a_stock_serves_in_order_and_the_impatient_make_way(tmp_path):
    write(tmp_path, "demand.csv", "time,kg\n0,5\n1,1\n6,4\n")
    path = model(tmp_path,
                 {"door": "source file: demand.csv", "lorry": "source times: [7], attributes: {kg: 3}",
                  "steel": "stock level: 2, amount: kg, patience: 3"},
                 ["door.out -> steel.take", "lorry.out -> steel.put", "steel.taken -> exit.in"])
    assert sent(path, "steel.taken") == [(3, 2), (7, 3)]
    found = figures(path)
    assert (found["steel.abandoned"]["count"], found["steel.level"]["last"]) == (1, 0)


def test_fractions_empty_a_stock(tmp_path):
    path = line(tmp_path, "times: [0, 1, 2]", "stock level: 0.3, amount: 0.1", ("take", "taken"))
    found = figures(path)
    assert (found["exit.arrived"]["count"], found["part.level"]["last"]) == (3, 0)


@pytest.mark.parametrize("part, port, cause", [
    ("join take: [a, b]", "a", '"b", which has no link'),
    ("join take: {a: 0}", "a", "whole number from 1"),
    ('gate open: "uniform(0, 1) < 0.5"', "in", "cannot be random"),
    ("stock reorder: 3", "take", '"up_to"'),
    ("stock reorder: 3, up_to: 2", "take", 'below "reorder"'),
    ("router by: name, routes: [a]", "in", '"to"'),
])
def test_wrong_parameters_are_refused(tmp_path, part, port, cause):
    assert cause in mistakes(model(tmp_path, {"door": "source times: [0]", "part": part},
                                   [f"door.out -> part.{port}"]))


def test_an_input_starts_from_its_given_value_and_sets_the_service_when_it_starts(tmp_path):
    path = model(tmp_path, {"door": "source times: [0, 0]", "plan": "table points: {1: 5}",
                            "desk": "station inputs: {pace: 2}, service: pace"},
                 ["door.out -> desk.in", "plan.out -> desk.pace", "desk.out -> exit.in"])
    assert sent(path, "desk.out") == [(2, 1), (7, 2)]


def test_a_gate_that_never_opened_is_named(tmp_path):
    path = line(tmp_path, "interval: 1", "gate inputs: [green], open: green")
    assert any("part: it never opened" in warning for warning in run(path)["warnings"])
