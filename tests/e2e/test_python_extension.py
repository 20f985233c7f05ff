"""What the extension aggsim._kernel gives Python: its values, its waits, its methods and its stubs."""
import ast
import copy
import gc
import pickle
import sys
import weakref
from datetime import timedelta
from fractions import Fraction
from graphlib import TopologicalSorter

import pytest
from harness import BUILD, ROOT, aggsim, write

PACKAGES = BUILD / "lib/aggsim/python"
sys.path.insert(0, str(PACKAGES))
from aggsim import (  # noqa: E402
    Activity, Aggregate, Bench, Container, Count, Duration, Entity, Event, GroupedEvent, Held, Inbox, Input,
    Interrupted, Level, Output, Param, Preempted, Random, Real, Resource, RunError, Store, Tally, Time,
    TimedOut)


class Stage(Aggregate):
    desk = Resource(1)
    shelf = Store(1)

    def __init__(self):
        self.notes = []

    def note(self, what):
        self.notes.append((self.now / self.unit, what))


def notes_of(script, **members):
    bench = Bench(type("Play", (Stage,), {"on_start": script, **members}))
    bench.run()
    return bench.aggregate.notes


@pytest.mark.parametrize("factor", [0.1, 0.5, 1.5, -2.5, 3, -4, Fraction(1, 3), 1e20])
@pytest.mark.parametrize("ns", [1, 3, -5, 10**9 + 1, 10**26])
def test_a_duration_is_scaled_exactly_and_rounded_once(ns, factor):
    length = Duration(ns=ns)
    assert (length * factor).ns == (factor * length).ns == round(ns * Fraction(factor))
    assert (length / factor).ns == round(ns / Fraction(factor))
    assert Duration(minutes=factor, ns=ns).ns == round(Fraction(factor) * 60 * 10**9 + ns)


def test_times_and_durations_are_values_that_do_not_mix():
    hour = Duration(hours=1)
    noon = Time(12 * hour)
    assert (noon + hour) - noon == hour and noon / hour == 12 and hour - hour < hour and not hour - hour
    assert {noon: 1}[Time(Duration(days=0.5))] == 1 and noon != 12 * hour
    assert (repr(noon), str(hour / 8)) == ("Time(Duration(seconds=43200.0))", "450 s")
    assert Duration(minutes="1.5") == hour / 40
    for wrong in (lambda: noon + noon, lambda: noon < hour, lambda: hour + 1, lambda: hour * hour,
                  lambda: 1 / hour, lambda: Duration(5), lambda: Duration(weeks=1)):
        with pytest.raises(TypeError):
            wrong()
    with pytest.raises(ZeroDivisionError):
        hour / 0


def test_values_survive_pickling_and_copying():
    box = Entity({"size": 2, "label": "é"}, id=2**63 + 1, created=Time(Duration(days=400_000)))
    box.members = [Entity(id=3)]
    for again in (pickle.loads(pickle.dumps(box)), copy.deepcopy(box), copy.copy(box)):
        assert (repr(again), again.members[0].id) == (repr(box), 3)
        again["size"] = 5
        assert box["size"] == 2
    of_release = (b"caggsim.entity\n_rebuild\n((dVa\nF1.0\nsI7\ncaggsim.times\nTime\n)\x81"
                  b"(N(dVns\nI5\nstb(ttR.")
    assert repr(pickle.loads(of_release)) == repr(Entity({"a": 1}, id=7, created=Time(Duration(ns=5))))
    values = [box.created, Duration(ns=-1)]
    assert pickle.loads(pickle.dumps(values)) == values


def test_methods_take_keywords_and_refuse_wrong_calls():
    async def script(self):
        await self.hold(duration=timedelta(seconds=2), **{"prio" + "rity".lower(): 1})
        for wrong, words in [(lambda: self.hold(), "missing the required argument 'duration'"),
                             (lambda: self.hold(1, 2), "at most 1 positional"),
                             (lambda: self.hold(1, duration=1), "multiple values"),
                             (lambda: self.desk.seize(patience=1), "unexpected keyword argument 'patience'")]:
            with pytest.raises(TypeError, match=words):
                wrong()
        self.note("checked")

    assert notes_of(script) == [(2, "checked")]


