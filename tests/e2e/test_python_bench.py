"""The Python package's members and processes, on its bench."""
import asyncio
import copy
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from harness import BUILD

sys.path.insert(0, str(BUILD / "lib/aggsim/python"))
from aggsim import (  # noqa: E402
    Aggregate, Bench, Condition, Container, Count, Duration, Entity, EntityParam, Error, Event, Held, Inbox,
    Input, Interrupted, Level, ModelError, Output, Param, Period, Random, Real, Resource, RunError, Store,
    Tally, Time, TimedOut, Timer, When)


class Stage(Aggregate):
    """Notes what its processes do, and when."""

    out = Output(Real)
    desk = Resource(1)
    shelf = Store(1)
    tank = Container(10, level=2)

    def __init__(self):
        self.notes = []

    def note(self, what):
        self.notes.append((self.now / self.unit, what))


def play(script, **options):
    bench = Bench(type("Play", (Stage,), {"on_start": script}), **options)
    bench.run()
    return bench


def test_events_come_by_priority_and_can_be_moved_and_cancelled():
    class Alarm(Stage):
        @Event
        def low(self):
            self.note("low")

        @Event(priority=1)
        def high(self):
            self.note("high")

        @Event()
        def never(self):
            self.note("never")

        def on_start(self):
            self.low.after(timedelta(minutes=2))
            self.high.after(9)
            self.high.at("120 s")
            self.never.after(1)
            self.never.cancel()
            self.note((self.high.pending, self.never.pending, self.high.due))

    bench = Bench(Alarm, unit="1 min")
    bench.run()
    assert bench.aggregate.notes == [(0, (True, False, Time(Duration(minutes=2)))), (2, "high"), (2, "low")]


def test_sixty_ticks_of_a_sixtieth_make_one_second_and_a_promise_is_kept_to():
    class Sampler(Aggregate):
        out = Output(int)
        period = Param(Period, "time between samples")

        def on_start(self):
            self.tick.every(self.period)

        @Timer
        def tick(self):
            self.out.send(-2**63)
            self.quiet_until(self.tick.due)

        @Input(Real)
        def poke(self, value):
            self.out.send(0)

    bench = Bench(Sampler, {"period": "1 s / 60"})
    bench.run_until(1)
    assert bench.sent("out")[59:] == [(Time(Duration(seconds=1)), -2**63)]
    bench.send("poke", 1.001, 0)
    with pytest.raises(RunError, match="had promised to be quiet"):
        bench.run_until(2)


def test_conditions_see_held_inputs_and_can_be_linked_during_the_run():
    class Guard(Stage):
        level = Held(Real, start=9)
        limit = Param(float, "an expression of the input", "level + 1")
        is_empty = Condition(lambda self: self.level == 0)
        warned = False

        @When(lambda self: self.level < 5 and not self.warned)
        def low(self):
            self.warned = True
            self.note(self.limit)
            self.is_empty.link(self.empty)

        @Event
        def empty(self):
            self.note("empty")
            self.is_empty.unlink(self.empty)

    bench = Bench(Guard)
    for time, level in enumerate([7, 4, 3, 0]):
        bench.send("level", time, level)
    bench.run()
    assert bench.aggregate.notes == [(1, 5), (3, "empty")]


def test_each_kind_of_parameter_reads_as_its_type(tmp_path):
    class Many(Aggregate):
        span, whole, truth = Param(Duration), Param(int, default=3), Param(bool, default=True)
        text, file, absent = Param(str), Param(Path), Param(float, default=None)
        names, routes, empty = Param(list), Param(dict), Param(list, default=[])
        cost = EntityParam(float)

    params = {"span": Duration(days=400_000), "text": "é", "file": "a.csv", "names": "one",
              "routes": {"left": 1, "right": [2, "x"]}, "cost": "2 * size"}
    bench = Bench(Many, params, folder=tmp_path)
    many = bench.aggregate
    assert (many.span, many.whole, many.truth, many.text) == (params["span"], 3, True, "é")
    assert (many.file, many.absent, many.names, many.empty) == (tmp_path / "a.csv", None, ["one"], [])
    assert many.routes == {"left": "1", "right": ["2", "x"]}
    assert many.cost(Entity({"size": 4})) == 8
    with pytest.raises(ModelError, match=r'(?s)"whole".*"routes" takes a map'):
        Bench(Many, params | {"whole": 1.5, "routes": [1]})


