"""Records of entities and signals, and what a failed run keeps."""
import json
import os
import re
import resource
import signal

import pytest
from harness import aggsim, eventually, hosts_of, peak_mib_of, rows_of, run, started, traced, write

RECORDS = """{visits: {from: [desk.out, desk.abandoned]}, state: {from: [desk.length, desk.busy]},
                  hourly: {from: desk.length, every: 1 h}}"""


def shop(folder, records=RECORDS, service="exponential(2)", until="1 d"):
    return write(folder, "shop.yaml", f"""
        clock: {{unit: 1 min, origin: 2026-01-05 08:00, warmup: 1 h, until: {until}}}
        parameters: {{desks: 1}}
        aggregates:
          door: {{type: source, params: {{interval: exponential(3), attributes: {{size: "uniform(1, 2)"}}}}}}
          desk: {{type: station, params: {{service: "{service}", channels: $desks, patience: 9}}}}
          exit: {{type: sink}}
        links: [door.out -> desk.in, desk.out -> exit.in]
        records: {records}
        """)


def files_of(folder):
    return [(folder / f"{name}.csv").read_bytes() for name in ("visits", "state", "hourly")]


def test_a_record_of_entities_is_the_trace_from_time_0(tmp_path):
    trace = tmp_path / "trace.jsonl"
    run(shop(tmp_path, "{visits: desk.out}"), "--out", tmp_path / "out", "--trace", trace)
    sent = [one for one in map(json.loads, trace.read_text().splitlines()) if one["from"] == "desk.out"]
    rows = rows_of(tmp_path / "out/visits.csv")
    assert list(rows[0]) == ["time", "real_time", "from", "id", "created", "size", "wait"]
    assert [(float(row["time"]), int(row["id"]), float(row["wait"])) for row in rows] == [
        (one["time"], one["value"]["id"], one["value"]["attributes"]["wait"]) for one in sent]
    assert float(rows[0]["time"]) < 60 and rows[0]["real_time"].startswith("2026-01-05")


def test_recording_an_unlinked_output_changes_no_result_and_no_trace(tmp_path):
    plain = traced(shop(tmp_path, "{}"), tmp_path)
    assert traced(shop(tmp_path), tmp_path, "--out", tmp_path / "out") == plain
    assert {row["from"] for row in rows_of(tmp_path / "out/visits.csv")} == {"desk.out", "desk.abandoned"}


def test_a_row_at_each_multiple_has_the_value_that_is_held_then(tmp_path):
    run(shop(tmp_path), "--out", tmp_path / "out")
    changes, hourly = rows_of(tmp_path / "out/state.csv"), rows_of(tmp_path / "out/hourly.csv")
    assert [float(row["time"]) for row in hourly] == list(range(0, 1441, 60))
    assert len({row["time"] for row in changes}) == len(changes)
    for row in hourly[1:]:
        held = [one["desk.length"] for one in changes if float(one["time"]) <= float(row["time"])]
        assert row["desk.length"] == held[-1]


def test_records_are_the_same_under_any_placement_jobs_or_resuming(tmp_path):
    model, sweep = shop(tmp_path), ["--sweep", "desks=1,2", "--replications"]
    run(model, "--out", tmp_path / "apart")
    run(model, "--out", tmp_path / "grouped", "--group", "all")
    assert files_of(tmp_path / "apart") == files_of(tmp_path / "grouped")
    run(model, *sweep, 6, "--out", tmp_path / "one")
    run(model, *sweep, 6, "--out", tmp_path / "jobs", "--jobs", 3, "--group", "all")
    run(model, "--sweep", "desks=2", "--replications", 9, "--out", tmp_path / "resumed")
    assert "6 runs were already saved" in aggsim("run", model, *sweep, 6, "--out",
                                                 tmp_path / "resumed").stdout
    assert files_of(tmp_path / "one") == files_of(tmp_path / "jobs") == files_of(tmp_path / "resumed")
    first = [list(row.values())[2:] for row in rows_of(tmp_path / "one/visits.csv")
             if (row["scenario"], row["replication"]) == ("1", "1")]
    assert first == [list(row.values()) for row in rows_of(tmp_path / "apart/visits.csv")]


def test_an_experiment_that_is_killed_resumes_to_the_same_records(tmp_path):
    words = [shop(tmp_path), "--replications", 400, "--group", "all", "--out"]
    saved = tmp_path / "killed/records.saved"
    with started("run", *words, tmp_path / "killed"):
        eventually(lambda: saved.exists() and saved.stat().st_size > 300_000)
    run(*words, tmp_path / "killed")
    run(*words, tmp_path / "whole")
    assert files_of(tmp_path / "killed") == files_of(tmp_path / "whole")


def test_a_record_that_is_added_later_is_filled_for_the_saved_runs_too(tmp_path):
    run(shop(tmp_path, "{}"), "--replications", 3, "--out", tmp_path / "later")
    for name in "later", "whole":
        run(shop(tmp_path), "--replications", 3, "--out", tmp_path / name)
    assert files_of(tmp_path / "later") == files_of(tmp_path / "whole")


def test_texts_stay_text_and_a_later_attribute_is_named(tmp_path):
    write(tmp_path, "rows.csv", 'time,note,late\n1,=1+1,\n2,"a,""b""\nc",5\n3,Müller,\n')
    model = write(tmp_path, "notes.yaml", """
        aggregates:
          door: {type: source, params: {file: rows.csv}}
        records: {notes: door.out}
        """)
    assert any('leaves out "late"' in text for text in run(model, "--out", tmp_path / "out")["warnings"])
    assert [row["note"] for row in rows_of(tmp_path / "out/notes.csv")] == ["'=1+1", 'a,"b"\nc', "Müller"]


