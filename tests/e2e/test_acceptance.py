"""The cases of cases/*.toml: a model from the file's [files], and what running it must give.

  args         further arguments of `aggsim run`
  expect       figures of the JSON, by their path; `within` is their relative tolerance
  at_most      upper bounds on figures
  exit, says   the exit status, and texts that standard error must hold
  never_says   texts that it must not hold
  keeps        files that must be unchanged afterwards
  writes       files of --out, with the columns that each must have
  same         other arguments, under which the statistics and the trace must not change

In args, {folder} stands for the folder of the files. With `fmus = true`, those of small_fmus lie there too.
"""
import csv
import json
import shutil
import tomllib
from pathlib import Path

import pytest
from harness import aggsim, traced

BOOKS = {path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
         for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))}
CASES = [pytest.param(book, case, id=" ".join([name, case["model"], *case.get("args", [])]))
         for name, book in BOOKS.items() for case in book["case"]]


def figure(results, path):
    for step in path.split("/"):
        results = results[int(step) if isinstance(results, list) else step]
    return results


def numbers_of(row):
    return {column: float(cell) for column, cell in row.items()}


@pytest.mark.parametrize("book, case", CASES)
def test_a_case_gives_what_it_should(book, case, tmp_path, fmus):
    files, folder = book["files"], tmp_path / "my models"
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    if book.get("fmus"):
        shutil.copytree(fmus, folder, dirs_exist_ok=True)
    model = folder / case["model"]
    args = [arg.replace("{folder}", str(folder)) for arg in case.get("args", [])]
    out = ["--out", tmp_path / "out"] if "writes" in case else []

    done = aggsim("run", model, "--json", *args, *out, status=case.get("exit", 0), cwd=tmp_path)

    for text in case.get("says", []):
        assert text in done.stderr
    for text in case.get("never_says", []):
        assert text not in done.stderr
    for name in case.get("keeps", []):
        assert (folder / name).read_bytes() == files[name].encode()
    for name, text in case.get("writes", {}).items():
        wanted_rows = list(csv.DictReader(text.splitlines()))
        found = csv.DictReader((tmp_path / "out" / name).read_text(encoding="utf-8").splitlines())
        rows = [{column: row[column] for column in wanted_rows[0]} for row in found]
        if "within" in case:
            rows = list(map(numbers_of, rows))
            wanted_rows = [pytest.approx(numbers_of(row), rel=case["within"], abs=0) for row in wanted_rows]
        assert rows == wanted_rows
    for path, wanted in case.get("expect", {}).items():
        if not isinstance(wanted, (str, list)):
            wanted = pytest.approx(wanted, rel=case.get("within", 1e-6), abs=0)
        assert figure(json.loads(done.stdout), path) == (None if wanted == "null" else wanted), path
    for path, bound in case.get("at_most", {}).items():
        assert figure(json.loads(done.stdout), path) <= bound, path
    for other in case.get("same", []):
        first = traced(model, tmp_path, *args)
        assert first[1] and first == traced(model, tmp_path, *args, *other)
