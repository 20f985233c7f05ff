"""Makes aggregates for the kernel, and serves them to a run."""
from __future__ import annotations

import functools
import io
import os
import re
import signal
import sys
import threading
from collections.abc import Iterable
from typing import Callable, NoReturn, TypeVar

from . import _kernel
from .aggregate import Aggregate
from .home import Home
from .members import Member
from .params import Parameter

_Served = TypeVar("_Served")
_HOOKS = (_kernel.ON_START, "on_start"), (_kernel.ON_INPUTS, "on_inputs"), (_kernel.ON_END, "on_end")
# The kernel points into these, from their making until it destroys their aggregates.
_homes: set[Home] = set()


def _copy_members(aggregate: Aggregate) -> None:
    declared: dict[str, object] = {}
    for ancestor in reversed(type(aggregate).__mro__):
        declared.update(vars(ancestor))
    for attribute, pattern in declared.items():
        if isinstance(pattern, Member):
            vars(aggregate)[attribute] = pattern.__copy__()


def _attach_new_members(aggregate: Aggregate) -> None:
    for attribute, member in list(vars(aggregate).items()):
        if isinstance(member, Member) and not member.is_attached:
            member.name = member.name or attribute
            member._attach_to(aggregate._home)


def _set_up(aggregate: Aggregate) -> None:
    home = aggregate._home
    if all([member._has_its_shape() for member in home.members if isinstance(member, Parameter)]):
        on_setup: Callable[[], object] = aggregate.on_setup
        home.adopt(on_setup())
        _attach_new_members(aggregate)


def _destroy(home: Home) -> None:
    _homes.discard(home)
    home.close_tasks()
    sys.stdout.flush()


def make(kind: type[Aggregate], id: int) -> Aggregate:
    aggregate = kind.__new__(kind)
    home = aggregate._home = Home(id, aggregate)
    _homes.add(home)
    home.on(_kernel.ON_DESTROY, lambda: _destroy(home))
    home.on(_kernel.ON_SETUP, lambda: _set_up(aggregate))
    for moment, name in _HOOKS:
        if getattr(kind, name) is not getattr(Aggregate, name):
            home.on(moment, getattr(aggregate, name))
    _copy_members(aggregate)
    _attach_new_members(aggregate)
    kind.__init__(aggregate)
    _attach_new_members(aggregate)
    return aggregate


def type_of(kind: type[Aggregate], made: Callable[[Aggregate], object] = lambda _: None) -> _kernel._Type:
    """A model names CallCentre as call_centre. The first line of its docstring describes it."""
    if not (isinstance(kind, type) and issubclass(kind, Aggregate)):
        raise TypeError(f"a class derived from Aggregate is needed here, not {kind!r}")
    name = re.sub("(?<=[^A-Z_])(?=[A-Z])", "_", kind.__name__).lower()
    about = (kind.__doc__ or "").strip().partition("\n")[0]

    def create(id: int) -> None:
        try:
            made(make(kind, id))
        except BaseException as exception:
            Home.fail(exception)

    return name, about, create


def serve(*kinds: type[Aggregate]) -> None:
    """Runs this process as a host of those types and the standard ones, and exits when the run ends.

    At the top level of a module that is being imported it does nothing, so that tests can import the types.
    """
    caller = sys._getframe(1)
    if caller.f_code.co_name == "<module>" and caller.f_globals.get("__name__") != "__main__":
        return
    on_serve([type_of(kind) for kind in kinds])


def run_host(serve_all: Callable[[Iterable[bytes], _Served], int], served: _Served) -> NoReturn:
    # Output goes to a pipe, where whole lines should appear as they are printed.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    # Python would not act on Ctrl-C while the kernel waits for the coordinator. A debugger keeps its handler.
    if (threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler):
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(serve_all(map(os.fsencode, sys.argv), served))


# A host of several scripts replaces it.
on_serve: Callable[[list[_kernel._Type]], NoReturn] = functools.partial(run_host, _kernel.serve)
