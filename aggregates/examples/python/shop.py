"""The activities and the grouped event of ../shop, in Python. Each gives the trace of its twin."""
from collections import deque

from aggsim import (Activity, Aggregate, Duration, Entity, EntityParam, GroupedEvent, Input, Output, Param,
                    serve)


class Shop(Aggregate):
    out = Output(Entity, "customers who have had their haircut")
    barbers = Param(int, "how many barbers there are")
    service = EntityParam(Duration, "time for one haircut")

    def __init__(self) -> None:
        self.line: deque[Entity] = deque()

    @Input(Entity, name="in")
    def arrive(self, customer: Entity) -> None:
        self.line.append(customer)


class Barber:
    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        shop.add(Activity(name="haircut", when=lambda shop: shop.line, start=self.seat,
                          duration=lambda shop: shop.service(self.customer),
                          end=lambda shop: shop.out.send(self.customer)))

    def seat(self) -> None:
        self.customer = self.shop.line.popleft()


class Activities(Shop):
    """Each barber's haircut starts when its condition holds."""

    def on_setup(self) -> None:
        self.staff = [Barber(self) for _ in range(self.barbers)]


class Events(Shop):
    """All barbers share one condition and one procedure."""

    def on_setup(self) -> None:
        for barber in range(self.barbers):
            self.idle.link(barber)

    @GroupedEvent(lambda self: self.line)
    async def idle(self, barber: int) -> None:
        customer = self.line.popleft()
        await self.hold(self.service(customer))
        self.out.send(customer)
        self.idle.link(barber)


serve(Activities, Events)
