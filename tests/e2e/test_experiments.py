"""Replications, sweeps and --precision."""
import os
import pty
import resource
import shlex
import signal
import statistics
import subprocess

import pytest
from harness import AGGSIM, BIN, CONFIGS, aggsim, run, write

SHOP = CONFIGS / "barbershop.yaml"

# Its service time is negative, which fails the run, in about a third of the replications.
RISKY = """
    parameters: {low: -0.04}
    aggregates:
      door: {type: source, params: {interval: 1, limit: 10}}
      desk:
        type: station
        params:
          service: uniform($low, 1)
      exit: {type: sink}
    links: [door.out -> desk.in, desk.out -> exit.in]
"""

CLASSES = """
    aggregates:
      door:
        type: source
        params:
          interval: 1
          limit: 3
          attributes:
            kind: discrete('rare', 1, 'usual', 4)
      meter: {type: tally, params: {value: now, by: kind}}
      fork: {type: router, params: {by: chance, routes: {left: 1, right: 1}}}
      exit: {type: sink}
    links: [door.out -> meter.in, meter.out -> fork.in, fork.left -> exit.in, fork.right -> exit.in]
"""


def figure(scenario, statistic="barber.wait", name="mean"):
    return scenario["statistics"][statistic][name]


def test_intervals_cover_the_mean_wait_of_an_mm1_queue_about_95_times_in_100(tmp_path):
    model = write(tmp_path, "mm1.yaml", """
        clock: {warmup: 100, until: 2100}
        seed: $seed
        parameters: {seed: 1}
        aggregates:
          door: {type: source, params: {interval: exponential(1)}}
          desk: {type: station, params: {service: exponential(0.5)}}
        links: [door.out -> desk.in]
    """)
    results = run(model, "--sweep", "seed=1..1000", "--replications", 4, "--group", "all", "--jobs", 2)
    waits = [figure(scenario, "desk.wait") for scenario in results["scenarios"]]
    covered = sum(wait["low"] <= 0.5 <= wait["high"] for wait in waits)
    # Three standard deviations either side of 950. The normal factor in place of Student's would give 855.
    assert len(waits) == 1000 and 929 <= covered <= 971


def test_estimates_and_paired_differences_are_those_of_the_replications_run_alone():
    one, two = run(SHOP, "--replications", 5, "--sweep", "barbers=1,2")["scenarios"]
    first, second = ([figure(run(SHOP, "--set", f"barbers={n}", "--replication", k)) for k in range(1, 6)]
                     for n in (1, 2))
    assert first[0] == figure(run(SHOP))
    differences = [b - a for a, b in zip(first, second)]
    for found, values in ((figure(one), first), (figure(two), second),
                          (two["differences"]["barber.wait"]["mean"], differences)):
        mean, half = statistics.mean(values), 2.7764451052 * statistics.stdev(values) / 5 ** 0.5
        assert found == pytest.approx({"n": 5, "estimate": mean, "low": mean - half, "high": mean + half})
    assert two["differences"]["door.created"]["count"] == {"n": 5, "estimate": 0, "low": 0, "high": 0}


@pytest.mark.parametrize("asked", [["--replications", 30], ["--precision", "barber.wait=30%"]])
def test_results_do_not_depend_on_jobs_or_grouping(asked):
    outputs = {aggsim("run", SHOP, "--json", "--sweep", "barbers=1,2", *asked, *how).stdout
               for how in ([], ["--jobs", 2], ["--jobs", 5, "--group", "all"])}
    assert len(outputs) == 1


def test_several_sweeps_make_a_grid_that_may_change_the_aggregates(tmp_path):
    model = write(tmp_path, "grid.yaml", """
        parameters: {doors: 1, gap: 1}
        clock: {until: 12}
        aggregates:
          door: {type: source, count: $doors, params: {interval: $gap}}
          exit: {type: sink}
        links: ["door[*].out -> exit.in"]
    """)
    scenarios = run(model, "--sweep", "doors=1,2", "--sweep", "gap=max(2, 3),4")["scenarios"]
    assert [(*one["parameters"].values(), figure(one, "exit.arrived", "count")["estimate"])
            for one in scenarios] == [(1, "max(2, 3)", 4), (1, 4, 3), (2, "max(2, 3)", 8), (2, 4, 6)]
    assert scenarios[2]["differences"]["door[1].created"]["count"]["n"] == 0


def test_precision_stops_at_the_first_count_that_is_narrow_enough():
    def width(scenario):
        return figure(scenario)["high"] / figure(scenario)["estimate"] - 1

    found = run(SHOP, "--precision", "barber.wait=20%")["scenarios"][0]
    fewer = run(SHOP, "--replications", found["replications"] - 1)["scenarios"][0]
    assert width(found) <= 0.2 < width(fewer)


