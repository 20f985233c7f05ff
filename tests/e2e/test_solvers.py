"""Coupled equations, against exact solutions. The FMUs refuse every call that the standard forbids."""
import math

import pytest
from gadgets import reworded
from harness import aggsim, run, write
from pytest import approx
from solvers import CAR, CAR_HEIGHT_AT_300_MS, Run, alone, failure, member, save, strict
from strict_fmus import strict_fmu

versions = pytest.mark.parametrize("version", [2, 3])
interfaces = pytest.mark.parametrize("interface", ["cosimulation", "exchange"])


def car(folder, version=2, interfaces=("cosimulation", "cosimulation"), **abilities):
    return {name: strict(folder, name, version, interface, **abilities)
            for name, interface in zip(["chassis", "wheel"], interfaces)}


def car_error(folder, aggregates, **solver):
    done = Run(folder, aggregates, CAR, until=0.3, **solver)
    assert "warning" not in done.said
    return abs(done.last("chassis.z") / CAR_HEIGHT_AT_300_MS - 1)


@versions
@pytest.mark.parametrize("interfaces", [("cosimulation", "cosimulation"), ("exchange", "cosimulation"),
                                        ("cosimulation", "exchange")])
def test_the_coupling_is_of_second_order(tmp_path, version, interfaces):
    coarse, fine = (car_error(tmp_path, car(tmp_path, version, interfaces), period=period)
                    for period in (1e-3, 1e-4))
    assert coarse < 2e-4 and fine < coarse / 50


@versions
def test_model_exchange_fmus_are_one_system_whatever_the_period(tmp_path, version):
    assert car_error(tmp_path, car(tmp_path, version, ("exchange", "exchange")), period=0.15) < 1e-7


@versions
def test_fmus_that_cannot_interpolate_or_restore_still_converge(tmp_path, version):
    plain = car(tmp_path, version, interpolates=False, restores=False)
    coarse, fine = (car_error(tmp_path, plain, period=period) for period in (1e-3, 1e-4))
    assert coarse < 5e-3 and fine < coarse / 5


@versions
def test_a_tolerance_bounds_the_error_and_the_results_count_the_work(tmp_path, version):
    loose, tight = (Run(tmp_path, car(tmp_path, version), CAR, until=0.3, period=0.1, tolerance=tolerance)
                    for tolerance in (1e-3, 1e-7))
    assert tight.last("chassis.z") == approx(CAR_HEIGHT_AT_300_MS, rel=1e-5)
    assert tight.times("chassis.z") == [0, 0.1, 0.2, 0.3]
    assert tight.count("all.steps") > 5 * loose.count("all.steps") > 15
    assert tight.count("all.rejected") > 0 and tight.count("all.iterations") == 0
    assert 1e-8 < tight.statistics["all.error"]["max"] <= 1e-7


def test_a_large_nominal_value_loosens_the_tolerance(tmp_path):
    steps = [Run(tmp_path, car(tmp_path, nominal=nominal), CAR, until=0.3, period=0.1, tolerance=1e-7)
             .count("all.steps") for nominal in (None, 1e4)]
    assert steps[0] > 2 * steps[1]


def test_steps_that_are_too_long_get_a_warning(tmp_path):
    assert "shorten \"period\"" in Run(tmp_path, car(tmp_path), CAR, until=3, period=0.15).said


@versions
@interfaces
def test_a_chain_has_no_lag_in_any_order_of_names(tmp_path, version, interface):
    gain = strict(tmp_path, "gain", version, interface, {"start": {"k": 2}}, restores=False)
    done = Run(tmp_path, {"z": strict(tmp_path, "ramp", version, restores=False), "a": gain, "c": gain,
                          "b": member("formula", inputs=["y"], value="y + 1"),
                          "sum": strict(tmp_path, "integrator", version, restores=False)},
               ["z.y -> c.u", "c.y -> b.y", "b.out -> a.u", "a.y -> sum.u"], ["sum.x"], period=0.25)
    assert done.values("a.y") == approx({t: 4 * t + 2 for t in (0, 0.25, 0.5, 0.75, 1)})
    assert done.last("sum.x") == approx(4)


