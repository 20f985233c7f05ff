"""Cut links, lost packets, and machines, hosts and coordinators that die."""
import os
import signal
import time

import pytest
from harness import eventually, traced, write
from spread import busy_host, line

LEFT, RIGHT = "type: station, host: left", "type: station, host: right"
SOON = ["--link-timeout", 3]


def busy_on(machine, folder):
    return f"command: {busy_host(folder)}, host: {machine}"


def stays_busy(folder):
    return busy_on("right", folder)


def never_connects(folder):
    """It starts a child, and neither of them heeds SIGTERM."""
    write(folder, "deaf.sh", """
        #!/bin/sh
        trap '' TERM HUP
        sleep 100 &
        echo working
        wait
        """, executable=True)
    return "command: ./deaf.sh, host: right"


def test_a_cut_link_ends_the_run_and_every_host_within_15_s(cluster, tmp_path):
    with cluster.aggsim("run", line(tmp_path, LEFT, busy_on("right", tmp_path))) as run:
        run.says("working")
        with cluster.dropping(cluster.right):
            deadline = time.monotonic() + 15
            errors = run.ends(1, 15)
            eventually(cluster.is_at_rest, deadline - time.monotonic())
    assert '"second" on "right" has not answered for 10 s' in errors and "model time" in errors


def test_a_cut_link_to_an_attached_host_ends_both_sides(cluster, tmp_path):
    with cluster.aggsim("run", line(tmp_path, second="attach: true"), *SOON) as run:
        ticket = run.ticket("second")
        with cluster.aggsim("attach", ticket, "--", busy_host(tmp_path), on=cluster.left) as host:
            eventually(lambda: "working" in host.output, 30)
            with cluster.dropping(cluster.left):
                assert f'"second" on "{cluster.left.address}" has not answered for 3 s' in run.ends(1, 9)
                host.ends(1, 9)


def test_a_vanished_machine_ends_the_run(cluster, tmp_path):
    with cluster.aggsim("run", line(tmp_path, LEFT, busy_on("spare", tmp_path)), *SOON) as run:
        run.says("working")
        cluster.spare.run("ip", "link", "delete", "eth0")
        cluster.spare.close()
        cluster.network.machines.remove(cluster.spare)
        assert '"second" on "spare" has not answered' in run.ends(1, 9)


def test_a_killed_host_ends_the_run(cluster, tmp_path):
    with cluster.aggsim("run", line(tmp_path, LEFT, busy_on("right", tmp_path))) as run:
        run.says("working")
        os.kill(cluster.hosts(cluster.left)["first"], signal.SIGKILL)
        assert 'station "first" on "left" was killed by signal 9' in run.ends(1, 9)


def test_lost_packets_change_nothing(cluster, tmp_path):
    expected = traced(line(tmp_path), tmp_path)
    with cluster.dropping(cluster.left, "meta l4proto tcp numgen inc mod 20 == 19") as dropped:
        assert cluster.traced(line(tmp_path, LEFT, RIGHT)) == expected
        assert dropped() > 0


def test_a_remote_host_that_is_busy_for_longer_than_the_link_timeout_is_waited_for(cluster, tmp_path):
    with cluster.aggsim("run", line(tmp_path, LEFT, busy_on("right", tmp_path)), *SOON) as run:
        run.says('waiting for "second", which is busy')
        (tmp_path / "go").touch()
        run.ends(0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("keys", [stays_busy, never_connects])
def test_remote_hosts_go_with_the_coordinator(cluster, tmp_path, keys, number):
    with cluster.aggsim("run", line(tmp_path, LEFT, keys(tmp_path))) as run:
        run.says("working")
        run.process.send_signal(number)
        run.ends(130 if number == signal.SIGINT else -number, 9)
    eventually(cluster.is_at_rest, 8)


def test_a_host_that_never_connects_is_named_and_killed_even_beyond_a_cut(cluster, tmp_path):
    model = line(tmp_path, second=never_connects(tmp_path))
    with cluster.aggsim("run", model, *SOON, "--connect-timeout", 4) as run:
        run.says("working")
        with cluster.dropping(cluster.right):
            assert '"second" on "right" has not connected in 4 s' in run.ends(1, 12)
            eventually(cluster.is_at_rest, 8)
