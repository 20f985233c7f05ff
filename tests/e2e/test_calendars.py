"""Rosters, and profiles that follow the day or the week."""
import pytest
from harness import aggsim, write
from operations import figures, line, mistakes, model, sent


def rostered(folder, roster, **options):
    return line(folder, "times: [0]", f"station service: 1, channels: {roster}", **options)


@pytest.mark.parametrize("roster, hours", [
    ('{"8:00-16:00": 1}', 56),
    ('{"Mon-Fri 8:00-16:00": 2, "12:00-12:30": -1}', 77.5),
    ('{"mon,WED 08:00 – 16:00": 1}', 16),
    ('{"Monday to Friday 8 am to 4 pm": 1}', 40),
    ('{"Fri-Mon": 1}', 96),
    ('{"Sun 22:00-6:00": 1}', 8),
    ('{"0:00-24:00": 3}', 504),
    ('{"8:00-16:00": 1, 2026-01-06: 0}', 48),
    ('{"22:00-6:00": 1, 2026-01-06: 0}', 48),
    ('{"8:00-16:00": 1, "2026-01-06 - 2026-01-08": 0}', 32),
    ('{"8:00-16:00": 1, "6.1.2026 9:00-11:00": 2}', 52),
])
def test_a_roster_gives_its_hours_however_it_is_spelled(tmp_path, roster, hours):
    assert figures(rostered(tmp_path, roster))["part.on_shift"]["mean"] * 168 == pytest.approx(hours)


@pytest.mark.parametrize("roster, clock, cause", [
    ('{"8:00-16:00": 1}', "{until: 9}", "needs an origin"),
    ('{"Mon 8:00-16:00": 1}', '{origin: "8:00", until: 9}', "origin with a date"),
    ('{"8:00-16:00": 1}', "{origin: 2026-01-05}", "until"),
    ('{"8-16": 1}', None, "no span"),
    ('{"Mo-Frx 8:00-16:00": 1}', None, "no day of the week"),
    ('{"8:00": 1}', None, "a start but no end"),
    ('{"8:00-16:00": 1.5}', None, "not a whole number"),
    ('{"8:00-16:00": 0}', None, "never above 0"),
])
def test_a_wrong_roster_is_a_mistake_in_the_model(tmp_path, roster, clock, cause):
    assert cause in mistakes(rostered(tmp_path, roster, **({"clock": clock} if clock else {})))


def test_a_roster_cannot_stand_beside_a_link_to_capacity(tmp_path):
    path = model(tmp_path,
                 {"plan": "table points: {0: 1}", "desk": 'station service: 1, channels: {"Mon": 1}'},
                 ["plan.out -> desk.capacity"])
    assert '"capacity" cannot have a link' in mistakes(path)


@pytest.mark.parametrize("off_shift", ["finish", "pause"])
def test_work_that_is_due_at_the_end_of_a_shift_ends_and_nothing_starts(tmp_path, off_shift):
    path = line(tmp_path, "times: [15, 15]",
                f'station service: 1, off_shift: {off_shift}, channels: {{"8:00-16:00": 1}}')
    assert sent(path, "part.out") == [(16, 1), (33, 2)]


def test_paused_work_goes_on_first_and_repeats_no_set_up(tmp_path):
    path = line(tmp_path, "times: [13, 14], attributes: {priority: now}",
                'station service: 3, setup: 1, discipline: priority, off_shift: pause, '
                'channels: {"8:00-16:00": 1}')
    assert sent(path, "part.out") == [(33, 1), (37, 2)]


def test_units_held_past_a_shift_are_overtime(tmp_path):
    path = model(tmp_path, {"door": "source times: [15]", "work": "station service: 3, needs: {nurse: 1}",
                            "staff": 'pool kinds: {nurse: {"8:00-16:00": 1}, porter: 1}'},
                 ["door.out -> work.in", "work.crew <-> staff.lend", "work.out -> exit.in"])
    found = figures(path)
    assert found["staff.overtime[nurse]"]["mean"] * 168 == pytest.approx(2)
    assert found["staff.utilization[nurse]"]["mean"] == pytest.approx(3 / 58)
    assert found["staff.busy[porter]"]["max"] == 0


