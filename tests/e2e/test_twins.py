"""The emergency department and the job shop agree with their twins in SimPy."""
import json
import statistics
import subprocess
import sys

import pytest
from harness import CONFIGS, ROOT, run

REPLICATIONS = 20
STUDENT = 2.093  # For 95% and 19 degrees of freedom.


def interval(values):
    half = STUDENT * statistics.stdev(values) / len(values) ** 0.5
    return statistics.mean(values) - half, statistics.mean(values) + half


@pytest.mark.parametrize("model, weeks, figures", [
    ("emergency", 5, ["triage.wait.mean", "consult.wait.mean", "review.wait.mean", "seen.value[2].mean",
                      "seen.value[4].mean", "in_time.value.mean", "in_time.value[3].mean",
                      "beds.abandoned.count",
                      "discharged.age.mean", "discharged.age.count", "beds.busy.mean", "lab.busy.mean",
                      "staff.busy[doctor].mean", "staff.busy[nurse].mean", "staff.length.mean"]),
    ("job_shop", 9, ["shipped.age.mean", "shipped.age.count", "late.value.mean", "cards.wait.mean",
                     "forklift.wait.mean", "forklift.busy.mean", "steel.orders.count", "machine[0].wait.mean",
                     "machine[4].wait.mean", "machine[7].failures.count", "operator[1].busy.mean",
                     "room[3].busy.mean"]),
])
def test_the_intervals_overlap(model, weeks, figures):
    assert len((CONFIGS / f"{model}.yaml").read_text(encoding="utf-8").splitlines()) <= 90
    twin = [sys.executable, "-B", ROOT / f"tools/bench/peers/{model}_simpy.py", str(weeks), str(REPLICATIONS)]
    theirs = [json.loads(line) for line in subprocess.check_output(twin, timeout=120).splitlines()[:-1]]
    ours = run(CONFIGS / f"{model}.yaml", "--replications", REPLICATIONS, "--group", "all")["scenarios"][0]
    assert (ours["deadlocked"], ours["growing"]) == (0, 0)
    for name in figures:
        statistic, _, figure = name.rpartition(".")
        estimate = ours["statistics"][statistic][figure]
        low, high = interval([replication[name] for replication in theirs])
        assert estimate["low"] <= high and low <= estimate["high"], name