def test_an_entity_is_sent_as_a_copy_with_its_attributes_and_members():
    class Packer(Aggregate):
        out = Output(Entity)

        @Input(Entity, name="in")
        def pack(self, part):
            box = self.create_entity(label="box", weight=part["weight"] + 1)
            box.members = [part]
            self.out.send(box)
            del box["label"]
            self.out.send(copy.deepcopy(box))

    bench = Bench(Packer)
    bench.send("in", 2, Entity({"weight": 4}, id=7))
    bench.run()
    first, second = bench.values_of("out")
    assert (dict(first), dict(second)) == ({"label": "box", "weight": 5}, {"weight": 5})
    assert (second.id, second.created.seconds, second.members[0].id) == (10**12 + 1, 2, 7)


def test_statistics_and_ports_can_be_added_and_are_cleared_at_the_warm_up():
    class Meter(Aggregate):
        seen, level = Count(), Level()

        def on_setup(self):
            self.ages = Tally()
            self.echo = self.add(Output(str, name="said"))
            self.add(Input(str, name="heard")(self.hear))

        def hear(self, text):
            self.seen.add()
            self.level.add(1)
            self.ages.add(self.now - Time())
            self.echo.send(text)

    bench = Bench(Meter, unit="1 min", warmup=2, until=6)
    for time in (1, 4):
        bench.send("heard", time, "é" * 200)
    bench.run()
    assert bench.values_of("said") == ["é" * 200] * 2
    assert bench.statistic("seen")["count"] == bench.aggregate.seen.value == 1
    assert (bench.statistic("ages")["mean"], bench.statistic("level")["mean"]) == (4, 1.5)


def test_a_stream_draws_what_an_expression_of_its_name_draws():
    class Dice(Stage):
        drawn = Param(float)
        stream = Random(name="drawn")

    for name, arguments in [("uniform", (1, 5)), ("uniform_int", (1, 600)), ("exponential", (2,)),
                            ("normal", (1, 2)), ("lognormal", (1, 2)), ("triangular", (1, 2, 5)),
                            ("erlang", (3, 2)), ("gamma", (2, 3)), ("weibull", (2, 3)), ("poisson", (400,))]:
        Dice.on_start = lambda self: self.note((self.drawn, getattr(self.stream, name)(*arguments)))
        bench = Bench(Dice, {"drawn": f"{name}({', '.join(map(str, arguments))})"})
        bench.run()
        ((_, (by_expression, by_stream)),) = bench.aggregate.notes
        assert by_expression == by_stream, name


def test_a_resource_serves_by_priority_and_a_request_can_time_out():
    async def visit(self, name, **options):
        try:
            async with self.desk.seize(**options):
                self.note(name)
                await self.hold(4)
        except TimedOut:
            self.note(name + " left")

    def script(self):
        for name, options in [("a", {}), ("b", {}), ("c", {"priority": 1}), ("d", {"timeout": 5})]:
            self.start(visit(self, name, **options))

    bench = play(script)
    assert bench.aggregate.notes == [(0, "a"), (4, "c"), (5, "d left"), (8, "b")]
    assert bench.statistic("desk.abandoned")["count"] == 1


def test_an_interrupt_gives_its_cause_and_the_time_left_and_frees_the_resource():
    async def work(self):
        try:
            async with self.desk:
                await self.hold(10)
        except Interrupted as interrupt:
            return interrupt.cause, interrupt.left.seconds

    async def script(self):
        task = self.start(work(self))
        await self.hold(3)
        task.interrupt(["any", "object"])
        self.note(await task)
        task.interrupt()
        self.note((task.done, self.desk.busy, await task))

    result = (["any", "object"], 7)
    assert play(script).aggregate.notes == [(3, result), (3, (True, 0, result))]


