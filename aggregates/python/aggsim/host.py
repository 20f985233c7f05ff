"""Makes aggregates for the kernel, and serves them to a run."""
from __future__ import annotations

import io
import os
import re
import signal
import sys
import threading
from ctypes import c_char_p
from typing import Callable

from . import _c
from ._c import checked, encode, lib
from .aggregate import Aggregate
from .members import Home, Member
from .params import Parameter

# The kernel points into these, from their making until it destroys their aggregates.
_homes: set[Home] = set()


def _copy_members(aggregate: Aggregate) -> None:
    declared: dict[str, object] = {}
    for ancestor in reversed(type(aggregate).__mro__):
        declared.update(vars(ancestor))
    for attribute, pattern in declared.items():
        if isinstance(pattern, Member):
            member = object.__new__(type(pattern))
            vars(member).update(vars(pattern))
            vars(aggregate)[attribute] = member


def _attach_new_members(aggregate: Aggregate) -> None:
    for attribute, member in list(vars(aggregate).items()):
        if isinstance(member, Member) and not member.is_attached:
            member.name = member.name or attribute
            aggregate._home.attach(member)


def _set_up(aggregate: Aggregate) -> None:
    home = aggregate._home
    if all([member._has_its_shape() for member in home.members if isinstance(member, Parameter)]):
        home.action(aggregate.on_setup)()
        _attach_new_members(aggregate)


def _destroy(home: Home) -> None:
    _homes.discard(home)
    home.scheduler.close()
    sys.stdout.flush()


def make(kind: type[Aggregate], id: int) -> Aggregate:
    aggregate = kind.__new__(kind)
    home = aggregate._home = Home(id, aggregate)
    _homes.add(home)

    def on(moment: int, handler: Callable[[], object]) -> None:
        checked(lib.on(id, moment, _c.call_handler, home.action(handler)))

    on(_c.ON_DESTROY, lambda: _destroy(home))
    on(_c.ON_SETUP, lambda: _set_up(aggregate))
    for moment, name in ((_c.ON_START, "on_start"), (_c.ON_INPUTS, "on_inputs"), (_c.ON_END, "on_end")):
        if getattr(kind, name) is not getattr(Aggregate, name):
            on(moment, getattr(aggregate, name))
    _copy_members(aggregate)
    _attach_new_members(aggregate)
    kind.__init__(aggregate)
    _attach_new_members(aggregate)
    return aggregate


def _create(id: int, maker: Callable[[int], object]) -> None:
    try:
        maker(id)
    except BaseException as exception:
        _c.fail(exception)


_call_create = _c.Create(_create)


def type_of(kind: type[Aggregate], made: Callable[[Aggregate], object] = lambda _: None) -> _c.Type:
    """A model names CallCentre as call_centre. The first line of its docstring describes it."""
    if not (isinstance(kind, type) and issubclass(kind, Aggregate)):
        raise TypeError(f"a class derived from Aggregate is needed here, not {kind!r}")
    name = re.sub("(?<=[^A-Z_])(?=[A-Z])", "_", kind.__name__).lower()
    about = (kind.__doc__ or "").strip().partition("\n")[0]
    return _c.Type(encode(name), encode(about), _call_create, lambda id: made(make(kind, id)))


def serve(*kinds: type[Aggregate]) -> None:
    """Runs this process as a host of those types, and exits when the run ends.

    At the top level of a module that is being imported it does nothing, so that tests can import the types.
    """
    caller = sys._getframe(1)
    if caller.f_code.co_name == "<module>" and caller.f_globals.get("__name__") != "__main__":
        return
    types = (_c.Type * len(kinds))(*map(type_of, kinds))
    # Output goes to a pipe, where whole lines should appear as they are printed.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    # Python would not act on Ctrl-C while the kernel waits for the coordinator.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    words = (c_char_p * (len(sys.argv) + 1))(*map(os.fsencode, sys.argv))
    sys.exit(lib.serve(len(sys.argv), words, types, len(kinds)))
