"""Stations that borrow from pools, and both ends of such a link in Python."""
import pytest
from harness import aggsim, run, traced, write
from operations import figures, mistakes, model, sent

CREWED = ["door.out -> work.in", "work.crew <-> staff.lend", "work.out -> exit.in"]


def crewed(folder, door, work, staff="size: 1", more=()):
    return model(folder, {"door": f"source {door}", "work": f"station {work}", "staff": f"pool {staff}"},
                 [*CREWED, *more])


def rows(folder, text):
    write(folder, "rows.csv", text.replace(" ", "\n"))
    return "file: rows.csv"


def test_no_patience_still_takes_a_free_unit(tmp_path):
    path = crewed(tmp_path, "times: [0, 1, 2]", "service: 2, channels: unlimited, needs: 1, patience: 0",
                  more=["work.abandoned -> exit.in"])
    assert sent(path, "work.out") == [(2, 1), (4, 3)]
    assert sent(path, "work.abandoned") == [(1, 2)]


def test_a_pool_orders_requests_by_their_entities(tmp_path):
    door = rows(tmp_path, "time,due 0,9 1,8 2,1 3,5")
    path = crewed(tmp_path, door, "service: 4, channels: unlimited, needs: 1", "size: 1, order_by: due")
    assert [number for _, number in sent(path, "work.out")] == [1, 3, 4, 2]


@pytest.mark.parametrize("discipline, third", [("fifo", 5), ("priority", 18)])
def test_none_overtakes_with_a_unit_that_a_higher_priority_waits_for(tmp_path, discipline, third):
    door = rows(tmp_path, "time,priority,d,n,need 0,0,1,0,10 1,5,1,1,5 2,0,0,1,3")
    path = crewed(tmp_path, door, "service: need, channels: unlimited, needs: {doctor: d, nurse: n}",
                  f"kinds: {{doctor: 1, nurse: 1}}, discipline: {discipline}")
    assert (third, 3) in sent(path, "work.out")


def test_a_repair_goes_first_and_interrupts_nothing(tmp_path):
    path = model(tmp_path, {
        "door": "source times: [0, 0]", "work": "station service: 5, channels: 2, needs: 1",
        "idle": "station service: 1, failures: {up: 3, repair: 2, needs: 1}", "staff": "pool size: 1"},
        [*CREWED, "idle.crew <-> staff.lend"], clock="{until: 12}")
    assert sent(path, "work.out") == [(5, 1), (12, 2)]
    assert figures(path)["idle.down"]["mean"] == pytest.approx((4 + 2) / 12)


def test_interrupted_work_gives_its_units_back_and_asks_again(tmp_path):
    path = crewed(tmp_path, "times: [0]", "service: 5, needs: 1, failures: {up: 3, repair: 10, while: busy}")
    assert sent(path, "work.out") == [(15, 1)]
    assert figures(path)["staff.busy"]["mean"] * 168 == pytest.approx(5)


def test_preemption_hands_the_units_on(tmp_path):
    path = crewed(tmp_path, "times: [0, 1], attributes: {priority: now}",
                  "service: 4, needs: 1, discipline: priority, preempt: true")
    assert sent(path, "work.out") == [(5, 2), (8, 1)]


def test_blocked_work_holds_no_units(tmp_path):
    path = crewed(tmp_path, "times: [0, 0]", "service: 1, needs: 1, places: 1")
    found = figures(path)
    assert (found["work.blocked"]["last"], found["staff.busy"]["last"]) == (1, 0)


