"""Tables in expressions: lookup and empirical."""
import pytest
from harness import aggsim, run, write
from operations import figures, line, mistakes


def valued(folder, value, table, door="times: [0], attributes: {part: \"'gear'\", step: 2}"):
    (folder / "t.csv").write_bytes(table.encode())
    return line(folder, door, f'tally value: "{value}"')


@pytest.mark.parametrize("table", [
    "part,step,minutes\ngear,1,9\ngear,2,2.5\n",
    "\ufeffRoutes of 2026\r\n\r\nPart;Step;Minutes\r\ngear;1;9\r\n;;\r\n gear ;2,0;2,5\r\n",
    "part\tstep\tminutes\ngear\t1\t9\nGear\t2\t150 min\n",
    ",step,minutes\ngear,1,9\ngear,2,2.5\n",
])
def test_a_table_gives_the_same_cell_however_it_was_saved(tmp_path, table):
    assert figures(valued(tmp_path, "lookup('t.csv', 'minutes', part, step)",
                          table))["part.value"]["mean"] == 2.5


@pytest.mark.parametrize("value, wanted", [
    ("lookup('t.csv', part, 'shaft')", 4),
    ("default(lookup('t.csv', 'shaft', part), 7)", 7),
    ("default(lookup('t.csv', 'gear', 'wheel'), 8)", 8),
    ("default(weight, 9)", 9),
])
def test_a_matrix_works_and_default_covers_what_is_missing(tmp_path, value, wanted):
    table = ",gear,shaft\ngear,0,\nshaft,4,0\n"
    assert figures(valued(tmp_path, value, table))["part.value"]["mean"] == wanted


@pytest.mark.parametrize("value, table, cause", [
    ("lookup('other.csv', 'b', part)", "a,b\n", "other.csv"),
    ("default(lookup('t.csv', 'minuets', part), 0)", "part,minutes\ngear,1\n", 'did you mean "minutes"'),
    ("empirical('t.csv', 'minuets')", "minutes\n1\n", 'did you mean "minutes"'),
    ("lookup('t.csv', 'minutes', part)", "part,minutes\ngear,1\nshaft,2\ngear,3\n", "gear"),
    ("default(lookup('t.csv', 'minutes', part), 0)", "minutes,part\n1,gear\n", "keys first"),
    ("empirical('t.csv', 'b')", "a,b\n1,\n", "no value"),
])
def test_check_finds_a_wrong_file_column_or_key(tmp_path, value, table, cause):
    assert cause in mistakes(valued(tmp_path, value, table))


def test_a_missing_row_names_its_keys(tmp_path):
    path = valued(tmp_path, "lookup('t.csv', 'minutes', part, step)", "part,step,minutes\ngear,1,9\n")
    said = aggsim("run", path, status=1).stderr
    assert "t.csv" in said and "gear" in said and "2" in said


def test_empirical_draws_each_value_equally_often_and_skips_empty_cells(tmp_path):
    path = valued(tmp_path, "empirical('t.csv', 'b')", "a,b\n1,0\n2,\n3,0\n4,3\n", "interval: 0.01")
    found = figures(path)["part.value"]
    assert (found["min"], found["max"]) == (0, 3) and found["mean"] == pytest.approx(1, abs=0.05)


def test_a_large_table_is_read_once_for_many_aggregates(tmp_path):
    write(tmp_path, "t.csv", "key,twice\n" + "".join(f"{n},{2 * n}\n" for n in range(200_000)))
    path = write(tmp_path, "many.yaml", """
        aggregates:
          door: {type: source, params: {times: [199999]}}
          look: {type: tally, count: 2000, params: {value: "lookup('t.csv', 'twice', now)"}}
        links: ["door.out -> look[*].in"]
        """)
    assert run(path, "--group", "all")["statistics"]["look[1999].value"]["mean"] == 399998


def test_a_path_is_relative_to_the_file_that_names_it(tmp_path):
    write(tmp_path, "cells/t.csv", "key,value\n1,5\n")
    write(tmp_path, "cells/cell.yaml", """
        aggregates: {look: {type: tally, params: {value: "lookup('t.csv', 'value', 1)"}}}
        links: [self.in -> look.in, look.out -> self.out]
        """)
    assert figures(line(tmp_path, "times: [0]", "{model: cells/cell.yaml}"))["part.look.value"]["mean"] == 5


def test_out_notices_a_changed_table(tmp_path):
    words = ["--replications", 2, "--out", tmp_path / "out"]
    run(valued(tmp_path, "lookup('t.csv', 'b', part)", "a,b\ngear,1\n"), *words)
    path = valued(tmp_path, "lookup('t.csv', 'b', part)", "a,b\ngear,2\n")
    assert "t.csv" in aggsim("run", path, *words, status=2).stderr
