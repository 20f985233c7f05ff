"""Events at the times where conditions turn true: of an ode, of an FMU and of a watch."""
import math

import pytest
from pytest import approx
from solvers import BALL, FALL, IMPACTS, Run, alone, failure, member, strict

versions = pytest.mark.parametrize("version", [2, 3])
# Inputs that change nothing that matters, and so only make the solver go back.
NOISE = alone("table", points={t / 7: t for t in range(20)})


@pytest.mark.parametrize("stiff", [False, True])
@pytest.mark.parametrize("period", [0.01, 0.5, 100])
@pytest.mark.parametrize("in_solver", [False, True])
def test_a_ball_bounces_at_its_exact_times_whatever_the_period(tmp_path, stiff, period, in_solver):
    ball = (member("ode", stiff=stiff, **BALL) if in_solver
            else alone("ode", stiff=stiff, period=period, **BALL))
    done = Run(tmp_path, {"ball": ball}, seen=["ball.bounce", "ball.h"], until=2.4,
               **({"period": period} if in_solver else {}))
    assert done.times("ball.bounce") == approx(IMPACTS, abs=1e-7)
    assert done.count("ball.bounce") == len(IMPACTS)
    assert min(done.values("ball.h").values()) == approx(0, abs=1e-8)


def test_inputs_that_come_before_an_event_move_it(tmp_path):
    tank = alone("ode", inputs=["flow"], states={"level": 0}, rates={"level": "flow"}, period=10,
                 events={"full": {"when": "level >= 4", "set": {"level": 0}}})
    done = Run(tmp_path, {"valve": alone("table", points={0: 1, 2: 0, 5: 2, 9: 0}), "tank": tank},
               ["valve.out -> tank.flow"], ["tank.full"], until=20)
    assert done.times("tank.full") == approx([6, 8], abs=1e-8)


def test_a_failure_that_lies_ahead_is_forgotten_if_an_input_averts_it(tmp_path):
    def model(time):
        return ({"brake": alone("table", points={0: 1, time: 0}),
                 "rocket": alone("ode", inputs=["k"], states={"x": 1}, rates={"x": "k * x^2"}, period=5,
                                 events={"never": {"when": "x < 0"}})}, ["brake.out -> rocket.k"])
    assert Run(tmp_path, *model(0.5), ["rocket.x"], until=5).last("rocket.x") == approx(2)
    said = failure(tmp_path, *model(1.5), until=5)
    assert 'ode "rocket" failed at model time 0.999999999 s' in said and '"x"' in said


@pytest.mark.parametrize("restitution", [0.9, 0.7, 0.1, 0.001])
@pytest.mark.parametrize("period", [0.001, 0.5])
def test_bounces_that_pile_up_fail_the_run_by_the_events_name(tmp_path, restitution, period):
    events = {"bounce": {"when": "h < 0", "set": {"v": f"-{restitution} * v"}}}
    said = failure(tmp_path, {"ball": alone("ode", period=period, **BALL | {"events": events})}, until=10)
    assert 'the event "bounce"' in said


def test_events_that_chatter_fail_the_run(tmp_path):
    events = {"on": {"when": "x < 0", "set": {"rate": 1}}, "off": {"when": "x > 0", "set": {"rate": -1}}}
    relay = alone("ode", states={"x": 1, "rate": -1}, rates={"x": "rate", "rate": 0}, events=events, period=1)
    assert "leave a band" in failure(tmp_path, {"relay": relay}, until=3)


def test_an_event_that_holds_at_the_start_happens_then_and_its_resets_see_the_old_states(tmp_path):
    swap = alone("ode", states={"a": 1, "b": 2}, rates={"a": 0, "b": 0}, period=1,
                 events={"swap": {"when": "a < b", "set": {"a": "b", "b": "a"}}})
    done = Run(tmp_path, {"swap": swap}, seen=["swap.a", "swap.b", "swap.swap"])
    assert done.times("swap.swap") == [0]
    assert [done.last("swap.a"), done.last("swap.b")] == [2, 1]


