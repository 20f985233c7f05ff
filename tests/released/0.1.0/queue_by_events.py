"""The queue of ../queue/main.cpp, line for line. Both give the same trace."""
from collections import deque

from aggsim import Aggregate, Duration, Entity, Event, Input, Level, Output, Param, serve


class Queue(Aggregate):
    """A single server with a line, by events."""

    out = Output(Entity)
    service = Param(Duration, "time to serve one entity")
    inside = Level()

    def __init__(self) -> None:
        self.line: deque[Entity] = deque()  # The front one is in service.

    @Input(Entity, name="in")
    def arrive(self, entity: Entity) -> None:
        self.line.append(entity)
        self.inside.add(1)
        if not self.done.pending:
            self.done.after(self.service)

    @Event
    def done(self) -> None:
        self.out.send(self.line.popleft())
        self.inside.add(-1)
        if self.line:
            self.done.after(self.service)


serve(Queue)
