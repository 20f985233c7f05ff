"""aggsim.start: a program drives a model through its outer ports."""
import os
import random
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import bare_hosts
import pytest
from driving import DESK, PLANT, shop
from driving import package as aggsim
from harness import BIN, CONFIGS, alive, eventually, hosts_of, write
from strict_fmus import strict_fmu

BUSY = {"aggregates": {"door": {"type": "source", "params": {"interval": "1 ns"}}, "exit": {"type": "sink"}},
        "links": ["door.out -> exit.in"]}


@pytest.fixture
def plant(tmp_path):
    return write(tmp_path, "plant.yaml", PLANT)


def minutes(number):
    return aggsim.Time(aggsim.Duration(minutes=number))


def control(simulation):
    while simulation.running:
        simulation.send("power", 2 if simulation.get("temperature") < 21 else 0)
        simulation.advance("1 min")
    return simulation.finish()


def test_a_thermostat_holds_the_room_near_its_set_point(plant):
    with aggsim.start(plant, set={"gain": 0.8}, seed=3) as room:
        assert (room.now, room.running) == (minutes(0), True)
        assert room.inputs == {"power": ("aggsim.v1.Real", "kW")}
        results = control(room)
        assert room.now == minutes(60) and room.statistics() == results["statistics"]
        assert [time for time, _ in room.take("temperature")] == [minutes(n) for n in range(61)]
        assert room.take("temperature") == []
    assert (results["ended"], results["seed"], results["warnings"]) == ("until", 3, [])
    assert 20 < results["statistics"]["seen.value"]["mean"] < 22
    assert not hosts_of(os.getpid())


def controlled(solver, source):
    """A loop of two odes, a watch and a station, whose inputs come from `source`."""
    member = {"solver": "core"} if solver else {}
    period = {} if solver else {"period": 0.5}
    aggregates = {
        "a": {"type": "ode", **member, "params": {"inputs": ["u", "y"], "states": {"x": 0},
                                                  "rates": {"x": "u - x - 0.3 * y"}, **period}},
        "b": {"type": "ode", **member, "params": {"inputs": ["x"], "states": {"y": 0},
                                                  "rates": {"y": "x - y"}, **period}},
        "high": {"type": "watch", "params": {"inputs": ["u"], "when": "u > 2", "lasting": 0}},
        "desk": {"type": "station", "params": {"service": "exponential(1.1)"}},
        "exit": {"type": "sink"}, "x": {"type": "probe"}, "late": {"type": "probe"}}
    return {"clock": {"until": 30, "warmup": 4}, "aggregates": aggregates,
            "solvers": {"core": {"period": 0.5}} if solver else {},
            "links": [f"{source} -> a.u", f"{source} -> high.u", "a.x -> b.x", "b.y -> a.y", "a.x -> x.in",
                      "high.out -> desk.in", "desk.out -> exit.in",
                      {"from": source, "to": "late.in", "delay": 0.7}]}


