"""The package and its extensions, as they were built here, work under Python 3.9."""
import os
import shutil

from harness import CONFIGS, ROOT, run, traced, write


def test_scripts_give_the_same_trace_apart_and_in_one_process(oldest_python, tmp_path):
    shutil.copy(CONFIGS / "thermostat.py", tmp_path)
    spare = f"{{command: {ROOT}/aggregates/examples/python/queue_by_process.py, params: {{service: 1}}}}"
    model = write(tmp_path, "two.yaml", (CONFIGS / "hybrid.yaml").read_text().replace(
        "\nlinks:\n", f"\n  spare: {spare}\nlinks:\n  - curing.out -> spare.in\n"))
    expected = traced(model, tmp_path)
    oldest = os.environ | {"AGGSIM_PYTHON": str(oldest_python), "PATH": f"{oldest_python.parent}:/usr/bin"}
    assert traced(model, tmp_path, env=oldest) == expected
    assert traced(model, tmp_path, "--group", "all", env=oldest) == expected
    assert run(model, "--group", "all", env=oldest)["work"]["processes"] == 1