def test_statistics_of_shifts_and_failures_count_from_the_warm_up(tmp_path):
    path = line(tmp_path, "times: [0]",
                'station service: 1, channels: {"Mon": 1, "Tue": 2}, failures: {up: 10, repair: 2}',
                clock="{unit: 1 h, origin: 2026-01-05, warmup: 24, until: 48}")
    found = figures(path)
    assert found["part.on_shift"]["mean"] == 2
    assert found["part.failures"]["count"] == 4
    assert found["part.down"]["mean"] == pytest.approx(8 / 24)


def test_a_fixed_step_follows_a_roster_at_its_next_step(tmp_path):
    path = line(tmp_path, "times: [0]", 'station service: 2, channels: {"7:30-16:00": 1}')
    assert sent(path, "part.out", "--step", "1") == [(10, 1)]


@pytest.mark.parametrize("table", [
    "time,rate\nMon 9:00,60\nMon 17:00,0\n",
    "Arrivals\r\n\r\nTime;Rate\r\nmonday 09:00;60,0\r\nMONDAY 17:00;0\r\n",
    "day,time,rate\nMon,9:00,60\n,17:00,0\n",
    "time,rate\nMon 17:00,0\nMon 9:00,60\n",
])
def test_a_weekly_profile_gives_the_same_arrivals_however_it_was_saved(tmp_path, table):
    (tmp_path / "week.csv").write_text(table, newline="")
    clock = "{unit: 1 h, origin: 2026-01-05 12:00, until: 1 week}"
    of_file = sent(line(tmp_path, "rates: week.csv, repeat: 1 week", "delay time: 0", clock=clock),
                   "door.out")
    written = 'rates: {"Mon 9:00": 60, "Mon 17:00": 0}, repeat: 1 week'
    assert of_file == sent(line(tmp_path, written, "delay time: 0", clock=clock), "door.out")
    assert 400 < len(of_file) < 560 and all(time < 5 or time > 165 for time, _ in of_file)


@pytest.mark.parametrize("table, repeat, cause", [
    ("time,rate\nMon 9:00,1\n", "24 h", "repeat: 1 week"),
    ("time,rate\nMon 9:00,1\n10:00,2\n", "1 week", "give each time one"),
    ("time,rate\n9:00,-1\n", "24 h", "negative"),
    ("time,rate\n", "24 h", "no rows"),
    ("time,calls,staff\n9:00,1,2\n", "24 h", "rate"),
])
def test_a_wrong_profile_is_found_by_check(tmp_path, table, repeat, cause):
    write(tmp_path, "rates.csv", table)
    assert cause in mistakes(line(tmp_path, f"rates: rates.csv, repeat: {repeat}", "delay time: 0"))


def test_a_table_of_points_starts_within_its_cycle(tmp_path):
    path = model(tmp_path, {"price": 'table points: {"6:00": 1, "18:00": 3}, repeat: 24 h', "seen": "probe"},
                 ["price.out -> seen.in"], clock='{unit: 1 h, origin: "20:00", until: 12}')
    assert figures(path)["seen.value"]["mean"] == pytest.approx((10 * 3 + 2 * 1) / 12)


def test_the_calendar_needs_an_origin(tmp_path):
    path = line(tmp_path, "times: [0]", "tally value: weekday()", clock="{until: 1}")
    assert "origin" in aggsim("check", path, status=2).stderr


@pytest.mark.parametrize("rows, repeat, cause", [
    ("Mon,6,2", ", repeat: 1 week", "Mon 6:00"),
    ("Mon-Fri,6:00,2", ", repeat: 1 week", "several days"),
    ("Weekend,6:00,2", ", repeat: 1 week", "neither one weekday nor a date"),
    ("Mon,9:00,2\nTue,6:00,1", "", "repeat: 1 week")])
def test_a_column_of_days_is_never_passed_over(tmp_path, rows, repeat, cause):
    write(tmp_path, "week.csv", f"day,time,rate\n{rows}\n")
    assert cause in mistakes(line(tmp_path, f"rates: week.csv{repeat}", "delay time: 0"))
