"""The standard types for entities, joined in models and run as real processes."""
import pytest
from harness import CONFIGS, aggsim, run, write


def model_of(folder, part, entry="in"):
    """One entity of 7 kg, which comes at 3 min to the aggregate `part`."""
    return write(folder, "model.yaml", f"""
        clock: {{unit: 1 min}}
        aggregates:
          door: {{type: source, params: {{times: [3], attributes: {{kg: 7}}}}}}
          part: {part}
        links: [door.out -> part.{entry}]
        """)


@pytest.mark.parametrize("part, entry, cause", [
    ("{type: pool, params: {size: 1}}", "release", "holds nothing of this pool"),
    ("{type: pool, params: {size: 5, amount: kg}}", "seize", "at most 5, the pool's size"),
    ("{type: router, params: {by: condition, routes: {small: kg < 4}}}", "in", "no route matches"),
    ("{type: station, params: {service: kgs}}", "in", 'no attribute "kgs"; did you mean "kg"?'),
    ("{type: assign, params: {attributes: {grams: mass * 1000}}}", "in", 'no attribute "mass"'),
    ("{type: delay, params: {time: 5 - kg}}", "in", "cannot be negative"),
    ("{type: split}", "in", "no batch"),
])
def test_a_failure_names_the_aggregate_the_time_and_the_cause(tmp_path, part, entry, cause):
    said = aggsim("run", model_of(tmp_path, part, entry), status=1).stderr
    assert '"part"' in said and "3 min" in said and cause in said


def test_wrong_parameters_are_reported_in_one_pass_at_their_lines(tmp_path):
    model = write(tmp_path, "wrong.yaml", """
        aggregates:
          desk:
            type: station
            params:
              service: 1
              channels: 0
              preempt: true
          gate:
            type: router
            params:
              routes:
                left: -1
                far right: 1
          size:
            type: router
            params:
              by: condition
              routes:
                large: else
                small: kg < 4
        links: [desk.out -> gate.in, gate.left -> size.in]
        """)
    said = aggsim("check", model, status=2).stderr
    mistakes = [line for line in said.splitlines() if "wrong.yaml:" in line]
    expected = {6: "at least 1", 7: "discipline: priority", 12: "negative", 13: "no name", 19: "last"}
    assert len(mistakes) == len(expected)
    for mistake, (line, words) in zip(mistakes, expected.items()):
        assert f"wrong.yaml:{line}:" in mistake and words in mistake


@pytest.mark.parametrize("part, port", [
    ("{type: station, params: {service: 1}}", "out"),
    ("{type: router, params: {by: turn, routes: [left, right]}}", "left"),
])
def test_the_summary_warns_of_entities_that_left_by_no_link(tmp_path, part, port):
    warnings = aggsim("run", model_of(tmp_path, part)).stderr.splitlines()
    assert len(warnings) == 1 and f'part: 1 entity left by "{port}"' in warnings[0]


def test_entities_keep_what_they_hold_through_a_batch_and_other_processes(tmp_path):
    model = write(tmp_path, "trays.yaml", """
        aggregates:
          door: {type: source, params: {times: [0, 1, 2, 3]}}
          tins: {type: pool, params: {size: 2}}
          tray: {type: batch, params: {size: 2}}
          oven: {type: delay, params: {time: 5 * size}}
          unload: {type: split}
          exit: {type: sink}
        links:
          - door.out -> tins.seize
          - tins.seized -> tray.in
          - tray.out -> oven.in
          - oven.out -> unload.in
          - unload.out -> tins.release
          - tins.released -> exit.in
        """)
    statistics = run(model)["statistics"]
    assert statistics["exit.age"]["mean"] == pytest.approx((11 + 10 + 19 + 18) / 4)
    assert statistics["tins.busy"]["last"] == 0


def test_a_long_queue_with_thousands_of_channels_preempts_and_abandons(tmp_path):
    model = write(tmp_path, "crowd.yaml", """
        aggregates:
          door:
            type: source
            params: {interval: 1 us, limit: 300000, attributes: {priority: "uniform_int(0, 1000)"}}
          desk:
            type: station
            params:
              channels: 5000
              service: exponential(10)
              patience: uniform(1, 1000)
              discipline: priority
              preempt: true
        links: [door.out -> desk.in]
        """)
    statistics = run(model, "--group", "all")["statistics"]
    served, abandoned = (statistics[f"desk.{name}"]["count"] for name in ("served", "abandoned"))
    assert statistics["desk.length"]["max"] > 290000
    assert served + abandoned == 300000 and min(served, abandoned) > 50000


def statistics_with(config, setting):
    return run(CONFIGS / config, "--set", setting)["statistics"]


def test_more_staff_loses_fewer_of_the_same_calls():
    few, many = (statistics_with("call_centre.yaml", f"peak_staff={n}") for n in (12, 22))
    assert few["agents.arrived"] == many["agents.arrived"]
    assert few["lost.arrived"]["count"] > 1.5 * many["lost.arrived"]["count"]


def test_larger_buffers_block_the_production_line_less():
    small, large = (statistics_with("production_line.yaml", f"buffer={n}") for n in (1, 20))
    assert small["weld.length"]["max"] == 2  # The buffer, and the welder's own place while it is down.
    assert small["cut.blocked"]["mean"] > 2 * large["cut.blocked"]["mean"]


@pytest.mark.parametrize("part, remedy", [
    ("{type: station, params: {service: 1, queue: unlimited}}", "leave the parameter out"),
    ("{type: station, params: {service: 1, preempt: no}}", "write true or false"),
    ("{type: station, params: {service: 1, channels: n}}", "is written $n"),
    ("{type: source, params: {rates: {0: 30/h}}}", "30 / 1 h"),
])
def test_a_word_in_place_of_a_value_gets_its_remedy(tmp_path, part, remedy):
    assert remedy in aggsim("check", model_of(tmp_path, part), status=2).stderr


def test_a_station_whose_places_never_come_back_says_so(tmp_path):
    model = """
        aggregates:
          door: {type: source, params: {times: [0, 0]}}
          cut: {type: station, params: {service: 1, places: 1}}
          exit: {type: sink}
        links: [door.out -> cut.in, cut.out -> exit.in%s]
        """
    assert "ended blocked" in aggsim("run", write(tmp_path, "stuck.yaml", model % "")).stderr
    assert aggsim("run", write(tmp_path, "free.yaml", model % ", cut.out -> cut.freed")).stderr == ""


def test_a_long_run_with_nothing_to_end_it_says_so(tmp_path):
    model = write(tmp_path, "open.yaml", "aggregates: {door: {type: source, params: {times: [70]}}}")
    assert aggsim("run", model, "--realtime", "10").stderr.count("no `until`") == 1
