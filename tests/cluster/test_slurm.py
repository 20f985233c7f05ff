"""Runs on a real Slurm of two nodes, with two processors each."""
import os
import re
import signal
from contextlib import ExitStack, contextmanager

import pytest
from harness import BIN, ROOT, aggsim, eventually, traced, write
from spread import busy_host, line

SLURM = ["--launcher", "slurm"]


def reporting(folder):
    """A station that says where it runs, and in which job."""
    write(folder, "where.sh", f"""
        #!/bin/sh
        echo "on $(hostname) in job $SLURM_JOB_ID of $SLURM_JOB_PARTITION$NOTE"
        exec {BIN}/aggsim-host
        """, executable=True)
    return "type: station, command: ./where.sh"


@contextmanager
def full_cluster(slurm):
    job = slurm.slurm("sbatch", "--parsable", "--ntasks=4", "--output=/dev/null", "--wrap=sleep 100")
    try:
        eventually(lambda: slurm.slurm("squeue", "-h", "-o", "%t") == "R", 30)
        yield
    finally:
        slurm.slurm("scancel", job)


@pytest.mark.parametrize("options", [[], ["--salloc", "partition=one"]], ids=["two nodes", "one small node"])
def test_slurm_gives_the_local_trace(slurm, tmp_path, options):
    model = line(tmp_path)
    assert slurm.traced(model, *SLURM, *options) == traced(model, tmp_path)


def test_the_manuals_batch_script_gives_the_local_trace(slurm, tmp_path):
    model = line(tmp_path, name="model.yaml")
    manual = (ROOT / "docs/distribution.md").read_text()
    script = write(tmp_path, "job.sh", re.search(r"(#!/bin/sh\n#SBATCH.*?)```", manual, re.S)[1])
    job = slurm.slurm("env", f"PATH={BIN}:{os.environ['PATH']}", "sbatch", "--parsable",
                      "--chdir", tmp_path, script)
    eventually(lambda: slurm.slurm("squeue", "-h") == "", 60)
    output = (tmp_path / f"slurm-{job}.out").read_text()
    assert "ExitCode=0:0" in slurm.slurm("scontrol", "show", "job", job), output
    assert (tmp_path / "signals.jsonl").read_bytes() == traced(model, tmp_path)[1]


def test_options_reach_salloc_and_srun_and_host_names_a_node(slurm, tmp_path):
    model = line(tmp_path, reporting(tmp_path) + ", host: right", f"command: {busy_host(tmp_path)}")
    with slurm.aggsim("run", model, *SLURM, "--salloc", "ntasks=3", "--salloc=--mem=123M",
                      "--salloc", "nodes=2", "--srun", "export=ALL,NOTE=!") as run:
        run.says("working")
        assert slurm.slurm("squeue", "-h", "-o", "%j %C %m") == "aggsim 3 123M"
        (tmp_path / "go").touch()
        assert re.search(r"\[first\] on right in job \d+ of both!", run.ends(0))


def test_replications_spread_over_the_nodes_of_one_job(slurm, tmp_path):
    keys = reporting(tmp_path)
    options = [line(tmp_path, keys, keys), "--replications", 40, "--json"]
    with slurm.aggsim("run", *options, "--jobs", 3, *SLURM) as run:
        places = re.findall(r"\] on (\w+) in job (\d+)", run.ends(0))
        assert run.output == aggsim("run", *options).stdout
    assert {node for node, _ in places} == {"left", "right"}
    assert len({job for _, job in places}) == 1


def test_time_in_the_queue_is_shown_and_not_timed_out(slurm, tmp_path):
    with ExitStack() as others:
        others.enter_context(full_cluster(slurm))
        with slurm.aggsim("run", line(tmp_path), *SLURM, "--connect-timeout", 5) as run:
            run.says(r"waiting in Slurm's queue \(\d\d s\)")
            others.close()
            run.ends(0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_ends_in_the_queue_leaves_no_job(slurm, tmp_path, number):
    with full_cluster(slurm), slurm.aggsim("run", line(tmp_path), *SLURM) as run:
        run.says("queued and waiting")
        run.process.send_signal(number)
        run.ends(130 if number == signal.SIGINT else -number, 15)
        eventually(lambda: slurm.slurm("squeue", "-h", "--name=aggsim") == "", 15)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_ended_at_work_leaves_no_job(slurm, tmp_path, number):
    with slurm.aggsim("run", line(tmp_path, second=f"command: {busy_host(tmp_path)}"), *SLURM) as run:
        run.says("working")
        run.process.send_signal(number)
        run.ends(130 if number == signal.SIGINT else -number, 15)
    eventually(lambda: slurm.slurm("squeue", "-h") == "", 15)


def test_a_killed_host_is_named_with_its_node(slurm, tmp_path):
    with slurm.aggsim("run", line(tmp_path, second=f"command: {busy_host(tmp_path)}"), *SLURM) as run:
        run.says("working")
        node = next(node for node in (slurm.left, slurm.right) if "first" in slurm.hosts(node))
        os.kill(slurm.hosts(node)["first"], signal.SIGKILL)
        assert f'station "first" on "{node.name}"' in run.ends(1, 15)


def test_a_refusal_is_passed_on(slurm, tmp_path):
    with slurm.aggsim("run", line(tmp_path), *SLURM, "--salloc", "partition=absent") as run:
        errors = run.ends(1, 15)
    assert "Slurm gave no allocation" in errors and "nvalid partition" in errors


@pytest.mark.parametrize("first", ["colour: red", "type: sink"])
def test_a_model_with_a_mistake_does_not_queue(slurm, tmp_path, first):
    with slurm.aggsim("run", line(tmp_path, first), *SLURM) as run:
        assert "salloc" not in run.ends(2, 15)
