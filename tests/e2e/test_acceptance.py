"""The cases of cases/*.toml: a model from the file's [files], and what running it must give.

  args         further arguments of `aggsim run`
  expect       figures of the JSON, by their path; `within` is their relative tolerance
  at_most      upper bounds on figures
  exit, says   the exit status, and texts that standard error must hold
  same         other arguments, under which the statistics and the trace must not change
"""
import json
import tomllib
from pathlib import Path

import pytest
from harness import aggsim, traced

BOOKS = {path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
         for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))}
CASES = [pytest.param(book["files"], case, id=" ".join([name, case["model"], *case.get("args", [])]))
         for name, book in BOOKS.items() for case in book["case"]]


def figure(results, path):
    for step in path.split("/"):
        results = results[int(step) if isinstance(results, list) else step]
    return results


@pytest.mark.parametrize("files, case", CASES)
def test_a_case_gives_what_it_should(files, case, tmp_path):
    folder = tmp_path / "my models"
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    model, args = folder / case["model"], case.get("args", [])

    done = aggsim("run", model, "--json", *args, status=case.get("exit", 0), cwd=tmp_path)

    for text in case.get("says", []):
        assert text in done.stderr
    for path, wanted in case.get("expect", {}).items():
        if not isinstance(wanted, str):
            wanted = pytest.approx(wanted, rel=case.get("within", 1e-6), abs=0)
        assert figure(json.loads(done.stdout), path) == (None if wanted == "null" else wanted), path
    for path, bound in case.get("at_most", {}).items():
        assert figure(json.loads(done.stdout), path) <= bound, path
    for other in case.get("same", []):
        first = traced(model, tmp_path, *args)
        assert first[1] and first == traced(model, tmp_path, *args, *other)