@pytest.mark.parametrize("solver", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_driving_gives_the_statistics_of_a_table_under_any_placement(tmp_path, solver, seed):
    draw = random.Random(seed)
    points = {time / 4: draw.randrange(5) for time in sorted(draw.sample(range(1, 120), 25))}
    tabled = controlled(solver, "rows.out")
    tabled["aggregates"]["rows"] = {"type": "table", "params": {"points": points}}
    expected = aggsim.run(tabled)["statistics"]
    traces = set()
    for options, looks in [({}, False), ({}, True), ({"group": "all"}, True), ({"in_process": True}, True),
                           ({"group": "auto", "in_process": True}, False)]:
        with aggsim.start(controlled(solver, "self.u"), **options, trace=tmp_path / "trace") as driven:
            for time, value in points.items():
                driven.advance_to(time)
                driven.send("u", value)
                if looks:
                    driven.statistics()
            driven.advance(1000)
            assert driven.finish()["statistics"] == expected
        traces.add((tmp_path / "trace").read_bytes())
    assert len(traces) == 1 and traces.pop().count(b'"self.u"') == len(points)


@pytest.mark.parametrize("solver", [False, True])
@pytest.mark.parametrize("interface", ["cosimulation", "exchange"])
def test_an_fmu_is_driven_as_a_table_feeds_it(tmp_path, interface, solver):
    def model(source, **more):
        lag = {"type": "fmu", "params": {"file": strict_fmu(tmp_path, "lag", 3, interface), "period": 0.5}}
        return {"clock": {"until": 6}, "solvers": {"core": {"period": 0.5}} if solver else {},
                "aggregates": {"lag": lag | ({"solver": "core"} if solver else {}), "seen": {"type": "probe"},
                               **more},
                "links": [f"{source} -> lag.u", "lag.x -> seen.in"]}

    points = {0: 1, 1: 4, 2.2: -1, 2.3: 2, 4.5: 0}
    expected = aggsim.run(model("rows.out", rows={"type": "table", "params": {"points": points}}))
    with aggsim.start(model("self.u"), inputs={"u": points.pop(0)}) as driven:
        for time, value in points.items():
            driven.advance_to(time)
            driven.send("u", value)
        driven.advance(10)
        assert driven.finish()["statistics"] == expected["statistics"]


@pytest.mark.parametrize("time", [100, 200, 333.3])
def test_a_snapshot_and_an_early_finish_equal_a_run_that_ends_there(time):
    model = shop(clock={"unit": "1 min", "until": 600, "warmup": 100}, outputs={"lost": "desk.wait.mean * 2"})
    expected = aggsim.run(model, until=time)["statistics"]
    with aggsim.start(model) as driven:
        driven.advance(time)
        assert driven.statistics() == expected
        results = driven.finish()
        assert (results["statistics"], results["ended"], driven.running) == (expected, "stop", False)


def test_a_value_arrives_after_all_else_at_its_time_and_shows_once_the_run_advances():
    model = {"aggregates": {
        "rows": {"type": "table", "params": {"points": {0: 0, 1: 5}}},
        "high": {"type": "watch", "params": {"inputs": ["x"], "when": "x > 1", "lasting": 0}},
        "desk": {"type": "station", "params": {"service": 0}},
        "twice": {"type": "formula", "params": {"inputs": ["x"], "value": "2 * x"}}},
        "links": ["rows.out -> high.x", "high.out -> desk.in", "self.job -> desk.in", "desk.out -> self.done",
                  "self.x -> twice.x", "twice.out -> self.y",
                  {"from": "twice.out", "to": "self.later", "delay": 2}]}
    with aggsim.start(model, inputs={"x": 4}) as driven:
        assert (driven.get("y"), driven.get("later"), driven.get("done", "none")) == (8, None, "none")
        driven.advance(timedelta(seconds=1))
        assert len(driven.take("done")) == 1
        for value in 1, 2:
            driven.send("x", value)
            assert driven.get("y") != 2 * value
            driven.advance(0)
            assert (driven.get("y"), driven.now.seconds) == (2 * value, 1)
        driven.advance(1)
        assert driven.get("later") == 8
        driven.advance(1)
        assert driven.get("later") == 4 and driven.running


@pytest.mark.parametrize("step", ["1/30", 1 / 30])
def test_fractional_steps_keep_to_the_samples(step):
    ramp = {"states": {"x": 0}, "rates": {"x": 1}, "period": "1/30"}
    model = {"clock": {"until": 10}, "aggregates": {"ramp": {"type": "ode", "params": ramp}},
             "links": ["ramp.x -> self.x"]}
    with aggsim.start(model) as driven:
        for count in range(1, 301):
            driven.advance(step)
            assert driven.get("x") == pytest.approx(count / 30)
        assert not driven.running


def test_under_a_fixed_step_a_driver_is_postponed_as_a_table_is():
    def model(source, **more):
        return {"clock": {"until": 6, "step": 1},
                "aggregates": {"door": {"type": "source", "params": {"times": [1]}},
                               "desk": {"type": "station", "params": {"service": 3}}, **more},
                "links": ["door.out -> desk.in", f"{source} -> desk.capacity"]}

    expected = aggsim.run(model("rows.out", rows={"type": "table", "params": {"points": {0.5: 0, 4.5: 2}}}))
    with aggsim.start(model("self.u")) as driven:
        for time, value in (0.5, 0), (4.5, 2):
            driven.advance_to(time)
            driven.send("u", value)
        driven.advance(10)
        assert driven.finish()["statistics"] == expected["statistics"]


def test_entities_go_in_and_come_out(tmp_path):
    with aggsim.start(write(tmp_path, "desk.yaml", DESK)) as desk:
        desk.advance(1)
        desk.send("jobs", {"size": 3, "kind": "rush"})
        desk.send("jobs", aggsim.Entity({"size": 2}))
        desk.advance(5)
        (first_time, first), (second_time, second) = desk.take("done")
        assert (first_time, second_time, first.created) == (minutes(4), minutes(6), minutes(1))
        assert first["kind"] == "rush" and first.id != second.id
        desk.send("jobs", first)
        desk.advance(3)
        assert desk.get("done").id == first.id
        assert desk.finish()["statistics"]["exit.age"]["max"] == 8


def test_every_standard_message_and_units_pass_the_outer_ports(tmp_path):
    values = {"Integer": 2**60 + 1, "Boolean": True, "Text": 'é"', "Reals": [1.5, 2], "Texts": ["a", ""]}
    write(tmp_path, "echo.py", """
        from aggsim import Aggregate, Input, Output, serve
        from aggsim.v1 import types_pb2

        class Echo(Aggregate):
            def __init__(self):
                for name in %r:
                    out = Output(getattr(types_pb2, name))
                    setattr(self, name + "_out", out)
                    setattr(self, name, Input(getattr(types_pb2, name))(lambda _, x, out=out: out.send(x)))
        serve(Echo)
        """ % list(values))
    double = {"inputs": ["x"], "value": "x"}
    model = {"aggregates": {"echo": {"command": tmp_path / "echo.py"},
                            "a": {"type": "formula", "params": {**double, "units": {"x": "kW", "out": "kW"}}},
                            "b": {"type": "formula", "params": {**double, "units": {"x": "W", "out": "W"}}}},
             "links": [f"self.{name} -> echo.{name}" for name in values]
             + [f"echo.{name}_out -> self.{name}" for name in values]
             + ["self.x -> a.x", "self.x -> b.x", "a.out -> self.y", "b.out -> self.y"]}
    with aggsim.start(model) as driven:
        driven.take("y")
        for name, value in {**values, "x": 3}.items():
            driven.send(name, value)
        driven.advance(0)
        assert {name: driven.get(name) for name in values} == values
        assert [value for _, value in driven.take("y")] == pytest.approx([3, 3])


def test_a_stop_link_or_having_nothing_left_to_do_ends_the_run():
    model = shop(clock={"unit": "1 min"})
    model["aggregates"]["door"]["params"]["limit"] = 5
    stopped = shop(links=[*model["links"], "exit.reached -> run.stop"])
    stopped["aggregates"]["exit"]["params"] = {"goal": 7}
    for one, ending in (model, "idle"), (stopped, "stop"):
        expected = aggsim.run(one)
        with aggsim.start(one) as driven:
            while driven.running:
                driven.advance(7)
            assert driven.now / driven.unit == expected["time"]["model"]
            results = driven.finish()
            assert (results["ended"], results["statistics"]) == (ending, expected["statistics"])


def test_reset_starts_over_in_the_same_processes(plant):
    def fresh(**options):
        with aggsim.start(plant, **options) as other:
            return control(other)["statistics"]

    with aggsim.start(plant, seed=1) as room:
        hosts = hosts_of(os.getpid())
        room.advance(7)
        room.send("power", 99)
        room.reset()
        assert room.now == minutes(0) and len(room.take("temperature")) == 1
        assert control(room)["statistics"] == fresh(seed=1)
        room.reset(seed=2)
        assert control(room)["statistics"] == fresh(seed=2) != fresh(seed=1)
        with pytest.raises(aggsim.ModelError, match='did you mean "power"'):
            room.reset(inputs={"powr": 3})
        assert room.get("temperature") > 10
        with pytest.raises(aggsim.ModelError, match='did you mean "gain"'):
            room.reset(set={"gian": 3})
        room.reset(set={"gain": 3})
        assert control(room)["statistics"] == fresh(seed=2, set={"gain": 3})
        assert hosts_of(os.getpid()) == hosts
        with pytest.raises(aggsim.ModelError, match="room"):
            room.reset(set={"outside": "nonsense("})
        room.reset()
        assert control(room)["statistics"] == fresh(seed=2, set={"gain": 3})


def test_a_wrong_call_says_why_and_changes_nothing(plant):
    with aggsim.start(plant) as room:
        for call, message in [
                (lambda: room.send("powr", 1), 'no outer input "powr"; did you mean "power"'),
                (lambda: room.send("temperature", 1), "that is an output"),
                (lambda: room.get("power"), "that is an input"),
                (lambda: room.send("power", float("nan")), "not a finite number"),
                (lambda: room.send("power", "NaN"), "not a finite number"),
                (lambda: room.send("power", "high"), 'the input "power" takes aggsim.v1.Real'),
                (lambda: room.send("power", [1]), "not a list"),
                (lambda: room.advance(-1), "negative"),
                (lambda: room.advance("1 fortnite"), "fortnite")]:
            with pytest.raises(aggsim.Error, match=message):
                call()
        room.advance(2)
        with pytest.raises(aggsim.Error, match="at 2 min already"):
            room.advance_to(1)
        room.advance(1000)
        for call in lambda: room.advance(1), lambda: room.send("power", 1):
            with pytest.raises(aggsim.Error, match="the run has ended, at 60 min"):
                call()
    assert (room.running, room.now) == (False, minutes(60))
    with pytest.raises(aggsim.Error, match="closed"):
        room.get("temperature")


@pytest.mark.parametrize("links, message", [
    (["self.a -> self.b"], "self.a leads straight to self.b"),
    (["self.a -> desk.inn"], r'^links\[0\]: station "desk" has no input "inn"'),
    (["self.a -> desk.in", "self.a -> desk.capacity"], "link ports of one type"),
    (["desk.crew <-> self.crew"], "a program cannot drive")])
def test_outer_ports_are_checked_like_any_link(links, message):
    with pytest.raises(aggsim.ModelError, match=message):
        aggsim.start(shop(links=links))


def test_signals_that_were_not_kept_are_not_lost_in_silence(plant):
    with aggsim.start(plant, kept_bytes=1000) as room:
        room.advance(60)
        with pytest.raises(aggsim.Error, match="did not fit the 1,000 bytes"):
            room.take("temperature")
        assert room.take("temperature")[-1] == (minutes(60), room.get("temperature"))


def test_a_failure_or_a_dead_host_is_named_and_reset_recovers(tmp_path):
    with aggsim.start(write(tmp_path, "desk.yaml", DESK)) as desk:
        desk.advance(2)
        desk.send("jobs", {})
        with pytest.raises(aggsim.RunError, match='"desk" failed at model time 2 min.*size'):
            desk.advance(1)
        assert not desk.running and not hosts_of(os.getpid())
        desk.reset()
        os.kill(hosts_of(os.getpid())["exit"], signal.SIGKILL)
        desk.send("jobs", {"size": 1})
        with pytest.raises(aggsim.RunError, match='"exit" was killed'):
            desk.advance(2)
        desk.reset(inputs={"jobs": {"size": 2}})
        desk.finish()
        os.kill(hosts_of(os.getpid())["exit"], signal.SIGKILL)
        desk.reset()
        desk.advance(2)
        assert desk.get("done")["size"] == 2


def test_a_host_in_plain_protocol_is_driven_and_named_for_having_no_snapshot(tmp_path):
    model = write(bare_hosts.prepare(tmp_path), "belt.yaml", """
        aggregates: {belt: {command: ./delay.py, params: {time: 2}}, exit: {type: sink}}
        links: [self.parts -> belt.in, belt.out -> exit.in]
        """)
    with aggsim.start(model) as belt:
        belt.send("parts", {})
        belt.advance(2)
        with pytest.warns(RuntimeWarning, match="lack those of belt"):
            assert belt.statistics()["exit.arrived"] == {"count": 1}


def test_in_process_only_foreign_code_gets_a_process_and_a_failure_is_named(tmp_path):
    with aggsim.start(write(tmp_path, "desk.yaml", DESK), in_process=True) as desk:
        assert not hosts_of(os.getpid())
        desk.send("jobs", {})
        with pytest.raises(aggsim.RunError, match='"desk" failed at model time 0 min.*size'):
            desk.advance(1)
        desk.reset()
        desk.send("jobs", {"size": 1})
        desk.advance(1)
        assert desk.finish()["statistics"]["exit.arrived"]["count"] == 1
    model = CONFIGS / "hybrid.yaml"
    with aggsim.start(model, in_process=True, group="auto") as mixed:
        assert 0 < len(hosts_of(os.getpid())) < aggsim.run(model, group="auto")["work"]["processes"]
        mixed.advance("1 d")
        assert mixed.finish()["statistics"] == aggsim.run(model)["statistics"]


@pytest.mark.parametrize("in_process", [False, True])
def test_several_simulations_work_at_once(plant, in_process):
    def mean(seed):
        with aggsim.start(plant, seed=seed, in_process=in_process) as room:
            return control(room)["statistics"]["seen.value"]["mean"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(mean, range(4))) == [mean(seed) for seed in range(4)]


def driver_of(program):
    """The command of a Python program that has `model`, and that takes Ctrl-C even as a background job."""
    start = f"import aggsim, signal; signal.signal(signal.SIGINT, signal.default_int_handler); model = {BUSY}"
    return ["env", f"AGGSIM_PYTHON={sys.executable}", BIN / "aggsim-python", "-c",
            start + "\n" + textwrap.dedent(program)]


@pytest.mark.parametrize("in_process", [False, True])
def test_ctrl_c_interrupts_one_simulation_and_leaves_its_results(in_process):
    printed = subprocess.check_output(driver_of(f"""
        import os, threading
        with aggsim.start(model, group="all", in_process={in_process}) as busy, aggsim.start(model) as other:
            try:
                threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
                busy.advance("1 h")
            except KeyboardInterrupt:
                results = busy.finish()
            print(results["ended"], results["statistics"]["exit.arrived"]["count"] > 0)
            busy.reset()
            for simulation in busy, other:
                simulation.advance("9 ns")
                print(simulation.statistics()["exit.arrived"]["count"])
        """), text=True, timeout=60)
    assert printed.split() == ["interrupted", "True", "9", "9"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("call", ["start(model).advance(1e6)", "run(model)"])
def test_no_host_outlives_its_driver(call, how):
    with subprocess.Popen(driver_of(f"aggsim.{call}"), stderr=subprocess.PIPE) as driver:
        def hosts():
            children = open(f"/proc/{driver.pid}/task/{driver.pid}/children").read().split()
            found = [pid for parent in [driver.pid, *children] for pid in hosts_of(parent).values()]
            return len(found) == 2 and found

        try:
            pids = eventually(hosts)
            driver.send_signal(how)
            assert how == signal.SIGKILL or b"KeyboardInterrupt" in driver.communicate(timeout=30)[1]
        finally:
            driver.kill()
    eventually(lambda: not any(map(alive, pids)))


def test_a_forked_child_leaves_the_hosts_alone(plant):
    with aggsim.start(plant) as room:
        if (child := os.fork()) == 0:
            try:
                room.close()
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        assert control(room)["ended"] == "until"


def test_records_and_the_wall_clock(tmp_path):
    model = shop(records={"visits": {"from": "desk.out"}})
    expected = aggsim.run(model, out=tmp_path / "whole").record("visits")
    with aggsim.start(model, records=tmp_path / "driven", realtime=36_000 / 0.3) as driven:
        while driven.running:
            driven.advance(50)
        assert driven.finish().record("visits").equals(expected) and len(expected) > 50
        assert driven.finish()["time"]["machine_seconds"] >= 0.3
    with pytest.raises(aggsim.ModelError, match="holds the results of another run"):
        aggsim.start(model, records=tmp_path / "whole")
