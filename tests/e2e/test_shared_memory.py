"""--transport shared changes no result, and no fault of a process leaves another waiting."""
import json
import mmap
import os
import random
import signal
import stat
import time
from pathlib import Path

import bare_hosts
import pytest
from driving import package
from harness import BIN, CONFIGS, ROOT, aggsim, alive, eventually, hosts_of, run, traced, write
from spread import ENDLESS, busy_host, line, running

SHARED = ["--transport", "shared"]
RING = ROOT / "tools/bench/models/ring.yaml"
SEGMENT_BYTES = 512 << 10


def segments_of(pid):
    """The address of each that the process has mapped."""
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return [int(text.split("-")[0], 16) for text in lines if "/memfd:aggsim-segment" in text]


def sharing_hosts(under_way, count):
    """Waits until so many hosts have connected and mapped their segments."""
    def connected():
        pid = under_way.process.pid
        hosts = hosts_of(pid)
        try:
            unclaimed = any("memfd" in os.readlink(path) for path in Path(f"/proc/{pid}/fd").iterdir())
        except FileNotFoundError:  # One was closed meanwhile.
            return False
        return len(hosts) == count and all(map(segments_of, hosts.values())) and not unclaimed and hosts
    return eventually(connected, 30)


def scribble(pid, offset, data):
    with open(f"/proc/{pid}/mem", "r+b", buffering=0) as memory:
        memory.seek(segments_of(pid)[0] + offset)
        memory.write(data)