def test_events_are_counted_from_the_warm_up_and_wait_for_a_fixed_step(tmp_path):
    done = Run(tmp_path, {"ball": alone("ode", period=0.1, **BALL)}, seen=["ball.bounce", "ball.h"],
               until=1.5,
               clock={"step": 0.25, "warmup": 1})
    assert done.times("ball.bounce") == [0.5, 1.25]
    flight = 0.75 - FALL
    assert done.values("ball.h")[0.75] == approx(0.7 * 9.81 * FALL * flight - 4.905 * flight ** 2)
    assert done.count("ball.bounce") == 1


def test_a_starting_state_may_be_drawn(tmp_path):
    house = alone("ode", states={"t": "uniform(18, 22)"}, rates={"t": 0}, period=1) | {"count": 3}
    done = Run(tmp_path, {"house": house}, seen=["house[*].t"])
    drawn = {done.last(f"house[{index}].t") for index in range(3)}
    assert len(drawn) == 3 and all(18 <= value <= 22 for value in drawn)


@pytest.mark.parametrize("tolerance", [None, 1e-6])
def test_an_explicit_run_of_a_stiff_system_suggests_stiff(tmp_path, tolerance):
    fast = alone("ode", states={"x": 1}, rates={"x": "-1e9 * (x - cos(now))"}, period=1,
                 tolerance=tolerance or "none")
    assert '"stiff: true"' in failure(tmp_path, {"fast": fast})


@pytest.mark.parametrize("events, words", [
    ({"h": {"when": "h < 0"}}, "names a state too"), ({"hit": {"set": {"v": 0}}}, "needs a condition"),
    ({"hit": {"when": "z < 0"}}, '"z" is neither'), ({"hit": {"when": 1, "set": {"w": 0}}}, '"set" has "w"'),
    ({"hit": {"when": 1, "sett": {}}}, 'did you mean "set"'),
    ({"hit": {"when": "chance(0.5)"}}, "is wrong for"),
    (["h < 0"], "must map names to events")])
def test_a_wrong_event_is_a_mistake(tmp_path, events, words):
    assert words in failure(tmp_path, {"ball": alone("ode", period=1, **BALL | {"events": events})}, status=2)


def bounce_times(done):
    counts = done.values("ball.bounces")
    return [min(time for time, count in counts.items() if int(count) == n) for n in (1, 2, 3)]


@versions
@pytest.mark.parametrize("restores", [True, False])
@pytest.mark.parametrize("disturbed", [True, False])
def test_model_exchange_locates_state_events_alone(tmp_path, version, restores, disturbed):
    ball = strict(tmp_path, "ball", version, "both", solver=False, restores=restores,
                  params={"period": 0.5, "interface": "exchange", "ports": {"keeps": "e"}})
    keeps = alone("table", points={t / 7: 0.7 + t * 1e-13 for t in range(12)})
    done = Run(tmp_path, {"ball": ball, "keeps": keeps}, ["keeps.out -> ball.keeps"] * disturbed,
               ["ball.bounces"],
               until=1.6)
    assert bounce_times(done) == approx(IMPACTS[:3], abs=1e-7)
    assert "warning" not in done.said


@versions
def test_model_exchange_takes_time_and_step_events_in_any_clock_unit(tmp_path, version):
    done = Run(tmp_path, {name: strict(tmp_path, name, version, "exchange") for name in ("stair", "wrap")},
               seen=["stair.y", "wrap.x", "wrap.count"], until="2.95 s", clock={"unit": "1 ms"},
               period="0.5 s")
    assert {time: y for time, y in done.values("stair.y").items() if time % 300 == 0} \
        == {300 * k: k for k in range(10)}
    assert done.last("wrap.count") == "2" and done.last("wrap.x") == approx(0.95)


@versions
def test_model_exchange_solves_a_stiff_system(tmp_path, version):
    flask = strict(tmp_path, "robertson", version, "exchange", {"period": 40000}, solver=False)
    assert Run(tmp_path, {"flask": flask}, seen=["flask.a"],
               until=400000).last("flask.a") == approx(4.9382745e-3)


