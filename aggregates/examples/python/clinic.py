"""The clinic of ../clinic/main.cpp. Both give the same trace."""
from aggsim import (Aggregate, Duration, Entity, EntityParam, Input, Output, Param, Preempted, Resource,
                    Tally, serve)


class Clinic(Aggregate):
    """A more urgent patient takes the doctor, and the treatment that was broken off goes on later."""

    out = Output(Entity)
    doctors = Param(int, "how many doctors there are", 1)
    urgency = EntityParam(int, "the higher takes a doctor from the lower")
    service = EntityParam(Duration, "time for one treatment")
    doctor = Resource()
    spell = Tally("length of a treatment that was broken off")

    def on_setup(self) -> None:
        self.doctor.capacity = self.doctors

    @Input(Entity, name="in")
    async def visit(self, patient: Entity) -> None:
        priority, left = self.urgency(patient), self.service(patient)
        while True:
            try:
                async with self.doctor.preempt(priority=priority, cause=patient.id):
                    await self.hold(left)
                break
            except Preempted as loss:
                left -= self.now - loss.since
                self.spell.add(self.now - loss.since)
                patient["displaced_by"] = loss.cause
        self.out.send(patient)


serve(Clinic)
