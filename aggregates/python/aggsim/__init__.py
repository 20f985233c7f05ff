"""Write aggregates in Python, test them on a bench, and run models. docs/python.md is the manual."""
import sys
from typing import TYPE_CHECKING

if sys.hexversion < 0x03090000:
    raise ImportError("aggsim needs Python 3.9 or later; name a newer one on the script's first line, "
                      "such as #!/usr/bin/python3")

from .activities import Activity, GroupedEvent
from .aggregate import Aggregate
from .bench import Bench
from .entity import Entity
from .errors import Error, Interrupted, ModelError, Preempted, RunError, TimedOut
from .events import Condition, Event, Timer, When
from .host import serve
from .loans import Borrower, Lender, LoanRequest
from .params import EntityParam, Param
from .ports import Held, Inbox, Input, MorePorts, Output, Real
from .processes import Task
from .resources import Claim, Container, Resource, Store
from .statistics import Count, Level, Tally
from .streams import Random
from .times import Duration, Period, Time

if TYPE_CHECKING:
    from .results import Results
    from .running import run
    from .simulation import Simulation, start
else:
    def __getattr__(name: str) -> object:
        """A host has no use for the engine, and starts sooner without it."""
        import importlib

        homes = {"run": "running", "Results": "results", "start": "simulation", "Simulation": "simulation"}
        if name not in homes:
            raise AttributeError(f"module 'aggsim' has no attribute {name!r}")
        return getattr(importlib.import_module("." + homes[name], __name__), name)

    def __dir__() -> "list[str]":
        return sorted({*globals(), *__all__})

__all__ = [
    "Activity", "Aggregate", "Bench", "Borrower", "Claim", "Condition", "Container", "Count", "Duration",
    "Entity", "EntityParam", "Error", "Event", "GroupedEvent", "Held", "Inbox", "Input", "Interrupted",
    "Lender", "Level", "LoanRequest", "ModelError", "MorePorts", "Output", "Param", "Period", "Preempted",
    "Random", "Real", "Resource", "RunError", "Store", "Tally", "Task", "Time", "TimedOut", "Timer", "When",
    "Results", "Simulation", "run", "serve", "start",
]