@pytest.mark.parametrize("work, staff, cause", [
    ("service: 1, needs: 2", "size: 1", "never has more than 1"),
    ("service: 1, needs: {docter: 1}", "kinds: {doctor: 1}", 'did you mean "doctor"'),
    ("service: 1, needs: 1", "kinds: {doctor: 1}", "kinds"),
    ("service: 1, needs: 1, setup: 1, setup_needs: 1", "size: 1", "never has more than 1"),
    ("service: 1, setup_needs: 1", "size: 1", '"setup"'),
    ("service: 1, channels: unlimited, failures: {up: 1, repair: 1}", "size: 1", "unlimited"),
    ("service: 1, failures: {up: 1, repiar: 1}", "size: 1", 'did you mean "repair"'),
    ("service: 1, order_by: age, discipline: lifo", "size: 1", "discipline"),
    ("service: self.length, discipline: shortest", "size: 1", "not known until it starts"),
    ("service: 1, order_by: previous(kind)", "size: 1", "no channel yet"),
    ("service: 1, places: 0", "size: 1", '"freed", which has no link'),
    ("service: 1, needs: 1", "size: 1, patience: 3", "give it to the station"),
])
def test_what_cannot_work_is_refused_with_its_reason(tmp_path, work, staff, cause):
    assert cause in mistakes(crewed(tmp_path, "times: [0]", work, staff))


@pytest.mark.parametrize("links, cause", [
    ([], "crew"),
    (["work.crew -> staff.lend"], "<->"),
    (["work.crew <-> staff.lend", "work.crew <-> others.lend"], "crew"),
    (["work.out <-> staff.seize"], "out"),
])
def test_a_crew_needs_one_link_both_ways(tmp_path, links, cause):
    path = model(tmp_path, {"work": "station service: 1, needs: 1", "staff": "pool size: 1",
                            "others": "pool size: 1"}, links)
    assert cause in mistakes(path)


def test_the_summary_advises_to_group_a_link_both_ways(tmp_path):
    path = crewed(tmp_path, "times: [0]", "service: 1, needs: 1")
    assert "work.crew <-> staff.lend crosses processes" in aggsim("run", path).stdout
    assert "crosses processes" not in aggsim("run", path, "--group", "auto").stdout


def test_an_answer_goes_only_to_the_aggregate_that_asked(tmp_path):
    def signals(count):
        path = model(tmp_path, {"door": "source times: [0]", "staff": "pool size: 1",
                                "work": f"{{type: station, count: {count}, "
                                        "params: {service: 1, needs: 1}}"},
                     ["door.out -> work[*].in", "work[*].crew <-> staff.lend", "work[*].out -> exit.in"])
        results = run(path, "--group", "all")
        assert results["statistics"]["exit.age"]["max"] == count
        return results["work"]["signals"]
    assert signals(100) <= 10 * signals(10)


SCRIPT = """
    import aggsim

    class Work(aggsim.Aggregate):
        out = aggsim.Output(aggsim.Entity)

        @aggsim.Input(aggsim.Entity, name="in")
        def arrive(self, entity):
            self.crew.ask(entity, {"nurse": 1})

        @aggsim.Borrower()
        async def crew(self, loan, entity):
            await self.hold(2)
            self.crew.give_back(loan)
            self.out.send(entity)

    class Staff(aggsim.Aggregate):
        def __init__(self):
            super().__init__()
            self.line = []

        @aggsim.Lender()
        def lend(self, request):
            if request.gives_back:
                self.line.remove(request.loan)
            else:
                assert request.amount == {"nurse": 1} and request.entity["kg"] == 7
                self.line.append(request.loan)
            if self.line and (request.gives_back or len(self.line) == 1):
                self.lend.grant(self.line[0])

    aggsim.serve(Work, Staff)
    """
STANDARD = {"work": "{type: station, count: 2, params: {service: 2, channels: unlimited, needs: {nurse: 1}}}",
            "staff": "pool kinds: {nurse: 1}"}
OWN = {"work": "{command: ./own.py, type: work, count: 2}", "staff": "{command: ./own.py, type: staff}"}


@pytest.mark.parametrize("own", [["work"], ["staff"], ["work", "staff"]])
def test_either_end_can_be_written_in_python(tmp_path, own):
    write(tmp_path, "own.py", SCRIPT)
    path = model(tmp_path, {"door": "source times: [0, 1], attributes: {kg: 7}"}
                 | STANDARD | {name: OWN[name] for name in own},
                 ["door.out -> work[*].in", "work[*].crew <-> staff.lend", "work[*].out -> exit.in"])
    statistics, trace = traced(path, tmp_path)
    assert statistics["exit.age"]["mean"] == (2 + 4 + 5 + 7) / 4
    assert (statistics, trace) == traced(path, tmp_path, "--group", "all")