def test_a_wait_is_a_coroutine_that_can_be_started_and_warns_if_it_is_forgotten():
    async def script(self):
        taker = self.start(self.shelf.take())
        await self.start(self.hold(3))
        await self.shelf.put(("a", "tuple"))
        self.note(await taker)
        with pytest.warns(RuntimeWarning, match="'hold' was never awaited"):
            self.hold(1)

    assert notes_of(script) == [(3, ("a", "tuple"))]


def test_an_activity_can_be_broken_off_and_starts_afresh():
    async def script(self):
        await self.hold(2)
        self.note((self.work.under_way, self.work.cancel().seconds, self.work.under_way))

    work = Activity(when=lambda self: self.now.seconds < 3, start=lambda self: self.note("start"),
                    duration=lambda self: "5 s", end=lambda self: self.note("end"))
    assert notes_of(script, work=work) == [(0, "start"), (2, (True, 3, False)), (2, "start"), (7, "end")]


def test_a_grouped_event_serves_its_components_in_order_of_linking_while_its_test_holds():
    def script(self):
        for component in (7, 2, 5, 7, 9):
            self.idle.link(component)
        self.idle.unlink(2)

    idle = GroupedEvent(lambda self: len(self.notes) < 2)(
        lambda self, component: self.note((component, len(self.idle), self.idle.is_linked(9))))
    assert notes_of(script, idle=idle) == [(0, (7, 2, True)), (0, (5, 1, True))]


@pytest.mark.parametrize("script, words", [
    (lambda self: self.add(Activity(when=lambda self: True, duration=lambda self: None, name="a")),
     "a Duration, a number"),
    (lambda self: self.add(Activity(when=lambda self: True, duration=lambda self: -1, name="a")),
     "in the past"),
    (lambda self: Activity(when=True, duration=lambda self: 1), "`when` needs a function"),
    (lambda self: self.group.link(-1), "from 0 on"),
    (lambda self: self.one.before(self.other), "not scheduled"),
    (lambda self: self.one.after(self.desk), "it needs an event"),
])
def test_a_wrong_use_of_activities_groups_and_placing_fails_the_run(script, words):
    with pytest.raises(RunError, match=words):
        notes_of(script, one=Event(print), other=Event(print), group=GroupedEvent(bool)(print))


def test_a_preempted_process_learns_the_taker_even_if_that_has_ended():
    async def work(self):
        try:
            async with self.desk:
                await self.hold(10)
        except Preempted as loss:
            return loss

    async def snatch(self):
        async with self.desk.preempt(priority=1, cause=["any", "object"]):
            pass

    async def script(self):
        await self.hold(1)
        worker = self.start(work(self))
        await self.hold(3)
        taker = self.start(snatch(self))
        worker.interrupt("too late")
        loss = await worker
        assert taker.done and loss.by is taker and loss.resource is self.desk
        assert isinstance(loss, Interrupted)
        self.note((loss.cause, loss.since.seconds, loss.left.seconds, self.desk.busy))

    assert notes_of(script) == [(4, (["any", "object"], 1, 7, 0))]


def test_a_preemption_that_is_not_caught_fails_the_run():
    async def use(self, priority):
        async with self.desk.preempt(priority=priority):
            await self.hold(1)

    with pytest.raises(RunError, match="lost resource 'desk' to one of a higher priority"):
        notes_of(lambda self: [self.start(use(self, priority)) for priority in (0, 1)])