@pytest.mark.parametrize("restores, tolerance", [(False, "none"), (True, "none"), (True, 1e-6)])
def test_an_early_return_ends_the_step_for_all(tmp_path, restores, tolerance):
    ball = strict(tmp_path, "ball", 3, event_mode=True, early_return=True, restores=restores)
    done = Run(tmp_path, {"ball": ball, "a": strict(tmp_path, "ramp", restores=restores),
                          "z": strict(tmp_path, "ramp", restores=restores),
                          "copy": strict(tmp_path, "gain", 3, restores=restores)},
               ["ball.h -> copy.u"], ["ball.bounces", "a.y", "z.y", "copy.y"], until=1.6, period=0.5,
               tolerance=tolerance)
    assert bounce_times(done) == approx(IMPACTS[:3], abs=1e-8)
    for port in "a.y", "z.y":
        assert list(done.values(port).values()) == approx(done.times(port))
    assert done.values("copy.y") == approx(done.values("ball.h"), abs=1e-8)


@pytest.mark.parametrize("restores", [True, False])
def test_an_early_return_beside_outside_inputs_needs_saved_states(tmp_path, restores):
    model = ({"ball": strict(tmp_path, "ball", 3, event_mode=True, early_return=True, restores=restores),
              "noise": NOISE, "gain": strict(tmp_path, "gain")}, ["noise.out -> gain.u"])
    if restores:
        done = Run(tmp_path, *model, ["ball.bounces"], until=1.6, period=0.5)
        assert bounce_times(done) == approx(IMPACTS[:3], abs=1e-8)
    else:
        assert 'early return of "ball"' in failure(tmp_path, *model, status=2, period=0.5)


def test_a_step_ends_at_an_announced_time_event(tmp_path):
    done = Run(tmp_path, {"stair": strict(tmp_path, "stair", 3, event_mode=True),
                          "sum": strict(tmp_path, "integrator", 3)}, ["stair.y -> sum.u"], ["sum.x"],
               period=1)
    assert done.values("stair.y") == {0: 0, 0.3: 1, 0.6: 2, 0.9: 3, 1: 3}
    assert done.last("sum.x") == approx(0.3 + 0.6 + 0.3)


@versions
@pytest.mark.parametrize("interface", ["cosimulation", "exchange"])
@pytest.mark.parametrize("tolerance", ["none", 1e-6])
def test_a_watch_fires_where_an_fmus_output_crosses(tmp_path, version, interface, tolerance):
    done = Run(tmp_path,
               {"lag": strict(tmp_path, "lag", version, interface, {"start": {"u": 1}}), "noise": NOISE,
                "high": member("watch", inputs=["x", "noise"], when="x > 0.5")},
               ["lag.x -> high.x", "noise.out -> high.noise"], ["high.out"], until=2, period=1,
               tolerance=tolerance)
    assert done.times("high.out") == approx([math.log(2)], abs=1e-6)
    assert done.values("lag.x")[done.times("high.out")[0]] == approx(0.5)


def test_a_watch_finds_a_jump_inside_an_fmu(tmp_path):
    done = Run(tmp_path,
               {"stair": strict(tmp_path, "stair"), "up": member("watch", inputs=["y"], when="y > 0")},
               ["stair.y -> up.y"], ["up.out"], period=1)
    assert done.times("up.out") == approx([0.3], abs=1e-8)


def test_without_saved_states_a_watch_fires_at_the_steps_end_and_events_are_still_exact(tmp_path):
    done = Run(tmp_path, {"ramp": strict(tmp_path, "ramp", restores=False), "ball": member("ode", **BALL),
                          "high": member("watch", inputs=["y"], when="y > 0.3")},
               ["ramp.y -> high.y"], ["high.out", "ball.bounce", "ball.v"], period=0.25)
    assert done.times("high.out") == done.times("ball.bounce") == [0.5]
    assert done.last("ball.v") == approx(0.7 * 9.81 * FALL - 9.81 * (1 - FALL))
    assert '"ball" and "high"' in done.said and "step's end" in done.said