@versions
@interfaces
def test_an_algebraic_loop_is_solved_at_the_start_and_at_each_step(tmp_path, version, interface):
    done = Run(tmp_path, {"gain": strict(tmp_path, "gain", version, interface, {"start": {"k": -2}}),
                          "add": member("formula", inputs=["y"], value="y + 1 + now"),
                          "sum": member("ode", inputs=["u"], states={"x": 0}, rates={"x": "u"})},
               ["gain.y -> add.y", "add.out -> gain.u", "add.out -> sum.u"], ["sum.x"], period=0.5)
    assert done.values("add.out") == approx({t: (1 + t) / 3 for t in (0, 0.5, 1)}, rel=1e-10)
    assert done.last("sum.x") == approx(0.5, rel=1e-9)
    assert done.count("all.iterations") > 0 and "warning" not in done.said


@pytest.mark.parametrize("value, start, solution", [
    ("1 / x + 1", 0, (1 + math.sqrt(5)) / 2), ("x - x^2 + 4", 0, 2), ("x - x^2 + 4", -3, -2),
    ("1e9 - 1000 * x", 0, 1e9 / 1001), ("x", 5, 5), ("10 * exp(-x)", 0, 1.7455280027406994)])
def test_newtons_method_finds_the_solution_near_the_starting_value(tmp_path, value, start, solution):
    done = Run(tmp_path, {"f": member("formula", inputs={"x": start}, value=value)}, ["f.out -> f.x"],
               period=1)
    assert done.last("f.out") == approx(solution, rel=1e-9)


def test_a_loop_that_loses_its_solution_fails_then_and_names_its_members(tmp_path):
    said = failure(tmp_path, {"a": member("formula", inputs=["x"], value="x^2 + now / 10"),
                              "b": member("formula", inputs=["x"], value="x")},
                   ["a.out -> b.x", "b.out -> a.x"], until=5, period=1)
    assert "at model time 3 s" in said and 'through "a" and "b"' in said


def test_many_members_round_one_shared_value_are_one_unknown(tmp_path):
    house = member("formula", inputs=["price"], value="$index + 1000 - price") | {"count": 600}
    done = Run(tmp_path, {"house": house, "feeder": member("reduce")},
               ["house[*].out -> feeder.in", "feeder.mean -> house[*].price"], period=1)
    assert done.last("feeder.mean") == approx(1299.5 / 2)
    assert done.count("all.iterations") < 10


def test_feedback_through_a_state_is_no_algebraic_loop(tmp_path):
    done = Run(tmp_path, {"wheel": strict(tmp_path, "wheel", restores=False),
                          "copy": member("formula", inputs=["z", "v"], value="z")},
               ["wheel.z -> copy.z", "copy.out -> wheel.z_above"], until=0.1, period=1e-3)
    assert done.values("copy.out") == done.values("wheel.z")
    assert "warning" not in done.said


def test_an_fmu_that_declares_no_dependencies_has_all_unless_the_model_says_otherwise(tmp_path):
    file = strict_fmu(tmp_path, "lag", restores=False, dependencies=False)
    file = reworded(file, tmp_path, " derivative=", " quantity=")

    def loop(**params):
        return ({"lag": member("fmu", file=str(file), **params),
                 "gain": member("formula", inputs=["x"], value="1 - x")},
                ["lag.x -> gain.x", "gain.out -> lag.u"])
    assert "feed_through: false" in failure(tmp_path, *loop(), status=2, period=0.01)
    done = Run(tmp_path, *loop(feed_through=False), period=0.01)
    assert done.last("lag.x") == approx((1 - math.exp(-2)) / 2, rel=1e-3)


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_loop_outside_a_solver_gets_a_warning_unless_it_has_a_delay(tmp_path, command):
    def said(delay):
        aggregates = {"gain": strict(tmp_path, "gain", params={"period": 0.1}, solver=False),
                      "add": member("formula", inputs=["y"], value="y / 2")}
        links = ["gain.y -> add.y", {"from": "add.out", "to": "gain.u", "delay": delay}]
        return aggsim(command, save(tmp_path, aggregates, links, period=0.1)).stderr
    assert 'an algebraic loop runs through "add" and "gain"' in said(0)
    assert "warning" not in said(0.1)


