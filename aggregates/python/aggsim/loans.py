"""The two ends of a link both ways, as in `treat.crew <-> staff.lend`."""
from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import Any, NamedTuple, Union

from . import _c
from ._c import checked, decode, encode, handle, lib
from .entity import Entity, adopt, handle_of
from .members import Handled

# A number of units of a pool that has a size, or kinds with their numbers.
Amount = Union[int, Mapping[str, int]]


def _amount_to_c(amount: Amount) -> ctypes.Array[_c.Amount]:
    counts: Mapping[str, int] = amount if isinstance(amount, Mapping) else {"": amount}
    for count in counts.values():
        if not 0 <= count < 2**63 or count != int(count):
            raise ValueError(f"a whole number of units is needed here, not {count!r}")
    amounts = [_c.Amount(encode(kind), int(count)) for kind, count in counts.items()]
    return (_c.Amount * len(amounts))(*amounts)


class _End(Handled):
    def __init__(self, about: str = "", *, name: str | None = None) -> None:
        super().__init__(name)
        self._about = about


class Borrower(_End):
    """The left end. It decorates the method that gets each grant, as `def crew(self, loan, value)`.

    If that is an `async def`, each grant starts a process.
    """

    def _declare(self, name: bytes) -> int:
        handler = self._bound_handler()
        self._values: dict[int, Any] = {}

        def receive() -> object:
            loan = handle(lib.read_grant(self._id))
            return handler(loan, self._values.pop(loan))

        return int(lib.borrower(self._home.id, name, encode(self._about), _c.call_handler,
                                self._home.action(receive)))

    def ask(self, entity: Entity | None, amount: Amount = 1, value: Any = None, *, urgent: bool = False,
            firm: bool = False) -> int:
        """Asks for all the amount at once, and gives the loan. The handler gets `value`, or else the entity.

        The lender orders requests by the entity's attributes, but an urgent one goes before all others. A
        firm one waits however long it takes, so it can be part of a deadlock.
        """
        units = _amount_to_c(amount)
        loan = handle(lib.ask(self._id, 0 if entity is None else handle_of(entity), units, len(units),
                              _c.URGENT * bool(urgent) | _c.FIRM * bool(firm)))
        self._values[loan] = entity if value is None else value
        return loan

    def give_back(self, loan: int, part: Amount | None = None) -> None:
        """Ends the loan, or withdraws the request. With `part`, the rest stays held."""
        if part is None:
            checked(lib.give_back(self._id, loan, None, 0))
            self._values.pop(loan, None)
        elif units := _amount_to_c(part):
            checked(lib.give_back(self._id, loan, units, len(units)))


class LoanRequest(NamedTuple):
    """One that `gives_back` returns the part in `amount`; with none, the whole loan, granted or not."""

    loan: int
    gives_back: bool
    entity: Entity
    amount: dict[str, int]  # Its one key is "" where the borrower names no kind.
    urgent: bool
    firm: bool


class Lender(_End):
    """The right end. It decorates the method that gets each LoanRequest."""

    def _declare(self, name: bytes) -> int:
        handler = self._bound_handler()
        return int(lib.lender(self._home.id, name, encode(self._about), _c.call_handler,
                              self._home.action(lambda: handler(self._read()))))

    def _read(self) -> LoanRequest:
        got = _c.Request()
        checked(lib.read_request(self._id, got))
        amount = {decode(units.kind): units.count for units in got.amount[:got.count]}
        return LoanRequest(got.loan, bool(got.gives_back), adopt(got.entity), amount,
                           bool(got.terms & _c.URGENT), bool(got.terms & _c.FIRM))

    def grant(self, loan: int) -> None:
        """Only the aggregate that asked hears of it."""
        checked(lib.grant(self._id, loan))
