"""CSV tables and real signals, through the aggsim command."""
import math

import pytest
from harness import CONFIGS, aggsim, peak_mib_of, run, write

REPLAY = """
    clock: {unit: 1 min, origin: "2026-01-25 08:00"}
    aggregates:
      door:
        type: source
        params:
          file: arrivals.csv
      desk: {type: station, params: {service: need}}
    links: [door.out -> desk.in]
"""


def replay_of(folder, table):
    folder.mkdir(exist_ok=True)
    (folder / "arrivals.csv").write_bytes(table)
    return write(folder, "replay.yaml", REPLAY)


def test_the_bank_serves_every_row_and_one_teller_makes_them_wait_longer():
    rows = len((CONFIGS / "bank-arrivals.csv").read_text().splitlines()) - 1
    two = run(CONFIGS / "bank.yaml")["statistics"]
    one = run(CONFIGS / "bank.yaml", "--set", "tellers=1")["statistics"]
    assert two["exit.arrived"]["count"] == one["exit.arrived"]["count"] == rows
    assert two["errands.value[advice]"]["count"] == 4
    assert 0 < two["tellers.wait"]["mean"] < one["tellers.wait"]["mean"]


def test_a_table_from_a_spreadsheet_gives_the_same_results_as_a_plain_one(tmp_path):
    saved = "\ufeffAnkünfte;\r\n;\r\nTIME;need\r\n25.01.2026 08:03;4,5\r\n25.01.2026 08:04;2\r\n;\r\n"
    plain = run(replay_of(tmp_path / "plain", b"time,need\n3,4.5\n4,2\n"))["statistics"]
    assert plain["desk.wait"]["max"] == 3.5
    assert run(replay_of(tmp_path / "saved (copy 2)", saved.encode()))["statistics"] == plain


def test_a_bad_header_is_a_mistake_at_the_line_that_names_the_file(tmp_path):
    said = aggsim("check", replay_of(tmp_path, b"when,need\n3,4\n"), status=2).stderr
    assert "replay.yaml:6:" in said and "arrivals.csv" in said and 'no column "time"' in said


@pytest.mark.parametrize("row, cause", [(b"2,1", "out of order"), (b"02/03/2026,1", "two ways")])
def test_a_bad_row_fails_the_run_with_its_place(tmp_path, row, cause):
    said = aggsim("run", replay_of(tmp_path, b"time,need\n3,4\n" + row), status=1).stderr
    assert "door" in said and "arrivals.csv:3:" in said and cause in said


def test_headings_with_capitals_give_the_same_results_as_plain_ones(tmp_path):
    model = write(tmp_path, "triage.yaml", """
        aggregates:
          door: {type: source, params: {file: cases.csv, attributes: {half: need / 2}}}
          desk: {type: station, params: {service: need / 2 + half, discipline: priority}}
        links: [door.out -> desk.in]
    """)
    for header in "time,need,priority", "Time,NEED,Priority":
        write(tmp_path, "cases.csv", header + "\n0,10,0\n2,3,1\n3,1,2\n")
        assert run(model)["statistics"]["desk.wait"]["mean"] == pytest.approx((0 + 9 + 7) / 3)


def test_a_name_that_two_headings_have_in_other_letter_cases_is_not_guessed(tmp_path):
    said = aggsim("run", replay_of(tmp_path, b"time,Need,NEED\n3,4,5\n"), status=1).stderr
    assert 'no attribute "need"' in said


def test_a_column_of_dates_gives_the_day_of_each_time_of_day(tmp_path):
    table = b"Date,Time,need\n25.01.2026,8:01,4\n2026-01-26 00:00:00,8:02,4\n,8:03,4\n"
    results = run(replay_of(tmp_path, table))
    assert results["time"]["real"] == "2026-01-26T08:10:00"
    assert results["statistics"]["desk.wait"]["max"] == 3


def test_an_origin_with_no_date_serves_a_table_of_one_day_only(tmp_path):
    model = write(tmp_path, "roster.yaml", """
        clock: {unit: 1 h, origin: "8:00"}
        aggregates:
          staff: {type: table, params: {file: staff.csv}}
          seen: {type: probe}
        links: [staff.out -> seen.in]
    """)
    write(tmp_path, "staff.csv", "date,time,share\n2026-01-25,8:00,40%\n2026-01-25,9:00,12.5 %\n")
    seen = run(model)["statistics"]["seen.value"]
    assert (seen["mean"], seen["last"]) == (0.4, 0.125)
    write(tmp_path, "staff.csv", "date,time,share\n2026-01-25,8:00,1\n2026-01-26,9:00,2\n")
    assert "origin with a date" in aggsim("run", model, status=1).stderr


@pytest.mark.parametrize("grouping", [[], ["--group", "all"]])
def test_a_text_among_numbers_is_reported_with_its_row(tmp_path, grouping):
    said = aggsim("run", replay_of(tmp_path, b"time,need\n3,4\n5,n/a\n"), *grouping, status=1).stderr
    assert 'arrivals.csv:3: in row 3, "need" is the text "n/a"' in said


def test_a_watch_refuses_a_random_condition_and_warns_of_one_that_needs_a_step(tmp_path):
    model = write(tmp_path, "alarm.yaml", """
        clock: {until: 10}
        parameters: {when: now >= 5}
        aggregates:
          alarm: {type: watch, params: {when: $when}}
    """)
    assert "tested only at the start" in aggsim("run", model).stderr
    assert "tested only" not in aggsim("run", model, "--step", "1").stderr
    said = aggsim("check", model, "--set", "when=uniform(0, 1) < 0.5", status=2).stderr
    assert "alarm.yaml:4:" in said and "cannot be random" in said


def test_a_table_ten_times_as_long_takes_no_more_memory(tmp_path):
    def peak_mib(rows):
        model = replay_of(tmp_path, b"time,need,note\n")
        with open(tmp_path / "arrivals.csv", "a") as table:
            table.writelines(f"{row},0.5,{'x' * 60}\n" for row in range(rows))
        return peak_mib_of("run", model)

    assert peak_mib(1_000_000) < peak_mib(100_000) + 16


def test_a_table_drives_an_ode_until_a_watch_stops_the_run(tmp_path):
    write(tmp_path, "heat.csv", "time;power\n0;0\n0,3;10\n")
    model = write(tmp_path, "kettle.yaml", """
        aggregates:
          plate: {type: table, params: {file: heat.csv}}
          water:
            type: ode
            params: {inputs: [power], states: {heat: 0}, rates: {heat: power - heat}, period: 0.5}
          hot: {type: watch, params: {inputs: [heat], when: heat > 9}}
          seen: {type: probe}
        links: [plate.out -> water.power, water.heat -> hot.heat, water.heat -> seen.in, hot.out -> run.stop]
    """)
    results = run(model)
    assert (results["ended"], results["time"]["model"]) == ("stop", 3)
    assert results["statistics"]["seen.value"]["last"] == pytest.approx(10 * (1 - math.exp(-2.7)), rel=1e-9)
    assert run(model, "--group", "all")["statistics"] == results["statistics"]