@versions
@interfaces
@pytest.mark.parametrize("source", [alone, member])
@pytest.mark.parametrize("tolerance", ["none", 1e-6])
def test_a_jump_passes_a_gain_at_its_own_time(tmp_path, version, interface, source, tolerance):
    done = Run(tmp_path, {"push": source("table", points={0: 0, 1.2: 3, 1.7: 0}),
                          "gain": strict(tmp_path, "gain", version, interface, {"start": {"k": 2}}),
                          "sum": strict(tmp_path, "integrator", version),
                          "also": member("ode", inputs=["u"], states={"x": 0}, rates={"x": "u"})},
               ["push.out -> gain.u", "gain.y -> sum.u", "gain.y -> also.u"], ["sum.x", "also.x"],
               until=3, period=1, tolerance=tolerance)
    assert [done.last("sum.x"), done.last("also.x")] == approx([3, 3], rel=1e-9)
    assert done.times("sum.x") == ([0, 1, 2, 3] if source is alone else [0, 1, 1.2, 1.7, 2, 3])


def test_a_sample_leaves_before_the_inputs_of_its_time_and_the_first_after_them(tmp_path):
    done = Run(tmp_path, {"push": alone("table", points={0: 1, 1: 2}),
                          "slow": alone("formula", inputs=["x"], value="10 * x"),
                          "copy": member("formula", inputs=["x"], value="x")},
               ["push.out -> slow.x", "slow.out -> copy.x"], ["copy.out"], until=2.5, period=1)
    assert done.times("copy.out") == [0, 1, 2, 2.5]
    assert done.values("copy.out") == {0: 10, 1: 10, 2: 20, 2.5: 20}


def test_a_link_with_a_delay_counts_as_outside(tmp_path):
    done = Run(tmp_path, {"clock": member("formula", value="now"),
                          "sum": member("ode", inputs=["u"], states={"x": 0}, rates={"x": "u"})},
               [{"from": "clock.out", "to": "sum.u", "delay": 0.5}], ["sum.x"], until=3, period=1)
    assert done.last("sum.x") == approx(1 + 2 * 0.5)


@versions
def test_an_output_that_comes_on_leaving_initialisation_passes_at_time_0(tmp_path, version):
    done = Run(tmp_path, {"z": strict(tmp_path, "late", version), "a": strict(tmp_path, "gain", version)},
               ["z.y -> a.u"], ["a.y"], period=1)
    assert done.values("a.y") == {0: 298, 1: 298}


@versions
@interfaces
def test_links_carry_every_type_with_no_lag(tmp_path, version, interface):
    first = {"start": {"text": "on air", "flag": True}, "as_real": ["number"]}
    done = Run(tmp_path, {"dial": alone("table", points={0: 3, 0.5: 4}),
                          "z": strict(tmp_path, "switch", version, interface, first),
                          "a": strict(tmp_path, "switch", version, interface)},
               ["dial.out -> z.number",
                *(f"z.{name}_out -> a.{name}" for name in ("flag", "number", "text"))],
               ["a.flag_out", "a.number_out", "a.text_out"], period=1)
    assert done.values("a.number_out") == {0: "3", 1: "4"}
    assert [done.last("a.flag_out"), done.last("a.text_out")] == [True, "on air"]


@interfaces
def test_links_convert_units_also_of_arrays(tmp_path, interface):
    done = Run(tmp_path, {"a": strict(tmp_path, "vector", 3, interface, {"start": {"u": [1, 2, 3]}}),
                          "b": strict(tmp_path, "vector", 3, interface, {"units": {"u": "mm"}})},
               ["a.x -> b.u"], ["b.x"], period=0.01)
    first, second = (done.values(port) for port in ("a.x", "b.x"))
    # From x0 towards 1000 * (u + (x0 - u) * exp(-t)).
    exact = [b / math.e + 1000 * (u * (1 - 1 / math.e) + (a - u) / math.e)
             for u, a, b in zip([1, 2, 3], first[0], second[0])]
    assert second[1] == approx(exact, rel=1e-4)


@versions
def test_a_member_with_a_longer_period_steps_and_sends_at_that(tmp_path, version):
    done = Run(tmp_path, {"ramp": strict(tmp_path, "ramp", version),
                          "sum": strict(tmp_path, "integrator", version, params={"period": 0.5},
                                        variable_step=False)},
               ["ramp.y -> sum.u"], ["sum.x"], period=0.1)
    assert done.values("sum.x") == approx({0: 0, 0.5: 0.125, 1: 0.5})
    assert len(done.times("ramp.y")) == 11


@pytest.mark.parametrize("variable_step, total", [(True, 0.8), (False, 0.5)])
def test_an_input_between_two_steps_waits_only_for_an_fmu_of_one_step_length(tmp_path, variable_step, total):
    done = Run(tmp_path, {"push": alone("table", points={0.2: 1}),
                          "sum": strict(tmp_path, "integrator", params={"period": 0.5},
                                        variable_step=variable_step)},
               ["push.out -> sum.u"], ["sum.x"], period=0.1)
    assert done.last("sum.x") == approx(total)
    assert ("takes effect at the next" in done.said) != variable_step