class Busy(Stage):
    """Uses most of the extension for each signal."""

    out, orders, level, tank = Output(Entity), Inbox(int), Held(Real), Container(5)
    service, dice, seen, ages, inside = Param(Duration, default=1), Random(), Count(), Tally(), Level()

    async def on_start(self):
        while True:
            await self.shelf.put(await self.orders.take())

    async def use(self, priority):
        try:
            async with self.desk.preempt(priority=priority, cause=object()):
                await self.hold(self.service * self.dice.uniform(0.1, 0.2))
        except Preempted:
            self.seen.add()

    @Input(Entity)
    async def visit(self, entity):
        tasks = [self.start(self.use(priority)) for priority in (0, 1)]
        try:
            await self.tank.take(1, timeout="0.5 s")
        except TimedOut:
            entity["note"] = str(self.level + await self.shelf.take())
        await self.until(lambda: all(task.done for task in tasks))
        self.ages.add(self.now - entity.created)
        self.inside.set(len(entity.items()))
        self.out.send(entity)


def test_serving_more_signals_takes_no_more_objects_and_an_aggregate_is_freed_with_its_bench():
    bench = Bench(Busy)

    def blocks_after(start):
        for time in range(start, start + 1000):
            bench.send("visit", time, Entity())
            bench.send("orders", time, time)
        bench.run()
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(0)
    assert blocks_after(1000) - before < 200
    assert bench.aggregate.seen.value == len(bench.sent("out")) == 2000
    aggregate, bench = weakref.ref(bench.aggregate), None
    gc.collect()
    assert aggregate() is None


def test_a_hosts_other_threads_run_while_it_waits_for_the_coordinator(tmp_path):
    # The host of `waiter` runs no handler after its start, until `opener` has seen the work of its thread.
    write(tmp_path, "threads.py", """
        import os, threading, time
        from aggsim import Aggregate, Held, Output, Real, serve

        class Waiter(Aggregate):
            go = Held(Real)

            def on_setup(self):
                threading.Timer(0.2, lambda: open("flag", "w").close()).start()

        class Opener(Aggregate):
            go = Output(Real)

            def on_start(self):
                while not os.path.exists("flag"):
                    time.sleep(0.01)
                self.go.send(1)

        serve(Waiter, Opener)
        """)
    model = write(tmp_path, "m.yaml", """
        aggregates: {a: {command: ./threads.py, type: opener}, b: {command: ./threads.py, type: waiter}}
        links: [a.go -> b.go]
        """)
    aggsim("run", model, cwd=tmp_path, timeout=60)
    assert (tmp_path / "flag").exists()


def test_the_stubs_declare_what_the_extension_has():
    from aggsim import _kernel

    def public(names):
        return {name for name in names if not name.startswith("_")}

    def names_in(arguments, part):
        return [one.arg for one in getattr(arguments, part)]

    def declared(body):
        return {node.target.id if isinstance(node, ast.AnnAssign) else node.name: node
                for node in body if isinstance(node, (ast.AnnAssign, ast.ClassDef, ast.FunctionDef))}

    stubs = declared(ast.parse((PACKAGES / "aggsim/_kernel.pyi").read_text()).body)
    assert public(stubs) == public(vars(_kernel))
    functions = [(node, getattr(_kernel, name)) for name, node in stubs.items()]
    for name, node in stubs.items():
        if isinstance(node, ast.ClassDef):
            members, actual = declared(node.body), vars(getattr(_kernel, name))
            assert public(members) - {"name"} == public(actual) - {"name"}, name
            functions += [(members[one], actual[one]) for one in members.keys() & actual.keys()
                          if not one.startswith("__")]
    for node, function in functions:
        if isinstance(node, ast.FunctionDef) and not node.decorator_list:
            shown = ast.parse(f"def f{function.__text_signature__.replace('$', '')}: ...").body[0].args
            for part in ("args", "kwonlyargs"):
                assert names_in(shown, part) == names_in(node.args, part), node.name


def test_the_modules_of_the_package_import_one_another_in_no_cycle():
    def imports_of(path):
        found = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        return {node.module or alias.name for node in found if node.level == 1 for alias in node.names}

    graph = {path.stem: imports_of(path) for path in (ROOT / "aggregates/python/aggsim").glob("*.py*")}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("_kernel") < order.index("errors") < order.index("aggregate")
