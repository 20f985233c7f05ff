"""Runs whole models, through the aggsim command that lies in the same tree."""
from __future__ import annotations

import contextlib
import csv
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ._tree import TREE
from .errors import ModelError, RunError
from .model_text import AnyModel, ModelSource, is_collection, setting
from .results import Results, make_results
from .times import as_in_a_model

_WRONG_MODEL = 2


def _words(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if value is True:
            yield option
        elif isinstance(value, Mapping):
            yield from (f"{option}={key}={setting(item)}" for key, item in value.items())
        elif is_collection(value):
            yield from (f"{option}={as_in_a_model(item)}" for item in value)
        elif value is not None and value is not False:
            yield f"{option}={as_in_a_model(value)}"


def _swept(name: str, values: Iterable[object]) -> str:
    if isinstance(values, str):
        return values
    if not is_collection(values):
        raise TypeError(f"sweep takes a list of values for {name!r}, not {values!r}")
    texts = [setting(value) for value in values]
    for text in texts:
        if "," in text and not any(mark in text for mark in "([{'\""):
            raise ModelError(f"sweep would split {text!r} at its comma; give such values in scenarios")
    return ",".join(texts)


def _cell(row: Mapping[str, object], name: str, index: int) -> str:
    # A frame has NaN for a missing value.
    if row.get(name) is None or str(row[name]) in ("", "nan", "<NA>"):
        raise ModelError(f"scenarios[{index}] has no value for {name!r}; give every scenario the same keys")
    return setting(row[name])


@contextlib.contextmanager
def _scenario_file(scenarios: Any) -> Iterator[Any]:
    """A path as it is. Rows, or a frame, in a temporary table."""
    if not is_collection(scenarios):
        yield scenarios
        return
    rows = scenarios.to_dict("records") if hasattr(scenarios, "to_dict") else list(scenarios)
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        raise ModelError("scenarios takes a file, a frame, or a list with a dict of parameters for each")
    names = list({name: None for row in rows for name in row})
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "scenarios.csv")
        with open(path, "w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, quoting=csv.QUOTE_ALL)
            # An untitled first column numbers the rows, so that no row can be taken for the header.
            table.writerow(["", *names])
            for index, row in enumerate(rows):
                table.writerow([index + 1, *(_cell(row, name, index) for name in names)])
        yield path


def _call(command: list[str], text: str | None) -> tuple[int, str, str]:
    environment = {"AGGSIM_PYTHON": sys.executable, **os.environ, "AGGSIM_PARENT": str(os.getpid())}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          encoding="utf-8", errors="replace", env=environment) as process:
        try:
            output, errors = process.communicate(text or "")
        except BaseException:
            # It ends its hosts, and saves the replications that are done.
            process.send_signal(signal.SIGINT)
            try:
                process.communicate(timeout=10)
            finally:
                process.kill()
            raise
    return process.returncode, output, errors


def run(model: AnyModel, set: Mapping[str, object] | None = None, *,
        sweep: Mapping[str, Iterable[object]] | None = None, scenarios: Any = None,
        **options: object) -> Results:
    """What `aggsim run --json` prints, as plain data: `run("shop.yaml", set={"barbers": 2}, seed=7)`.

    The model is a file or a dict. `scenarios` is a file, a frame or a list of dicts. Each further keyword is
    an option of that command, such as `until="8 h"` or `replications=20`; a list or a dict repeats the
    option. Scripts with no #! line run under this interpreter. Raises ModelError or RunError with the
    command's message.
    """
    source = ModelSource(model)
    command = [os.path.join(TREE, "bin", "aggsim"), "run", source.name, "--json", "--embed"]
    command += _words({"set": set})
    command += [f"--sweep={name}={_swept(name, values)}" for name, values in (sweep or {}).items()]
    with _scenario_file(scenarios) as table:
        status, output, errors = _call([*command, *_words({"scenarios": table, **options})], source.text)
    if is_collection(scenarios):
        errors = errors.replace(f"--scenarios: {table}", "scenarios")
    errors = source.explain(errors)
    message = errors.strip() or f"aggsim exited with status {status}"
    if status == _WRONG_MODEL:
        raise ModelError(message)
    if status < 0 or not output:
        raise RunError(message)
    data = json.loads(output)
    out = options.get("out")
    results = make_results(data, source, data.pop("summary"), data.pop("table"), "out",
                           as_in_a_model(out) if out else None)
    if status != 0:
        raise RunError(message, results)
    sys.stderr.write(errors)
    return results