def test_a_claim_goes_back_when_its_process_ends():
    async def keep(self):
        await self.desk.seize()
        await self.hold(2)

    async def script(self):
        self.start(keep(self))
        claim = await self.desk.seize()
        claim.release()
        self.note(self.desk.busy)

    assert play(script).aggregate.notes == [(2, 0)]


def test_stores_containers_and_conditions_make_processes_wait():
    async def supply(self):
        for item in ("x", "y", None):
            await self.shelf.put(item)
        await self.tank.put(5)

    async def script(self):
        self.start(supply(self))
        with pytest.raises(TimedOut):
            await self.until(lambda: self.tank.level > 2, timeout=1)
        self.note([self.shelf.try_take(), await self.shelf.take(), await self.shelf.take()])
        await self.tank.take(6)
        await self.until(lambda: self.tank.level == 1)
        self.note((len(self.shelf), self.tank.try_take(2), self.tank.try_put(9)))

    assert play(script).aggregate.notes == [(1, ["x", "y", None]), (1, (0, False, True))]


def test_an_inbox_keeps_what_comes_while_nobody_waits():
    class Clerk(Stage):
        orders = Inbox(bool)

        async def on_start(self):
            while True:
                self.note(await self.orders.take())
                await self.hold(5)

    bench = Bench(Clerk)
    bench.send("orders", 1, True)
    bench.send("orders", 2, False)
    bench.run()
    assert bench.aggregate.notes == [(1, True), (6, False)]


def test_processes_that_outlive_the_run_are_unwound_the_youngest_first():
    unwound = []

    async def stay(self, name):
        try:
            async with self.desk:
                await self.hold(100)
        finally:
            unwound.append(name)
            self.out.send(1)

    bench = play(lambda self: [self.start(stay(self, name)) for name in "ab"], until=1)
    assert unwound == []
    del bench
    assert unwound == ["b", "a"]


@pytest.mark.parametrize("wait, words", [
    (lambda self: self.hold(-1), "cannot be negative"),
    (lambda self: self.hold(None), "a Duration, a number of clock units"),
    (lambda self: self.hold(float("nan")), "finite"),
    (lambda self: self.hold(1, priority=2**32), "whole number between"),
    (lambda self: self.until(True), "needs a test"),
    (lambda self: self.until(lambda: 1 / 0), "ZeroDivisionError"),
    (lambda self: self.until(lambda: self.out.send(1)), "the test of a condition cannot"),
    (lambda self: self.until(lambda: False, timeout=1), "catch TimedOut"),
    (lambda self: self.tank.take(11), "cannot hold or give 11"),
    (lambda self: self.desk.seize(0), "ask for at least 1"),
    (lambda self: self.start(self.hold), "call of an `async def`"),
    (lambda self: self.out.send("3"), "a number is needed"),
    (lambda self: setattr(self, "out", 3), "self.out is this aggregate's Output, and cannot be assigned"),
    (lambda self: Count().add(), "not yet part of an aggregate"),
    (lambda self: asyncio.sleep(0), "only aggsim's waits"),
    (lambda self: sys.exit(0), None),
])
def test_a_mistake_in_a_process_fails_the_run_at_its_line(wait, words):
    async def script(self):
        await self.hold(2)
        await wait(self)

    with pytest.raises(RunError if words else SystemExit, match=words) as failure:
        play(script)
    assert not words or (__file__ in str(failure.value) and " s: Traceback" in str(failure.value))


def test_a_failure_at_the_start_of_a_process_shows_who_started_it():
    async def child():
        raise ValueError("no good")

    with pytest.raises(RunError, match="(?s)in <lambda>.*in child.*ValueError: no good") as failure:
        play(lambda self: self.start(child()))
    assert isinstance(failure.value.__cause__, ValueError)


def test_a_bench_refuses_unknown_names_and_changes_from_outside():
    bench = Bench(Stage)
    for call in (lambda: bench.send("in", 1, 2), lambda: bench.sent("ou"), lambda: bench.statistic("desk")):
        with pytest.raises(Error, match="there is no"):
            call()
    bench.run()
    with pytest.raises(Error, match="own handlers"):
        bench.aggregate.out.send(1)
