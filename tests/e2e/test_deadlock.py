"""Entities that are stuck are found, and a healthy model gets no warning."""
import shutil

import pytest
from harness import CONFIGS, aggsim, run, write
from operations import line, model

ENDLESS = "{until: 100}"


def harbour(folder, crane="size: 1", clock=ENDLESS):
    """From 1 on, each of two ships holds what the other waits for. More ships keep coming from the east."""
    return model(folder, {
        "east": "source first: 0, interval: 10, attributes: {east: 1}",
        "west": "source times: [0], attributes: {east: 0}", "crane": f"pool {crane}", "dock": "pool size: 1",
        "lifted": "router by: condition, routes: {more: east, done: else}", "lift": "delay time: 1",
        "moored": "router by: condition, routes: {done: east, more: else}", "moor": "delay time: 1"},
        ["east.out -> crane.seize", "crane.seized -> lift.in", "lift.out -> lifted.in",
         "lifted.more -> dock.seize",
         "west.out -> dock.seize", "dock.seized -> moor.in", "moor.out -> moored.in",
         "moored.more -> crane.seize",
         "lifted.done -> crane.release", "moored.done -> crane.release", "crane.released -> dock.release",
         "dock.released -> exit.in"], clock=clock)


@pytest.mark.parametrize("words", [[], ["--group", "all"]])
def test_a_deadlock_is_found_while_the_rest_goes_on_and_leads_the_summary(tmp_path, words):
    assert run(harbour(tmp_path), *words)["deadlock"] == {"since": 1, "aggregates": ["crane", "dock"]}
    done = aggsim("run", harbour(tmp_path), *words)
    assert "deadlock since 1 s: 2 entities wait for one another at crane and dock" in done.stderr
    lead = [row.split() for row in done.stdout[:done.stdout.index("exit.")].splitlines()]
    assert ["east", "#1", "crane", "dock", "1", "s"] in lead
    assert ["west", "#1", "dock", "crane", "1", "s"] in lead


@pytest.mark.parametrize("crane", ["size: 1, patience: 1000", 'size: {"0:00-24:00": 1, "Sun": 1}'])
def test_a_patience_or_a_shift_that_is_to_come_breaks_a_deadlock(tmp_path, crane):
    results = run(harbour(tmp_path, crane, "{origin: 2026-01-05, until: 100}"), "--group", "all")
    assert results["deadlock"] is None and results["statistics"]["dock.length"]["last"] == 1


def test_stations_that_block_one_another_are_a_deadlock(tmp_path):
    path = model(tmp_path, {"door": "source times: [0, 0, 0]", "a": "station service: 1, places: 1",
                            "b": "station service: 1, places: 1"},
                 ["door.out -> a.in", "a.out -> b.in", "b.out -> a.in", "b.out -> a.freed",
                  "a.out -> b.freed"],
                 clock=ENDLESS)
    assert run(path)["deadlock"] is None
    path = model(tmp_path, {"door": "source times: [0, 0]", "room": "pool size: 1",
                            "saw": "station service: 1, places: 0"},
                 ["door.out -> saw.in", "saw.out -> room.seize", "room.seized -> saw.freed",
                  "room.seized -> saw.in"],
                 clock=ENDLESS)
    assert run(path)["deadlock"] == {"since": 2, "aggregates": ["room", "saw"]}


def test_one_that_holds_the_unit_that_its_crew_needs_is_a_deadlock(tmp_path):
    path = model(tmp_path, {"door": "source times: [3]", "staff": "pool size: 1",
                            "work": "station service: 1, needs: 1"},
                 ["door.out -> staff.seize", "staff.seized -> work.in", "work.crew <-> staff.lend",
                  "work.out -> staff.release", "staff.released -> exit.in"], clock=ENDLESS)
    assert run(path)["deadlock"] == {"since": 3, "aggregates": ["staff"]}


def test_a_join_that_holds_what_its_other_part_needs_is_a_deadlock(tmp_path):
    path = model(tmp_path,
                 {"door": "source times: [0, 0]", "tray": "pool size: 1", "pair": "join take: {part: 2}"},
                 ["door.out -> tray.seize", "tray.seized -> pair.part", "pair.out -> tray.release",
                  "tray.released -> exit.in"], clock=ENDLESS)
    assert run(path)["deadlock"] == {"since": 0, "aggregates": ["pair", "tray"]}


def test_a_copy_that_can_still_move_is_no_deadlock(tmp_path):
    path = model(tmp_path, {"door": "source times: [0, 1]", "bed": "pool size: 1", "lab": "delay time: 500",
                            "both": "join take: [here, lab], by: id"},
                 ["door.out -> bed.seize", "bed.seized -> both.here", "bed.seized -> lab.in",
                  "lab.out -> both.lab",
                  "both.out -> bed.release", "bed.released -> exit.in"], clock=ENDLESS)
    results = run(path)
    assert (results["deadlock"], results["warnings"]) == (None, [])


def test_units_that_left_with_their_holder_are_reported(tmp_path):
    path = line(tmp_path, "times: [0, 1, 2]", "pool size: 2", ("seize", "seized"))
    results = run(path)
    assert results["deadlock"] is None
    assert any("part: 2 units were never released" in warning for warning in results["warnings"])
    assert any("part: nothing was left to do, but 1 entity still waits, since 2 h" in warning
               for warning in results["warnings"])


def test_every_replication_is_tested_for_a_growing_queue(tmp_path):
    path = write(tmp_path, "model.yaml", """
        clock: {until: 2000}
        aggregates:
          coin: {type: source, params: {times: [0], attributes: {extra: "uniform(0, 1) < 0.5"}}}
          toss: {type: router, params: {by: condition, routes: {heads: extra, tails: else}}}
          hold: {type: delay, params: {time: 1}}
          door: {type: source, params: {interval: exponential(2)}}
          desk: {type: station, params: {service: 1}}
          exit: {type: sink}
        links: [coin.out -> toss.in, toss.heads -> hold.in, hold.out -> hold.in, hold.out -> desk.in,
                toss.tails -> exit.in, door.out -> desk.in, desk.out -> exit.in]
        """)
    scenario = run(path, "--replications", 20, "--group", "all")["scenarios"][0]
    assert 0 < scenario["growing"] < 20
    heads = scenario["statistics"]["toss.heads"]["count"]["estimate"]
    assert scenario["growing"] == pytest.approx(20 * heads)


@pytest.mark.parametrize("goal, advice", [("", "With buffer=4,"),
                                          ("goal: {minimise: run.rent}", "best is buffer=4")])
def test_the_report_leads_with_a_deadlock_and_never_recommends_its_scenario(tmp_path, goal, advice):
    shop = shutil.copytree(CONFIGS, tmp_path / "configs") / "job_shop.yaml"
    shop.write_text(shop.read_text().partition("goal:")[0] + goal)
    words = ["run", shop, "--sweep", "buffer=1,4", "--replications", 3, "--out", tmp_path / "out"]
    summary = aggsim(*words).stdout
    assert summary.index("ended in a deadlock") < summary.index("shipped.age")
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "3 of 3 replications with buffer=1 ended in a deadlock" in page
    assert advice in page and "Waits for" in page
    resumed = run(*words[1:])["scenarios"]
    assert [scenario["deadlocked"] for scenario in resumed] == [3, 0]
