from __future__ import annotations

from typing import Any

from . import _kernel
from .entity import Entity
from .errors import Error
from .home import Home
from .members import M
from .params import Parameter


class Aggregate(_kernel.Aggregate):
    """One component of a model. Declare its ports, parameters, events and statistics in its class.

    A host or a Bench makes it, with no arguments, and then calls the `on_` methods. Keep its state in `self`:
    one process may serve many aggregates, and many replications.
    """

    _home: Home

    def on_setup(self) -> None:
        """The place to check parameters and to add ports. It cannot send or schedule."""

    def on_start(self) -> Any:
        """At time 0, before anything else. It may be an `async def`."""

    def on_inputs(self) -> Any:
        """After the last input of each tag that had any."""

    def on_end(self) -> None:
        """At the end of the run. It can add to statistics, but cannot send or schedule."""

    @property
    def name(self) -> str:
        """In full: "cell[2].work"."""
        return self._home.name

    def add(self, member: M) -> M:
        """For a member that is no attribute: `self.add(Tally(name="wait[gold]"))`."""
        return member._attach_to(self._home)

    def refuse(self, parameter: str, why: str) -> None:
        """From on_setup, reports a mistake at that parameter's line: `self.refuse("gain", "cannot be 0")`."""
        for member in self._home.members:
            if isinstance(member, Parameter) and member.name == parameter:
                member._refuse(why)
                return
        raise Error(f"there is no parameter {parameter!r}")

    def warn(self, text: str) -> None:
        """Adds a line to the run's summary."""
        self._home.warn(text)

    def create_entity(self, **attributes: float | str) -> Entity:
        """A new entity, created now, whose id is unique in the run."""
        entity = self._create_entity()
        for name, value in attributes.items():
            entity[name] = value
        return entity
