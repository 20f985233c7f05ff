"""Several jobs in one coordinator. `tools/dev sanitize` runs these under ASan and TSan."""
import os
import signal

import pytest
from harness import aggsim, eventually, run, started, write

# Freed memory is overwritten at once, so that a use of it shows.
STRICT_MALLOC = os.environ | {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


@pytest.fixture
def fan(tmp_path):
    return write(tmp_path, "fan.yaml", """
        parameters: {n: 1, service: 1}
        aggregates:
          door: {type: source, params: {interval: exponential(1), limit: 5}}
          desk: {type: delay, params: {time: $service}}
          exit: {type: sink, count: $n}
        links: [door.out -> desk.in, "desk.out -> exit[*].in"]
        """)


def test_jobs_replace_their_hosts_between_runs(fan):
    words = ["--sweep", "n=1,6,2", "--replications", 60]
    assert run(fan, *words, "--jobs", 4, env=STRICT_MALLOC) == run(fan, *words, "--group", "all")


def test_jobs_save_and_resume(fan, tmp_path):
    words = ["--sweep", "n=1,3", "--jobs", 3, "--out", tmp_path / "out", "--replications"]
    run(fan, *words, 5)
    assert run(fan, *words, 12) == run(fan, "--sweep", "n=1,3", "--replications", 12)


def test_jobs_go_on_after_failed_runs(fan):
    words = ["--set", "service=normal(1, 1)", "--replications", 20]
    results = run(fan, *words, "--jobs", 4, status=1)
    assert 0 < len(results["scenarios"][0]["failures"]) < 20 and results == run(fan, *words, status=1)


def test_jobs_stop_at_a_precision_and_connect_by_tcp(fan):
    words = ["--set", "service=exponential(1)", "--precision", "exit[0].age=20%"]
    assert run(fan, *words, "--jobs", 3, "--listen", "127.0.0.1:0") == run(fan, *words)


def test_jobs_end_at_an_interrupt(fan, tmp_path):
    saved = tmp_path / "out/runs.saved"
    with started("run", fan, "--sweep", "n=1,4", "--replications", 100000, "--jobs", 4, "--out",
                 saved.parent) as one:
        eventually(lambda: saved.exists() and saved.stat().st_size > 5000, 60)
        one.send_signal(signal.SIGTERM)
        errors = one.communicate(timeout=60)[1]
        assert one.returncode == 130, errors
    # Any of the four jobs may have been the first to end a run.
    resumed = aggsim("run", fan, "--sweep", "n=1,4", "--replications", 4, "--out", saved.parent)
    assert "already saved" in resumed.stdout
