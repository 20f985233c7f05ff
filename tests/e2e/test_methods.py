"""The example aggregates, as real processes: six ways to one answer, a book's figures, and own messages."""
import json
import os
import subprocess

import pytest
from harness import CONFIGS, ROOT, aggsim, run, started, traced, write

WAYS = ["activities", "events", "transactions", "aggregates", "processes", "combined"]


def shop(way, *words):
    return run(CONFIGS / "methods" / f"{way}.yaml", *words)


@pytest.mark.parametrize("words", [[], ["--set", "barbers=1", "--seed", "2"], ["--set", "barbers=12"]])
def test_the_six_ways_give_the_same_ages(words):
    ages = {way: shop(way, *words)["statistics"]["exit.age"] for way in WAYS}
    assert ages == dict.fromkeys(WAYS, ages["transactions"])
    assert ages["transactions"]["count"] > 200
    assert ages["transactions"]["max"] > 20, "nobody waited, so the lines were not compared"


def test_the_six_ways_agree_where_a_step_makes_many_ties():
    ages = [shop(way, "--step", "5 min")["statistics"]["exit.age"] for way in WAYS]
    assert all(age == pytest.approx(ages[0], rel=1e-12) for age in ages)


def test_grouping_keeps_the_tests_for_each_customer_from_growing_with_the_barbers():
    def tests_a_customer(way, barbers):
        results = shop(way, "--set", f"barbers={barbers}", "--until", "20 h")
        customers = results["statistics"]["door.created"]["count"]
        return results["aggregates"]["shop"]["condition_tests"] / customers

    assert tests_a_customer("activities", 100) > 8 * tests_a_customer("activities", 10)
    # Two scans at its arrival and one at its leaving; one test after it is seated, and one repeat.
    assert all(tests_a_customer("events", barbers) <= 5 for barbers in (10, 100, 1000))


@pytest.mark.parametrize("words, cost", [
    ([], 126.61),
    (["--set", "top=60", "--set", "state=1139442894"], 122.74),
])
def test_the_inventory_costs_what_law_and_kelton_print(words, cost):
    monthly = run(CONFIGS / "inventory.yaml", *words)["statistics"]["store.cost"]
    assert monthly["count"] == 120
    assert round(monthly["mean"], 2) == cost


def test_the_inventory_reports_all_its_wrong_parameters():
    wrong = ["--set", "top=10", "--set", "state=0"]
    errors = aggsim("check", CONFIGS / "inventory.yaml", *wrong, status=2).stderr
    assert 'must be at least "reorder"' in errors
    assert "must be from 1 to 2147483646" in errors


def test_a_message_type_of_its_own_passes_between_processes_and_into_the_trace(tmp_path):
    statistics, trace = traced(CONFIGS / "weather.yaml", tmp_path)
    readings = [json.loads(line)["value"] for line in trace.splitlines()]
    roof = [reading["celsius"] for reading in readings if reading["place"] == "roof"]
    assert statistics["logbook.celsius[roof]"]["count"] == len(roof) == 7 * 24 * 6
    assert statistics["logbook.celsius[roof]"]["max"] == max(roof)
    assert statistics["logbook.celsius[garden]"]["count"] == 7 * 24
    assert statistics["logbook.frosts"]["count"] == sum(reading["celsius"] < 0 for reading in readings)
    assert traced(CONFIGS / "weather.yaml", tmp_path, "--group", "all") == (statistics, trace)


def test_a_message_type_of_its_own_is_refused_by_an_input_of_entities(tmp_path):
    model = write(tmp_path, "wrong.yaml", """
        aggregates:
          roof: {command: aggsim-example-weather, type: thermometer, params: {place: roof, period: 1}}
          exit: {type: sink}
        links: [roof.out -> exit.in]
        """)
    errors = aggsim("check", model, status=2).stderr
    assert "weather.Reading" in errors and "Entity" in errors


def workshop(folder, repair):
    return write(folder, "workshop.yaml", f"""
        aggregates:
          orders: {{type: source, params: {{times: [0, 0]}}}}
          workshop:
            command: aggsim-example-workshop
            params: {{machines: 2, service: 10, life: 6, repair: {repair}}}
          exit: {{type: sink}}
        links: [orders.out -> workshop.in, workshop.out -> exit.in]
        """)


def test_interrupted_work_goes_on_after_the_one_fitter_has_come(tmp_path):
    # Both machines break at 6, are mended at 9 and 12, and have 4 left to do.
    statistics = run(workshop(tmp_path, repair=3))["statistics"]
    assert (statistics["exit.age"]["min"], statistics["exit.age"]["max"]) == (13, 16)
    assert statistics["workshop.breakdowns"]["count"] == 2
    assert statistics["workshop.fitter.wait"]["max"] == 3


def test_an_exception_in_a_process_fails_the_run_with_the_aggregate_and_the_time(tmp_path):
    errors = aggsim("run", workshop(tmp_path, repair="5 - now"), status=1).stderr
    assert '"workshop"' in errors and "6 s" in errors and '"repair"' in errors


def test_a_million_waiting_processes_fit_in_a_gibibyte(tmp_path):
    model = write(tmp_path, "crowd.yaml", """
        aggregates:
          door: {type: source, params: {interval: 1, limit: 1000000}}
          shop: {command: aggsim-example-shop, type: processes, params: {barbers: 0, service: 1}}
        links: [door.out -> shop.in]
        """)
    with started("run", model, "--json") as process:
        results = json.load(process.stdout)
        peak_kib = os.wait4(process.pid, 0)[2].ru_maxrss
    assert results["statistics"]["shop.chairs.length"]["last"] == 1_000_000
    assert 100 * 1024 < peak_kib < 1024 * 1024  # Far less would mean that the host was not measured.


def test_a_process_that_takes_its_signal_by_reference_does_not_compile():
    source = """
        #include <aggsim/ports.hpp>
        #include <aggsim/process.hpp>
        using namespace aggsim;
        struct Shop : Aggregate {
          Process by_value(Entity);
          Process by_reference(const Entity&);
          Input<Entity> right{this, "a", &Shop::by_value};
          Input<Entity> right_generic{this, "b", [](auto) -> Process { co_return; }};
          Input<Entity> member{this, "c", &Shop::by_reference};
          Input<Entity> lambda{this, "d", [](Entity&&) -> Process { co_return; }};
          Input<Entity> generic{this, "e", [](const auto&) -> Process { co_return; }};
        } shop;
        """
    includes = [f"-I{ROOT / part / 'include'}" for part in ("aggregates/sdk", "proto/core")]
    compiler = subprocess.run(["c++", "-std=c++20", "-fsyntax-only", *includes, "-xc++", "-"],
                              input=source, capture_output=True, text=True)
    errors = [line for line in compiler.stderr.splitlines() if "error" in line]
    assert len(errors) == 3, compiler.stderr
    assert all("must take its signal by value" in error for error in errors)