def test_a_watch_sees_a_short_peak_between_two_samples(tmp_path):
    done = Run(tmp_path, {"stone": member("ode", states={"h": 0, "v": 3.7}, rates={"h": "v", "v": -1}),
                          "top": member("watch", inputs=["h"], when="h > 6.845 - 5e-7")},
               ["stone.h -> top.h"], ["top.out"], until=10, period=10)
    assert done.times("top.out") == approx([3.7 - 1e-3], abs=1e-7)


@versions
def test_a_watch_waits_for_a_jump_to_pass_a_chain_of_fmus(tmp_path, version):
    gain = strict(tmp_path, "gain", version, params={"start": {"k": 1.05}})
    done = Run(tmp_path, {"demand": alone("table", points={0: 10, 2: 20, 4.5: 40}), "a": gain, "b": gain,
                          "short": member("watch", inputs=["s", "d"], when="s < d"),
                          "high": member("watch", inputs=["s"], when="s > 30")},
               ["demand.out -> b.u", "b.y -> a.u", "a.y -> short.s", "demand.out -> short.d",
                "a.y -> high.s"],
               ["high.out"], until=6, period=1)
    assert done.count("short.fired") == 0
    assert done.times("high.out") == [4.500000001]


@pytest.mark.parametrize("kind", [alone, member])
@pytest.mark.parametrize("lasting, times", [(0, [1, 3]), (0.75, [3.75]), (5, [])])
def test_a_watch_with_lasting_fires_once_its_condition_has_held_so_long(tmp_path, kind, lasting, times):
    done = Run(tmp_path, {"level": alone("table", points={0: 1, 1: 9, 1.5: 1, 3: 9, 3.5: 8, 6: 1}),
                          "late": alone("formula", inputs=["x"], value="x"),
                          "high": kind("watch", inputs=["x", "y"], when="x > 5 or x != y", lasting=lasting)},
               ["level.out -> high.x", "level.out -> late.x", "late.out -> high.y"], ["high.out"], until=9,
               **({"period": 2} if kind is member else {}))
    assert done.times("high.out") == times
    assert "warning" not in done.said


def test_a_watch_can_act_on_its_own_solver_through_other_aggregates(tmp_path):
    done = Run(tmp_path,
               {"tank": member("ode", inputs=["stops"], states={"level": 0}, rates={"level": "stops == 0"}),
                "full": member("watch", inputs=["level"], when="level >= 1.25"),
                "desk": alone("station", service=99), "exit": alone("sink")},
               ["tank.level -> full.level", "full.out -> desk.in", "desk.busy -> tank.stops",
                "desk.out -> exit.in"],
               until=3, period=1)
    assert done.last("tank.level") == approx(1.25)


@pytest.mark.parametrize("tolerance", ["none", 1e-6])
@pytest.mark.parametrize("period", [0.5, FALL - 5e-6])
def test_an_fmu_that_rounds_its_time_is_taken_at_its_word(tmp_path, period, tolerance):
    ball = strict(tmp_path, "ball", 3, event_mode=True, early_return=True, overshoots=True)
    done = Run(tmp_path, {"ball": ball}, seen=["ball.bounces"], until=1.7, period=period, tolerance=tolerance)
    counts = done.values("ball.bounces")
    first_seen = [min(time for time in counts if counts[time] == str(n)) for n in (1, 2, 3)]
    assert first_seen == approx(IMPACTS[:3], abs=1e-8 if period == 0.5 else 1e-5)


def test_a_reset_does_not_hide_its_crossing_from_a_watch(tmp_path):
    saw = member("ode", states={"x": 0}, rates={"x": 1}, events={"top": {"when": "x > 0.3", "set": {"x": 0}}})
    done = Run(tmp_path, {"saw": saw, "high": member("watch", inputs=["x"], when="x > 0.3"),
                          "long": member("watch", inputs=["x"], when="x > 0.3", lasting=0.01)},
               ["saw.x -> high.x", "saw.x -> long.x"], ["high.out"], period=0.5)
    assert done.times("high.out") == approx([0.3, 0.6, 0.9])
    assert done.count("long.fired") == 0
