"""Drives a model step by step, through its outer ports."""
from __future__ import annotations

import contextlib
import json
import operator
import os
import sys
import warnings
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _engine
from ._tree import TREE
from .errors import Error, ModelError
from .model_text import AnyModel, ModelSource, setting
from .results import Results, make_results
from .signal_values import decode, encode, time_of
from .times import AnyDuration, AnyTime, Duration, Time, as_in_a_model


class Port(NamedTuple):
    type: str
    unit: str


def _whole(name: str, value: Any) -> int:
    number = operator.index(value) if hasattr(value, "__index__") else -1
    if not 0 <= number < 2**64:
        raise ModelError(f"{name} takes a whole number that is not negative, not {value!r}")
    return number


def _changes(set: Mapping[str, object] | None, inputs: Mapping[str, object] | None,
             **whole_numbers: object) -> dict[str, Any]:
    return {"set": {name: setting(value) for name, value in (set or {}).items()},
            "inputs": {name: encode(value) for name, value in (inputs or {}).items()},
            **{name: _whole(name, value) for name, value in whole_numbers.items() if value is not None}}


class Simulation:
    """A running model, as `start` gives it. Its hosts end with `close`, or at the end of a `with` block."""

    def __init__(self, source: ModelSource, options: dict[str, Any]) -> None:
        self._source = source
        self._folder = os.getcwd()
        self._last_state = (0, 0), False, False
        self._launch(options)

    def _launch(self, options: dict[str, Any]) -> None:
        source = self._source
        name = source.name if os.getcwd() == self._folder else os.path.join(self._folder, source.name)
        try:
            self._handle = _engine.start(name, source.text, options,
                                         lambda line: print(source.explain(line), file=sys.stderr))
        except ModelError as error:
            raise ModelError(source.explain(str(error))) from None
        self._close = weakref.finalize(self, _engine.close, self._handle)
        self._begin(options)

    def _begin(self, options: dict[str, Any]) -> None:
        self._options = options
        self._results: Results | None = None
        self.inputs, self.outputs = ({name: Port(kind, unit) for name, kind, unit in ports}
                                     for ports in _engine.ports(self._handle))
        self.unit: Duration = time_of(*_engine.unit(self._handle)) - Time()

    def _state(self) -> tuple[tuple[int, int], bool, bool]:
        return _engine.state(self._handle) if self._close.alive else self._last_state

    @property
    def now(self) -> Time:
        """All up to and including this time has been served. `now / unit` counts clock units."""
        return time_of(*self._state()[0])

    @property
    def running(self) -> bool:
        """False once the run has reached its end, has failed, or has been finished, interrupted or closed."""
        return self._state()[1]

    def send(self, input: str, value: object) -> None:
        """The value arrives at `now`, after all that has been served, when the run next advances."""
        _engine.send(self._handle, input, value if type(value) is float else encode(value))

    def advance(self, by: AnyDuration) -> None:
        """Serves all up to and including `now + by`, or to the end of the run if that is sooner."""
        _engine.advance(self._handle, by if type(by) is str else as_in_a_model(by))

    def advance_to(self, time: AnyTime) -> None:
        _engine.advance_to(self._handle, as_in_a_model(time))

    def get(self, output: str, default: Any = None) -> Any:
        """The output's last signal, or `default` if it has sent none."""
        signal = _engine.get(self._handle, output)
        return default if signal is None else self._value(output, signal[1])

    def take(self, output: str) -> list[tuple[Time, Any]]:
        """The time and the value of each of its signals since the last `take`."""
        return [(time_of(*time), self._value(output, value))
                for time, value in _engine.take(self._handle, output)]

    def _value(self, output: str, value: float | str) -> Any:
        return decode(value, self.outputs[output].type) if isinstance(value, str) else value

    def statistics(self) -> dict[str, dict[str, float | None]]:
        """As `results["statistics"]` would be at `now`. It changes nothing, and warns of any it lacks."""
        statistics, unavailable = _engine.statistics(self._handle)
        if unavailable:
            warnings.warn(f"the statistics lack those of {', '.join(unavailable)}, whose host cannot give a "
                          "snapshot; finish() gives them all", RuntimeWarning, stacklevel=2)
        for figures in statistics.values():
            if (count := figures.get("count")) is not None:
                figures["count"] = int(count)
        return statistics

    def finish(self) -> Results:
        """Ends the run at `now`, and gives what `run` would."""
        if self._results is None:
            text, summary, table, records = _engine.finish(self._handle)
            self._results = make_results(json.loads(text), self._source, summary, table, "records",
                                         self._options.get("records"), records)
        return self._results

    def reset(self, *, seed: int | None = None, replication: int | None = None,
              set: Mapping[str, object] | None = None, inputs: Mapping[str, object] | None = None) -> None:
        """Starts over, in the same processes. What is given holds from now on; else the run repeats."""
        changes = _changes(set, inputs, seed=seed, replication=replication)
        options = {**self._options, **changes,
                   **{key: {**self._options[key], **changes[key]} for key in ("set", "inputs")}}
        # The engine's stop token cannot be taken back, and a host may still be busy.
        if self._state()[2]:
            close_interrupted = self._close
            self._launch(options)
            close_interrupted()
            return
        try:
            _engine.reset(self._handle, changes)
        except ModelError as error:
            raise ModelError(self._source.explain(str(error))) from None
        self._begin(options)

    def close(self) -> None:
        """Ends the hosts. Results that `finish` has given stay."""
        now = self._last_state[0]
        with contextlib.suppress(Error):  # A forked copy cannot ask.
            now = self._state()[0]
        _engine.close(self._handle)
        self._close.detach()
        self._last_state = now, False, False

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        name = "a dict" if self._source.text is not None else self._source.name
        state = "running" if self.running else "ended"
        return f"<aggsim.Simulation of {name}, {state}, at {self.now.seconds:g} s>"


def start(model: AnyModel, set: Mapping[str, object] | None = None, *, seed: int | None = None,
          replication: int | None = None, until: AnyTime | None = None, step: AnyDuration | None = None,
          group: str | None = None, inputs: Mapping[str, object] | None = None,
          trace: str | os.PathLike[str] | None = None, records: str | os.PathLike[str] | None = None,
          realtime: float | None = None, connect_timeout: float | None = None,
          kept_bytes: int | None = None, in_process: bool = False, restarts: int | None = None,
          journal_limit: float | None = None, transport: str | None = None) -> Simulation:
    """Starts a model from a file or a dict, and returns when time 0 has been served.

    `inputs` are sent at the very start. `records` is a folder for the model's records. `kept_bytes` bounds
    the signals that wait for `take`. With `in_process`, standard types run in this process. The other
    keywords are as for `run`. Raises ModelError or RunError.
    """
    options = _changes(set, inputs, seed=seed, replication=replication, kept_bytes=kept_bytes,
                       restarts=restarts)
    texts = {"until": until, "step": step, "group": group, "trace": trace and os.path.abspath(trace),
             "records": records and os.path.abspath(records), "transport": transport, "install": TREE}
    options.update({name: as_in_a_model(value) for name, value in texts.items() if value is not None})
    reals = {"realtime": realtime, "connect_timeout": connect_timeout, "journal_limit": journal_limit}
    options.update({name: value for name, value in reals.items() if value is not None})
    options["in_process"] = bool(in_process)
    options["environment"] = {"AGGSIM_PYTHON": os.environ.get("AGGSIM_PYTHON") or sys.executable}
    return Simulation(ModelSource(model), options)
