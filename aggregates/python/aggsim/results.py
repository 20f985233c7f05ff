"""What a run or an experiment found."""
from __future__ import annotations

import glob
import html
import io
import os
from typing import Any

from .errors import Error
from .model_text import ModelSource


def _read_csv(source: object, **options: object) -> Any:
    try:
        import pandas
    except ImportError as missing:
        raise ImportError("a frame needs pandas; install it with `pip install pandas`") from missing
    # Only an empty cell is missing: "NA" may be a name.
    usual = {"keep_default_na": False, "na_values": [""], "float_precision": "round_trip"}
    return pandas.read_csv(source, **{**usual, **options})


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns


class Results(dict[str, Any]):
    """The JSON of `aggsim run --json`, as a dict. `summary` is what the command prints for people."""

    summary = ""
    _table = ""
    _how_to_record = ""
    _files: dict[str, tuple[str, object]] | None = None

    def frame(self) -> Any:
        """statistics.csv of a run, or estimates.csv of an experiment, as a pandas frame."""
        return _read_csv(io.StringIO(self._table))

    def record(self, name: str, **options: object) -> Any:
        """A record, or another table of the folder, as a frame. The options are for pandas.read_csv."""
        if self._files is None:
            raise Error(f"records are written only to a folder; run the model with {self._how_to_record}")
        if name not in self._files:
            raise Error(f"there is no record {name!r}; the folder has {', '.join(self._files) or 'none'}")
        path, stamp = self._files[name]
        if _stamp(path) != stamp:
            raise Error(f"{path} has been changed or removed since this run; give each run its own folder")
        return _read_csv(path, **options)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text())}</pre>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._text())

    def _text(self) -> str:
        failure = [self["error"]] if self.get("error") else []
        warnings = [f"warning: {warning}" for warning in self.get("warnings", [])]
        return "\n".join([self.summary.rstrip(), *failure, *warnings]).strip()


def make_results(data: dict[str, Any], source: ModelSource, summary: str, table: str, option: str,
                 folder: str | None, names: list[str] | None = None) -> Results:
    """`folder` is the value of `option`. Its tables are those of `names`, or else all that it has."""
    results = Results(data)
    results.summary, results._table, results._how_to_record = summary, table, f'{option}="FOLDER"'
    if "warnings" in results:
        results["warnings"] = [source.explain(warning) for warning in results["warnings"]]
    if folder is not None:
        folder = os.path.abspath(folder)
        if names is None:
            names = [os.path.basename(path)[:-4] for path in glob.glob(glob.escape(folder) + "/*.csv")]
        paths = {name: os.path.join(folder, name + ".csv") for name in sorted(names)}
        results._files = {name: (path, _stamp(path)) for name, path in paths.items()}
    return results
