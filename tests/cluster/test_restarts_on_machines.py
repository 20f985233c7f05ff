"""With --restarts, hosts on other machines come back after kills, cut links and the loss of a node."""
import json
import os
import signal
from contextlib import contextmanager

import pytest
from harness import eventually, traced
from spread import busy_host, line

SLURM = ["--launcher", "slurm"]


@contextmanager
def surviving(cluster, folder, *words, first="", second="", restarts=1):
    """A run whose second server is busy. Afterwards it must end as a local one does."""
    busy = f"command: {busy_host(folder)}"
    with cluster.aggsim("run", line(folder, "type: station" + first, busy + second), "--json", "--restarts",
                        restarts, "--link-timeout", 2, "--trace", folder / "spread.jsonl", *words) as run:
        run.says("working")
        yield run
        (folder / "go").touch()
        outcome = run.statistics(), (folder / "spread.jsonl").read_bytes()
        assert json.loads(run.output)["work"]["restarts"] >= 1
    assert outcome == traced(line(folder, second=busy), folder)


@pytest.mark.parametrize("launcher", ["ssh", "slurm"])
def test_a_killed_host_is_started_again_on_its_machine(slurm, tmp_path, launcher):
    with surviving(slurm, tmp_path, "--launcher", launcher, first=", host: left",
                   second=", host: right") as run:
        killed = slurm.hosts(slurm.left)["first"]
        os.kill(killed, signal.SIGKILL)
        run.says('"first" on "left" was killed by signal 9.*; restart 1')
        eventually(lambda: slurm.hosts(slurm.left).get("first", killed) != killed, 30)


def test_a_host_behind_a_cut_link_is_started_again_once_the_link_is_back(cluster, tmp_path):
    with surviving(cluster, tmp_path, first=", host: left", second=", host: right") as run:
        with cluster.dropping(cluster.right):
            run.says('"second" on "right" has not answered for 2 s.*; restart 1')
            eventually(lambda: not cluster.hosts(cluster.right), 15)


def test_a_machine_that_stays_away_fails_the_run(cluster, tmp_path):
    model = line(tmp_path, second=f"command: {busy_host(tmp_path)}, host: right")
    with cluster.aggsim("run", model, "--restarts", 1, "--link-timeout", 1, "--connect-timeout", 2) as run:
        run.says("working")
        with cluster.dropping(cluster.right):
            assert "the run has used its 1 restart" in run.ends(1, 20)


def test_slurm_moves_the_hosts_of_a_node_that_is_cut_off(slurm, tmp_path):
    with surviving(slurm, tmp_path, *SLURM, "--salloc", "nodes=2", second=", host: right", restarts=4):
        with slurm.dropping(slurm.right):
            eventually(lambda: len(slurm.hosts(slurm.left)) == 4, 30)


def test_slurm_moves_the_hosts_of_a_node_that_is_down(slurm, tmp_path):
    try:
        with surviving(slurm, tmp_path, *SLURM, "--salloc", "nodes=2", second=", host: right", restarts=4):
            slurm.slurm("scontrol", "update", "nodename=right", "state=down", "reason=test")
            eventually(lambda: len(slurm.hosts(slurm.left)) == 4, 60)
    finally:
        slurm.slurm("scontrol", "update", "nodename=right", "state=resume")
        eventually(lambda: slurm.slurm("sinfo", "-h", "-p", "both", "-o", "%t %D") == "idle 2", 60)
