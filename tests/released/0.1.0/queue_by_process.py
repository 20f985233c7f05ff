from aggsim import Aggregate, Count, Duration, Entity, Input, Output, Param, Resource, serve


class Queue(Aggregate):
    """A single server with a line, as a process for each entity."""

    out = Output(Entity)
    service = Param(Duration, "time to serve one entity")
    server = Resource(1)
    served = Count()

    @Input(Entity, name="in")
    async def visit(self, entity: Entity) -> None:
        async with self.server:
            await self.hold(self.service)
        self.out.send(entity)
        self.served.add()


serve(Queue)
