"""configs/job_shop.yaml in SimPy, in minutes."""
import random
from collections import defaultdict
from collections.abc import Generator, Iterator
from typing import Any

import simpy
from twins import WEEK, Statistics, main, table

PRODUCTS = {row["product"]: (float(row["promise"].split()[0]) * 60, float(row["kg"]))
            for row in table("job_shop/products.csv")}
SETUPS = {row[""]: row for row in table("job_shop/setups.csv", 1)}
ROUTES: dict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
for step in table("job_shop/routes.csv"):
    ROUTES[step["product"], step["part"]].append((int(step["machine"][1:]), float(step["minutes"])))
REPAIR, SETUP = 0, 1  # Priorities at an operator.


class Machine:
    def __init__(self, shop: "Shop", number: int, operator: Any) -> None:
        self.shop, self.env, self.operator = shop, shop.env, operator
        self.name = f"machine[{number}]"
        self.room = shop.statistics.watch(f"room[{number}]", simpy.Resource(shop.env, 4))
        self.turn = shop.statistics.watch(self.name, simpy.PriorityResource(shop.env))
        self.product = ""
        self.up = shop.draws.expovariate(1 / 1200)

    def run(self, minutes: float) -> Generator[Any, Any, float]:
        """Works until it is done or fails, and gives what is left."""
        done = min(minutes, self.up)
        yield self.env.timeout(done)
        self.up -= done
        return minutes - done

    def repair(self, request: Any) -> Iterator[Any]:
        self.shop.statistics.add(f"{self.name}.failures", 1)
        with request:
            yield request
            yield self.env.timeout(self.shop.draws.gammavariate(2, 20))
        self.up = self.shop.draws.expovariate(1 / 1200)

    def work(self, product: str, minutes: float, arrived: float) -> Iterator[Any]:
        setup = float(SETUPS[self.product][product]) if self.product else 10
        self.product, started = product, False
        while setup > 0:
            with self.operator.request(SETUP) as operator:
                yield operator
                if not started:
                    self.shop.statistics.add(f"{self.name}.wait", self.env.now - arrived)
                started = True
                setup = yield from self.run(setup)
                fitter = self.operator.request(REPAIR) if setup > 0 else None
            if fitter:
                yield from self.repair(fitter)
        while (minutes := (yield from self.run(minutes))) > 0:
            yield from self.repair(self.operator.request(REPAIR))


class Shop:
    def __init__(self, seed: int) -> None:
        self.draws = random.Random(seed)
        self.env = env = simpy.Environment()
        self.statistics = Statistics(env)
        watch = self.statistics.watch
        self.cards = watch("cards", simpy.PriorityResource(env, 7))
        self.assembly = watch("assembly", simpy.PriorityResource(env))
        self.forklift = watch("forklift", simpy.Resource(env))
        self.steel = simpy.Container(env, init=1500)
        self.position = 1500.0  # In stock and on order, less what is waited for.
        operators = [watch(f"operator[{number}]", simpy.PriorityResource(env)) for number in range(4)]
        self.machines = [Machine(self, number, operators[number // 3]) for number in range(10)]
        env.process(self.orders())

    def orders(self) -> Iterator[Any]:
        while True:
            yield self.env.timeout(self.draws.expovariate(1 / 60))
            self.env.process(self.order(self.draws.choice(list(PRODUCTS))))

    def deliver(self, kg: float) -> Iterator[Any]:
        self.statistics.add("steel.orders", 1)
        yield self.env.timeout(self.draws.uniform(720, 1800))
        yield self.steel.put(kg)

    def order(self, product: str) -> Iterator[Any]:
        env, came = self.env, self.env.now
        promise, kg = PRODUCTS[product]
        due = came + promise
        with self.cards.request(due) as card:
            yield card
            self.statistics.add("cards.wait", env.now - came)
            self.position -= kg
            if self.position <= 700:
                env.process(self.deliver(1500 - self.position))
                self.position = 1500
            yield self.steel.get(kg)
            # As in aggsim, the part for the machine with the lower number asks for the forklift first.
            parts = sorted(["body", "shaft"], key=lambda part: ROUTES[product, part][0])
            yield env.all_of([env.process(self.part(product, part, due)) for part in parts])
            with self.assembly.request(due) as turn:
                yield turn
                yield env.timeout(self.draws.triangular(10, 25, 15))
        self.statistics.add("late.value", env.now > due)
        self.statistics.add("shipped.age", env.now - came)

    def part(self, product: str, part: str, due: float) -> Iterator[Any]:
        env, blocked = self.env, None
        for number, minutes in ROUTES[product, part]:
            machine = self.machines[number]
            with machine.room.request() as room:
                yield room
                asked = env.now
                with self.forklift.request() as lift:
                    yield lift
                    self.statistics.add("forklift.wait", env.now - asked)
                    yield env.timeout(self.draws.uniform(1, 3))
                if blocked:
                    blocked.resource.release(blocked)
                arrived, blocked = env.now, machine.turn.request(due)
                yield blocked
                yield from machine.work(product, minutes * self.draws.uniform(0.8, 1.2), arrived)
        if blocked:
            blocked.resource.release(blocked)


def replicate(weeks: int, seed: int) -> dict[str, float]:
    shop = Shop(seed)
    shop.env.run(weeks * WEEK)
    return shop.statistics.figures()


if __name__ == "__main__":
    main(replicate)
