"""A run never hangs in silence, and never leaves a process or a file behind."""
import json
import os
import resource
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import AGGSIM, CONFIGS, aggsim, alive, eventually, hosts_of, run, started, write

ENDLESS = """
    aggregates:
      door: {type: source, params: {interval: exponential(1)}}
      desk: {type: station, params: {service: exponential(0.5)}}
      exit: {type: sink}
    links: [door.out -> desk.in, desk.out -> exit.in]
"""


@pytest.fixture
def scratch():
    """A short TMPDIR of the test's own, and the environment that names it."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder), os.environ | {"TMPDIR": folder}


def under_way(process):
    """Waits until the endless model's sink has had work for a while, and gives the hosts."""
    hosts = eventually(lambda: len(found := hosts_of(process.pid)) == 3 and found)
    eventually(lambda: int(Path(f"/proc/{hosts['exit']}/stat").read_text().split()[13]) >= 5, 60)
    return hosts


def members_of_group(group):
    members = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if os.getpgid(int(entry.name)) == group and alive(entry.name):
                members.append(entry.name)
        except OSError:
            continue
    return members


@pytest.mark.parametrize("victim", ["door", "desk", "exit"])
def test_a_killed_host_ends_the_run_by_name(victim, tmp_path, scratch):
    with started("run", write(tmp_path, "m.yaml", ENDLESS), "--json", env=scratch[1]) as process:
        hosts = under_way(process)
        group = os.getpgid(hosts[victim])
        os.kill(hosts[victim], signal.SIGKILL)
        output, errors = process.communicate(timeout=5)
    assert process.returncode == 1
    assert f'"{victim}" was killed by signal 9' in errors and "at model time" in errors
    assert json.loads(output)["ended"] == "failed"
    eventually(lambda: not members_of_group(group), 1)
    assert not list(scratch[0].iterdir())


def test_a_killed_coordinator_leaves_no_host_and_no_socket(tmp_path, scratch):
    with started("run", write(tmp_path, "m.yaml", ENDLESS), env=scratch[1]) as process:
        group = os.getpgid(under_way(process)["door"])
        assert list(scratch[0].iterdir())
        process.kill()
    eventually(lambda: not members_of_group(group), 5)
    assert not list(scratch[0].iterdir())


def test_a_host_that_ignores_everything_is_killed_after_its_coordinator(tmp_path):
    model = write(tmp_path, "m.yaml", """
        aggregates:
          deaf: {command: [sh, -c, "trap '' TERM HUP PIPE; touch ready; sleep 60"]}
    """)
    with started("run", model) as process:
        eventually((tmp_path / "ready").exists)
        group = os.getpgid(hosts_of(process.pid)["deaf"])
        process.kill()
    eventually(lambda: not members_of_group(group), 5)


def test_ctrl_c_gives_the_results_so_far(tmp_path, scratch):
    with started("run", write(tmp_path, "m.yaml", ENDLESS), "--json", env=scratch[1]) as process:
        hosts = under_way(process)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=5)
    results = json.loads(output)
    assert (process.returncode, results["ended"]) == (130, "interrupted")
    assert results["statistics"]["exit.arrived"]["count"] == pytest.approx(results["time"]["model"], rel=0.1)
    assert not any(map(alive, hosts.values())) and not list(scratch[0].iterdir())


def test_ctrl_c_does_not_wait_for_a_host_that_is_stuck(tmp_path):
    with started("run", write(tmp_path, "m.yaml", ENDLESS), "--json") as process:
        hosts = under_way(process)
        os.kill(hosts["desk"], signal.SIGSTOP)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=15)
    assert process.returncode == 130
    assert "door.created" in json.loads(output)["statistics"]
    assert "desk: it was too busy" in errors
    assert not alive(hosts["desk"])


def test_a_host_that_never_connects_is_named(tmp_path):
    model = write(tmp_path, "m.yaml", "aggregates: {idler: {command: [sh, -c, 'echo warming up; sleep 60']}}")
    errors = aggsim("run", model, "--connect-timeout", "0.5", status=1, timeout=10).stderr
    assert '"idler" has not connected in 0.5 s' in errors and "warming up" in errors


def test_a_full_disk_under_trace_is_an_error():
    done = aggsim("run", CONFIGS / "barbershop.yaml", "--trace", "/dev/full", status=1)
    assert "cannot write the trace" in done.stderr and "No space left" in done.stderr


def test_a_full_disk_under_the_results_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([AGGSIM, "run", CONFIGS / "barbershop.yaml"], stdout=full,
                              stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"No space left" in done.stderr


def test_eight_runs_at_once_do_not_collide(scratch):
    def one(_):
        return run(CONFIGS / "barbershop.yaml", "--until", "100000", env=scratch[1])["statistics"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(one, range(8))) == [one(0)] * 8
    assert not list(scratch[0].iterdir())


def test_too_few_open_files_is_found_before_the_start(tmp_path):
    model = write(tmp_path, "m.yaml", "aggregates: {exit: {type: sink, count: 60}}")
    few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))}
    errors = aggsim("run", model, status=1, **few).stderr
    assert "ulimit -n" in errors and "--group all" in errors
    assert run(model, "--group", "all", **few)["ended"] == "idle"
    low_by_default = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 1000))}
    assert run(model, **low_by_default)["work"]["processes"] == 60


@pytest.mark.parametrize("grouping", [[], ["--group", "all"]])
def test_a_loop_that_stops_time_names_all_who_are_in_it(grouping, tmp_path):
    model = write(tmp_path, "m.yaml", """
        clock: {max_microsteps: 200}
        aggregates:
          door: {type: source, params: {times: [3]}}
          ping: {type: router, params: {by: turn, routes: [out]}}
          pong: {type: router, params: {by: turn, routes: [out]}}
        links: [door.out -> ping.in, ping.out -> pong.in, pong.out -> ping.in]
    """)
    errors = aggsim("run", model, *grouping, status=1).stderr
    assert '"ping" and "pong" keep firing' in errors and "model time 3 s" in errors and "door" not in errors
