"""The two ends of a link both ways, as in `treat.crew <-> staff.lend`."""
from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, Union

from . import _kernel
from .entity import Entity
from .members import Handled

# A number of units of a pool that has a size, or kinds with their numbers.
Amount = Union[int, Mapping[str, int]]


def _by_kind(amount: Amount) -> dict[str, int]:
    counts: Mapping[str, int] = amount if isinstance(amount, Mapping) else {"": amount}
    for count in counts.values():
        if not 0 <= count < 2**63 or count != int(count):
            raise ValueError(f"a whole number of units is needed here, not {count!r}")
    return {kind: int(count) for kind, count in counts.items()}


class _End(Handled):
    def __init__(self, about: str = "", *, name: str | None = None) -> None:
        super().__init__(name)
        self._about = about


class Borrower(_End):
    """The left end. It decorates the method that gets each grant, as `def crew(self, loan, value)`.

    If that is an `async def`, each grant starts a process.
    """

    def _declare(self) -> int:
        handler = self._bound_handler()
        self._values: dict[int, Any] = {}

        def receive() -> object:
            loan = _kernel.read_grant(self)
            return handler(loan, self._values.pop(loan))

        return _kernel.declare_borrower(self._home, self.name, self._about, receive)

    def ask(self, entity: Entity | None, amount: Amount = 1, value: Any = None, *, urgent: bool = False,
            firm: bool = False) -> int:
        """Asks for all the amount at once, and gives the loan. The handler gets `value`, or else the entity.

        The lender orders requests by the entity's attributes, but an urgent one goes before all others. A
        firm one waits however long it takes, so it can be part of a deadlock.
        """
        loan = _kernel.ask(self, entity, _by_kind(amount), urgent, firm)
        self._values[loan] = entity if value is None else value
        return loan

    def give_back(self, loan: int, part: Amount | None = None) -> None:
        """Ends the loan, or withdraws the request. With `part`, the rest stays held."""
        if part is None:
            _kernel.give_back(self, loan, {})
            self._values.pop(loan, None)
        elif units := _by_kind(part):
            _kernel.give_back(self, loan, units)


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

    def _declare(self) -> int:
        handler = self._bound_handler()
        return _kernel.declare_lender(self._home, self.name, self._about,
                                      lambda: handler(LoanRequest(*_kernel.read_request(self))))

    def grant(self, loan: int) -> None:
        """Only the aggregate that asked hears of it."""
        _kernel.grant(self, loan)