@pytest.mark.parametrize("records, cause", [
    ("{visits: {from: desk.uot}}", '"out"'),
    ("{visits: {from: dsk.out}}", '"desk"'),
    ("{Series: {from: desk.out}}", "another file of --out"),
    ("{a: desk.out, A: desk.out}", "another file of --out"),
    ("{../up: desk.out}", "../up"),
    ("{mixed: {from: [desk.out, desk.length]}}", "entities"),
    ("{visits: {from: desk.out, every: 5}}", "every"),
    ("{state: {from: desk.length, columns: [wait]}}", "columns"),
    ("{state: {from: desk.length, every: 1 ns}}", "limit")])
def test_a_wrong_record_is_a_mistake_in_the_model(tmp_path, records, cause):
    for command in "check", "run":
        errors = aggsim(command, shop(tmp_path, records), status=2).stderr
        assert "shop.yaml:8" in errors and cause in errors


def test_a_record_replaces_no_input_and_no_file_of_the_users(tmp_path):
    run(shop(tmp_path, "{}"), "--out", tmp_path / "out")
    mine = write(tmp_path, "out/visits.csv", "mine")
    aggsim("run", shop(tmp_path), "--out", tmp_path / "out", status=2)
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("words", [[], ["--replications", 50]])
def test_a_full_disk_gives_exit_1_and_whole_rows(tmp_path, words):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_001, 700_001))

    model = shop(tmp_path, "{visits: desk.out}", until="1 d" if words else "20 week")
    errors = aggsim("run", model, *words, "--out", tmp_path / "full", status=1, preexec_fn=limit_files).stderr
    assert "File too large" in errors
    run(model, *words, "--out", tmp_path / "whole")
    kept, whole = [(tmp_path / name / "visits.csv").read_bytes() for name in ("full", "whole")]
    assert len(kept) > 300_000 and kept.endswith(b"\n") and whole.startswith(kept)


def test_memory_does_not_grow_with_the_rows(tmp_path):
    peaks = [peak_mib_of("run", shop(tmp_path, until=f"{weeks} week"), "--out", tmp_path / str(weeks))
             for weeks in (20, 200)]
    assert peaks[1] < peaks[0] + 8


def test_a_failed_run_keeps_its_records_and_the_figures_of_those_still_alive(tmp_path):
    model = shop(tmp_path, service="if(now < 600, exponential(2), -1)")
    results = run(model, "--out", tmp_path / "out", status=1)
    assert results["ended"] == "failed" and results["partial"] is True
    assert results["statistics"]["exit.arrived"]["count"] > 100
    assert {row["partial"] for row in rows_of(tmp_path / "out/statistics.csv")} == {"true"}
    assert "its results are partial" in (tmp_path / "out/report.html").read_text()
    run(shop(tmp_path), "--out", tmp_path / "whole")
    assert 560 < float(rows_of(tmp_path / "out/visits.csv")[-1]["time"]) < 630
    assert (tmp_path / "whole/visits.csv").read_bytes().startswith((tmp_path / "out/visits.csv").read_bytes())


def test_a_killed_host_leaves_the_others_figures_and_series(tmp_path):
    out = tmp_path / "out"
    with started("run", shop(tmp_path, until="100000 week"), "--out", out) as process:
        eventually(lambda: (out / "visits.csv").exists())
        os.kill(hosts_of(process.pid)["exit"], signal.SIGKILL)
        assert process.wait(30) == 1
    results = json.loads((out / "results.json").read_text())
    assert results["partial"] and set(results["aggregates"]) == {"door", "desk"}
    assert "desk.length" in {row["statistic"] for row in rows_of(out / "series.csv")}
    assert (out / "visits.csv").read_bytes().endswith(b"\n")


def test_a_queue_in_which_nobody_has_waited_yet_is_recorded_as_0(tmp_path):
    run(shop(tmp_path, service="0"), "--replications", 2, "--out", tmp_path / "out")
    assert {row["desk.length"] for row in rows_of(tmp_path / "out" / "hourly.csv")} == {"0"}


def test_a_single_run_says_that_it_replaces_the_files_of_an_experiment(tmp_path):
    words = [shop(tmp_path), "--out", tmp_path / "out"]
    run(*words, "--replications", 3)
    before = files_of(tmp_path / "out")
    assert "replace those of the experiment" in aggsim("run", *words).stderr
    assert "3 runs were already saved" in aggsim("run", *words, "--replications", 3).stdout
    assert files_of(tmp_path / "out") == before


def test_report_names_the_saved_records_when_they_are_gone(tmp_path):
    run(shop(tmp_path), "--replications", 3, "--out", tmp_path / "out")
    before = files_of(tmp_path / "out")
    (tmp_path / "out" / "records.saved").unlink()
    assert "records.saved" in aggsim("report", tmp_path / "out", status=1).stderr
    assert files_of(tmp_path / "out") == before


def test_the_graph_of_a_failed_run_gives_no_flow_for_a_sender_without_results(tmp_path):
    aggsim("run", shop(tmp_path, service="if(now > 300, -1, 1)"), "--out", tmp_path / "out", status=1)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    flows = re.findall(r">[\s\xa0]*(?:&#160;)+(\d+)[^<]*</text>", page)
    assert len(flows) == 1 and int(flows[0]) > 50