@versions
@interfaces
def test_an_fmu_in_a_solver_can_stop_the_run(tmp_path, version, interface):
    done = Run(tmp_path, {"quitter": strict(tmp_path, "quitter", version, interface)}, until=9, period=0.25)
    assert done.times("quitter.terminated") == approx([1], abs=0.25)
    assert done.results["ended"] == "stop"


@versions
@interfaces
def test_growth_without_bound_fails_with_the_name_and_the_time(tmp_path, version, interface):
    said = failure(tmp_path,
                   {"rocket": strict(tmp_path, "blowup", version, interface), "seen": alone("probe")},
                   ["rocket.x -> seen.in"], until=2, period=0.25)
    assert 'in "rocket"' in said and ("at model time 1" in said or "at model time 0.99" in said)


def test_a_step_that_shrinks_to_nothing_fails_with_the_name(tmp_path):
    said = failure(tmp_path, {"hiss": strict(tmp_path, "noise")}, period=0.25, tolerance=1e-6)
    assert 'in "hiss", its outputs make the step shrink to nothing at 0 s' in said


def test_a_long_stiff_chain_is_one_system(tmp_path):
    count = 100
    cell = member("ode", inputs=["left"], states={"x": 0}, rates={"x": "1e6 * (left - x)"}, stiff=True)
    done = Run(tmp_path, {"edge": member("formula", value="sin(now)"), "cell": cell | {"count": count}},
               ["edge.out -> cell[0].left",
                {"for": f"i in 1..{count - 1}", "from": "cell[$(i - 1)].x", "to": "cell[$i].left"}],
               [f"cell[{count - 1}].x"], period=1)
    assert done.last(f"cell[{count - 1}].x") == approx(math.sin(1 - count * 1e-6), rel=1e-7)


def test_each_use_of_a_submodel_has_its_own_solver_or_joins_the_one_it_is_given(tmp_path):
    write(tmp_path, "cell.yaml", """
        solvers: {heat: {period: 0.5}}
        aggregates: {heat: {type: ode, solver: heat, params: {states: {x: 0}, rates: {x: 1}}}}
        """)
    write(tmp_path, "part.yaml", """
        aggregates: {double: {type: formula, params: {inputs: [x], value: 2 * x + now}}}
        links: [self.in -> double.x, double.out -> self.out]
        """)
    path = write(tmp_path, "top.yaml", """
        clock: {until: 1}
        solvers: {all: {period: 1}}
        aggregates:
          cell: {model: cell.yaml, count: 2}
          part: {model: part.yaml, count: 2, solver: all, group: g$index}
          seen: {type: probe, group: g1}
        links: ["part[0].out -> part[1].in", "part[1].out -> seen.in"]
        """)
    statistics = run(path)["statistics"]
    assert statistics["seen.value"]["last"] == 3
    assert {"cell[0].heat_solver.steps", "cell[1].heat_solver.steps", "all.steps"} <= statistics.keys()


@pytest.mark.parametrize("aggregate, solver, words", [
    (member("probe"), {}, '"one" cannot be in a solver'),
    ({"command": "cat", "solver": "all"}, {}, "it is no standard type"),
    (member("formula", value=1) | {"solver": "al"}, {}, 'no solver "al"; did you mean "all"?'),
    (alone("formula", value=1), {}, 'solver "all" has no members'),
    (member("formula", value=1) | {"step": 1}, {}, "has no fixed `step`"),
    (member("formula", value="uniform(0, now)"), {}, "cannot be random in a solver"),
    (member("ode", states={"x": 0}, rates={"x": 1}, period=0.5), {}, 'is longer than that of "one"'),
    (member("formula", value=1), {"tolerance": 0}, "must be at least 1e-15"),
    (member("formula", value=1), {"tolerence": 1}, 'did you mean "tolerance"?'),
])
def test_a_wrong_solver_is_a_mistake(tmp_path, aggregate, solver, words):
    assert words in failure(tmp_path, {"one": aggregate}, status=2, period=1, **solver)


@pytest.mark.parametrize("lack, words", [({"restores": False}, "cannot restore"),
                                         ({"variable_step": False}, "steps of one length only")])