def processor_seconds(pids):
    return sum(int(path.read_text().split()[0]) for pid in pids
               for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


@pytest.mark.parametrize("words", [
    [CONFIGS / "bank.yaml"], [CONFIGS / "workshop.yaml"], [CONFIGS / "hybrid.yaml"],
    [CONFIGS / "weather.yaml"], [CONFIGS / "quarter_car.yaml"],
    [CONFIGS / "emergency.yaml", "--group", "auto"], [CONFIGS / "factory.yaml", "--listen", "127.0.0.1:0"],
    [RING, "--set", "size=80"], [RING.with_name("chain.yaml"), "--set", "size=80"],
    [RING.with_name("lockstep.yaml")],
], ids=lambda words: words[0].stem)
def test_the_transport_changes_nothing(tmp_path, words):
    results = run(*words, *SHARED, "--trace", tmp_path / "shared.jsonl")
    assert results["work"]["on_shared_memory"] == results["work"]["processes"]
    assert (results["statistics"], (tmp_path / "shared.jsonl").read_bytes()) == traced(
        words[0], tmp_path, *words[1:])


def test_zeromq_is_the_default_and_a_wrong_word_is_refused():
    assert run(RING)["work"]["on_shared_memory"] == run(RING, "--transport", "ZeroMQ")["work"][
        "on_shared_memory"] == 0
    assert 'takes zeromq or shared, not "shm"' in aggsim("run", RING, "--transport", "shm", status=2).stderr


def test_the_summary_suggests_it_where_round_trips_dominate():
    assert "--transport shared" in aggsim("run", RING, "--until", 5000).stderr
    done = aggsim("run", RING, "--until", 5000, *SHARED)
    assert "--transport shared" not in done.stderr and "5 processes (5 on shared memory)" in done.stdout
    assert "--transport" not in aggsim("run", CONFIGS / "barbershop.yaml").stderr


@pytest.mark.parametrize("belt", [
    "command: ./delay.py", "type: delay, command: [env, AGGSIM_SEGMENT=, aggsim-host]",
    "type: delay, command: [env, AGGSIM_SEGMENT=/dev/null, aggsim-host]"])
def test_a_host_without_a_segment_takes_part_by_zeromq(tmp_path, belt):
    belt = belt.replace("aggsim-host", str(BIN / "aggsim-host"))
    model = bare_hosts.line_through(bare_hosts.prepare(tmp_path), belt)
    results = run(model, *SHARED, "--until", 50000)
    assert results["work"]["on_shared_memory"] == 2
    assert results["statistics"] == run(model, "--until", 50000)["statistics"]


def test_a_host_written_from_the_protocol_shares_memory_and_conforms(tmp_path):
    model = bare_hosts.line_through(bare_hosts.prepare(tmp_path), "command: ./sharing.py")
    assert run(model, *SHARED)["work"]["on_shared_memory"] == 3
    shared = traced(model, tmp_path, *SHARED, "--until", 20000)
    model = bare_hosts.line_through(tmp_path, "command: ./delay.py")
    assert shared == traced(model, tmp_path, "--until", 20000)
    check = ["conform", "--set", "time=3", *SHARED, "--"]
    assert "Conforms" in aggsim(*check, "./sharing.py", cwd=tmp_path).stdout
    assert "does not use shared memory" in aggsim(*check, "./delay.py", cwd=tmp_path, status=1).stdout


def test_windows_larger_than_the_segment_go_between_small_ones(tmp_path):
    write(tmp_path, "rows.csv", "time,note\n" + "".join(
        f"{time},{'x' * (9000 if time == 50 else 5)}\n" * (200 if time == 50 else 1) for time in range(100)))
    model = write(tmp_path, "model.yaml", """
        aggregates:
          door: {type: source, params: {file: rows.csv}}
          belt: {type: delay, params: {time: 1}}
          exit: {type: sink}
        links: [door.out -> belt.in, belt.out -> exit.in]
        """)
    outcome = traced(model, tmp_path, *SHARED)
    assert len(outcome[1]) > 4 * SEGMENT_BYTES and outcome == traced(model, tmp_path)


def test_experiments_take_it():
    words = [CONFIGS / "barbershop.yaml", "--sweep", "barbers=1,2", "--replications", 6, "--jobs", 2]
    # The first line has the machine's time.
    shared, plain = (aggsim("run", *words, *more).stdout.splitlines()[1:] for more in (SHARED, []))
    assert len(shared) > 3 and shared == plain


def test_a_driver_takes_it(tmp_path):
    outcomes = []
    for transport in "zeromq", "shared":
        with package.start(line(tmp_path), transport=transport) as simulation:
            simulation.advance(100)
            simulation.reset(seed=2)
            simulation.advance(200)
            assert len(segments_of(os.getpid())) == (4 if transport == "shared" else 0)
            outcomes.append(simulation.statistics())
    assert outcomes[0] == outcomes[1] and not segments_of(os.getpid())
    with pytest.raises(package.ModelError, match="zeromq or shared"):
        package.start(line(tmp_path), transport="tcp")


def test_a_failure_is_told_as_over_zeromq(tmp_path):
    model = line(tmp_path)
    model.write_text(model.read_text().replace("exponential(0.7)", "2000 - now"))
    assert aggsim("run", model, *SHARED, status=1).stderr.splitlines()[0] == aggsim(
        "run", model, status=1).stderr.splitlines()[0]


def test_a_failure_is_told_though_its_host_has_exited_before_it_is_read(tmp_path):
    script = busy_host(tmp_path)
    script.write_text(script.read_text().replace("self.out.send(entity)", "raise ValueError('no such part')"))
    with running("run", line(tmp_path, second=f"command: {script}"), *SHARED) as under_way:
        host = sharing_hosts(under_way, 4)["second"]
        under_way.says("working")
        under_way.process.send_signal(signal.SIGSTOP)
        try:
            (tmp_path / "go").touch()
            eventually(lambda: not alive(host))
            time.sleep(0.2)
        finally:
            under_way.process.send_signal(signal.SIGCONT)
        errors = under_way.ends(1)
        assert "no such part" in errors and "shared memory" not in errors


@pytest.mark.parametrize("seed", range(6))
def test_a_kill_at_any_moment_leaves_no_process_waiting(seed):
    chance = random.Random(seed)
    with running("run", RING, "--until", "1e12", *SHARED) as under_way:
        hosts = sharing_hosts(under_way, 5)
        time.sleep(chance.uniform(0, 0.2))
        if seed % 2 == 0:
            name = chance.choice(sorted(hosts))
            os.kill(hosts[name], signal.SIGKILL)
            assert f'"{name}" was killed by signal 9' in under_way.ends(1, seconds=20)
        else:
            under_way.process.kill()
        eventually(lambda: not any(map(alive, hosts.values())))


def test_a_host_that_sleeps_on_its_segment_notices_by_itself_that_the_coordinator_is_gone(tmp_path):
    write(tmp_path, "apart.sh", f"""
        #!/bin/sh
        exec setsid {BIN / "aggsim-host"}
        """, executable=True)
    model = line(tmp_path, second="type: station, command: ./apart.sh")
    with running("run", model, *ENDLESS, *SHARED) as under_way:
        hosts = sharing_hosts(under_way, 4)
        under_way.process.kill()
        eventually(lambda: not alive(hosts["second"]))


@pytest.mark.parametrize("offset, size, zeros", [
    (0, SEGMENT_BYTES, False), (0, SEGMENT_BYTES, True), (0, 64, False), (16, 4, False), (64, 64, False),
    (128, 8, True)])
@pytest.mark.parametrize("name", ["stop[1]", "start"])
def test_a_host_that_scribbles_on_its_segment_fails_the_run_by_name(offset, size, zeros, name):
    with running("run", RING, "--until", "1e12", *SHARED) as under_way:
        hosts = sharing_hosts(under_way, 5)
        chance = random.Random(offset + size)
        # The host may itself write over a part of the damage before anyone has read it.
        while under_way.process.poll() is None and alive(hosts[name]):
            try:
                scribble(hosts[name], offset, bytes(size) if zeros else chance.randbytes(size))
            except (OSError, IndexError):
                break
            time.sleep(0.2)
        errors = under_way.ends(1, seconds=20)
        assert f'"{name}"' in errors and "shared memory" in errors
        eventually(lambda: not any(map(alive, hosts.values())))


def test_damage_to_a_window_on_its_way_is_never_taken_for_signals(tmp_path):
    with running("run", line(tmp_path), "--until", "1e12", *SHARED) as under_way:
        host = sharing_hosts(under_way, 4)["exit"]
        deadline = time.monotonic() + 60
        while under_way.process.poll() is None and time.monotonic() < deadline:
            try:
                scribble(host, 192 + 4000, b"\x55" * 8)
            except (OSError, IndexError):
                break
        errors = under_way.ends(1, seconds=20)
        assert '"exit"' in errors and "shared memory" in errors


def test_a_segment_is_private_has_no_name_and_cannot_be_truncated(tmp_path):
    write(tmp_path, "slow.sh", """
        #!/bin/sh
        printf %s "$AGGSIM_SEGMENT" > segment.txt
        echo waiting
        exec sleep 60
        """, executable=True)
    with running("run", line(tmp_path, second="command: ./slow.sh"), *SHARED) as under_way:
        under_way.says("waiting")
        path = (tmp_path / "segment.txt").read_text()
        with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
            facts = os.fstat(file.fileno())
            assert (stat.S_IMODE(facts.st_mode), facts.st_nlink, len(memory)) == (0o600, 0, SEGMENT_BYTES)
            with pytest.raises(PermissionError):
                file.truncate(0)


@pytest.mark.parametrize("is_paced", [True, False])
def test_a_run_that_waits_does_not_spin(tmp_path, is_paced):
    model = line(tmp_path, second=f"command: {busy_host(tmp_path)}")
    words = ["--realtime", "0.001"] if is_paced else []
    with running("run", model, *words, *SHARED, "--json") as under_way:
        hosts = sharing_hosts(under_way, 4)
        if not is_paced:
            under_way.says("working")
        pids = [under_way.process.pid, hosts["door"], hosts["first"], hosts["exit"]]
        time.sleep(0.3)
        before = processor_seconds(pids)
        time.sleep(1)
        assert processor_seconds(pids) - before < 0.1
        if not is_paced:
            (tmp_path / "go").touch()
            under_way.ends(0)
            assert json.loads(under_way.output)["statistics"]["exit.arrived"]["count"] > 2000