def test_precision_takes_any_figure_and_an_absolute_width(tmp_path):
    p95 = figure(run(SHOP, "--precision", "barber.wait.p95=10")["scenarios"][0], name="p95")
    assert 9 < p95["high"] - p95["estimate"] <= 10
    model = write(tmp_path, "classes.yaml", CLASSES)
    results = run(model, "--precision", "fork.left=0.3", "--precision", "meter.value[rare]=20%")
    assert results["ended"] == "complete" and results["scenarios"][0]["replications"] > 10


def test_a_precision_that_the_cap_prevents_is_reported():
    done = aggsim("run", SHOP, "--precision", "barber.wait=0.1%", "--max-replications", 12, "--json")
    assert '"ended": "imprecise"' in done.stdout
    assert "barber.wait=0.1% was not reached in 12 replications" in done.stderr


def test_a_figure_that_some_replications_lack_has_a_smaller_n(tmp_path):
    model = write(tmp_path, "classes.yaml", CLASSES)
    n = figure(run(model, "--replications", 20)["scenarios"][0], "meter.value[rare]")["n"]
    assert 0 < n < 20
    assert f"from {n} of 20" in aggsim("run", model, "--replications", 20).stdout


def test_a_failed_replication_is_reported_with_a_command_that_repeats_it(tmp_path):
    write(tmp_path, "it's risky.yaml", RISKY)
    words = ["it's risky.yaml", "--replications", 12, "--sweep", "low=0,-min(0.04, 1)", "--seed", 7]
    safe, risky = run(*words, status=1, cwd=tmp_path)["scenarios"]
    assert safe["replications"] == 12 and not safe["failures"]
    assert 0 < len(risky["failures"]) == 12 - risky["replications"] < 12
    failure = risky["failures"][-1]
    done = aggsim("run", *words, status=1, cwd=tmp_path)
    assert "may be biased" in done.stdout and failure["command"] in done.stderr
    assert failure["error"] in aggsim(*shlex.split(failure["command"])[1:], status=1, cwd=tmp_path).stderr
    assert (tmp_path / f"replication-{failure['replication']}.jsonl").exists()


def counted_host(folder):
    """A model whose host adds a line to the file `starts` when it starts."""
    write(folder, "host.sh", f"#!/bin/sh\necho >> starts\nexec {BIN / 'aggsim-host'}\n", executable=True)
    return write(folder, "counted.yaml", """
        parameters: {gap: 1}
        aggregates:
          door: {command: ./host.sh, type: source, params: {interval: $gap, limit: 2}}
    """)


def test_a_job_starts_its_hosts_once(tmp_path):
    done = aggsim("run", counted_host(tmp_path), "--replications", 20, "--sweep", "gap=1,2")
    assert (tmp_path / "starts").read_text() == "\n"
    assert done.stderr.count("warning") == 1 and "39 other runs" in done.stderr


@pytest.mark.parametrize("words, message", [
    (["--replications", 0], "from 1 to"),
    (["--replications", 10 ** 9], "from 1 to"),
    (["--replications", 2, "--jobs", 0], "from 1 to"),
    (["--sweep", "barbers="], "empty"),
    (["--sweep", "barbers"], "NAME=A,B,C"),
    (["--sweep", "barber=1,2"], 'did you mean "barbers"'),
    (["--sweep", "barbers=1,2,-1"], "(with barbers=-1)"),
    (["--sweep", "barbers=1..200", "--sweep", "x=1..200"], "10,000 scenarios"),
    (["--sweep", "barbers=1", "--sweep", "barbers=2"], "swept twice"),
    (["--sweep", "barbers=1", "--set", "barbers=2"], "both --set and --sweep"),
    (["--precision", "barber.wiat=5%"], 'did you mean "barber.wait"'),
    (["--precision", "barber.served.mean=5%"], 'no figure "mean"'),
    (["--precision", "barber.wait=0%"], "above 0"),
    (["--precision", "barber.wait"], "above 0"),
    (["--precision", "barber.wait=1", "--replications", 9, "--max-replications", 5], "is above"),
    (["--max-replications", 5], "caps --precision"),
    (["--replications", 2, "--trace", "t.jsonl"], "--replication K"),
    (["--replication", 0], "from 1 to"),
    (["--set", "barbers=-1"], "at least 1"),
])
def test_bad_input_is_refused_before_anything_runs(tmp_path, words, message):
    done = aggsim("run", SHOP, *words, "--out", "out", status=2, cwd=tmp_path)
    assert message in done.stderr and not done.stdout and not list(tmp_path.iterdir())


def test_more_jobs_than_open_files_allow_are_refused():
    done = aggsim("run", SHOP, "--replications", 100, "--jobs", 100, status=1,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
    assert "lower --jobs" in done.stderr


def test_a_terminal_shows_the_time_left():
    reader, terminal = pty.openpty()
    with subprocess.Popen([AGGSIM, "run", SHOP, "--replications", "1000000"], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        try:
            shown = b""
            while b" left" not in shown:
                shown += os.read(reader, 1000)
        finally:
            process.send_signal(signal.SIGINT)
        assert b"of 1,000,000 runs, about" in shown
        assert b"results so far" in process.stdout.read() and process.wait() == 130
    os.close(reader)