def test_a_tolerance_needs_steps_that_can_be_repeated(tmp_path, lack, words):
    said = failure(tmp_path, {"old": strict(tmp_path, "lag", **lack)}, status=2, period=1, tolerance=1e-6)
    assert '"old"' in said and words in said


def test_a_member_that_has_not_sent_leaves_starting_values_alone(tmp_path):
    done = Run(tmp_path, {"early": member("table", points={0: 20}), "late": member("table", points={2: 30}),
                          "both": member("reduce"), "one": member("reduce"),
                          "copy": member("formula", inputs={"v": 230}, value="v"),
                          "gain": strict(tmp_path, "gain", params={"start": {"u": 7}})},
               ["early.out -> both.in", "late.out -> both.in", "late.out -> one.in", "one.min -> copy.v",
                "late.out -> gain.u"], ["both.mean", "one.min", "copy.out", "gain.y"], until=3, period=1)
    assert done.values("both.mean") == {0: 20, 1: 20, 2: 25, 3: 25}
    assert done.values("one.min") == {2: 30, 3: 30}
    assert done.values("copy.out") == {0: 230, 1: 230, 2: 30, 3: 30}
    assert done.values("gain.y") == {0: 7, 1: 7, 2: 7, 3: 30}


@pytest.mark.parametrize("switch", ["if(x < 19, 1, if(x > 21, 0, was))", "if(was > 0.5, x < 21, x < 19)"])
def test_a_loop_with_several_solutions_gets_a_warning(tmp_path, switch):
    room = member("ode", inputs=["on"], states={"x": 20}, rates={"x": "(10 - x + 20 * on) / 5"})
    done = Run(tmp_path, {"room": room, "switch": member("formula", inputs=["x", "was"], value=switch)},
               ["room.x -> switch.x", "switch.out -> room.on", "switch.out -> switch.was"], period=1)
    assert 'through "switch" has several solutions' in done.said


def test_a_loop_at_rest_and_the_corners_of_a_table_get_no_warning(tmp_path):
    pulse = member("table", points={0: 0, 30: 0, 30.5: 10, 31: 0}, interpolate="linear")
    done = Run(tmp_path, {"pulse": pulse, "sum": strict(tmp_path, "integrator"),
                          "rest": member("formula", inputs=["y"], value="-2 * y")},
               ["pulse.out -> sum.u", "rest.out -> rest.y"], ["sum.x"], until=100, period=50)
    assert done.last("sum.x") == approx(5)
    assert "warning" not in done.said


@pytest.mark.parametrize("tolerance", [1e-3, 1e-9])
def test_a_tolerance_covers_a_jump_that_an_fmu_does_not_announce(tmp_path, tolerance):
    done = Run(tmp_path, {"stair": strict(tmp_path, "stair"),
                          "sum": member("ode", inputs=["u"], states={"x": 0}, rates={"x": "u"})},
               ["stair.y -> sum.u"], ["sum.x"], period=0.5, tolerance=tolerance)
    assert done.last("sum.x") == approx(1.2, abs=20 * tolerance)


@pytest.mark.parametrize("group", [[], ["--group", "all"]])
def test_solvers_that_feed_one_another_start_from_each_others_values(tmp_path, group):
    results = run(write(tmp_path, "two.yaml", """
        clock: {until: 0.4}
        solvers: {plant: {period: 0.1}, control: {period: 0.1}}
        aggregates:
          room: {type: ode, solver: plant, params: {inputs: [heat], states: {x: 20}, rates: {x: heat - 2}}}
          between: {type: formula, params: {inputs: {x: 20}, value: x}}
          heater: {type: formula, solver: control, params: {inputs: [x], value: 40 / x}}
          cold: {type: watch, solver: control, params: {inputs: [x], when: x < 19}}
          seen: {type: probe}
        links: [room.x -> between.x, between.out -> heater.x, room.x -> cold.x, heater.out -> room.heat,
                room.x -> seen.in]
        """), *group)
    assert results["statistics"]["cold.fired"]["count"] == 0
    assert results["statistics"]["seen.value"]["last"] == approx(20)
    assert not [text for text in results["warnings"] if "time 0" in text]


def test_a_solver_that_no_aggregate_ends_up_in_is_a_mistake(tmp_path):
    save(tmp_path, {"one": member("formula", value=1)}, period=1).rename(tmp_path / "inner.yaml")
    said = failure(tmp_path, {"part": {"model": "inner.yaml", "solver": "all"}}, status=2, period=1)
    assert 'solver "all" has no members' in said
