#!/usr/bin/python3
"""A station that does what MORTAL says: a Python statement for each place, in each of its lives.

MORTAL is JSON, such as {"3": ["kill()", "", "crash()"], "start": [...]}. A number is the count of an entity.
The last statement of a list holds for all later lives, and the file "lives" counts them."""
import json
import os
import resource
import signal

from aggsim import Aggregate, Duration, Entity, Input, Output, Param, Tally, serve

with open("lives", "a+") as lives:
    lives.write("x")
    LIFE = lives.tell()
PLAN = json.loads(os.environ["MORTAL"])


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def crash():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.kill(os.getpid(), signal.SIGSEGV)


def reach(place, **names):
    if statements := PLAN.get(str(place)):
        exec(statements[min(LIFE, len(statements)) - 1], globals(), names)


class Mortal(Aggregate):
    out = Output(Entity)
    service = Param(Duration, "not used")
    seen = Tally("the count of each entity")

    def on_setup(self):
        reach("setup")
        self.count = 0

    @Input(Entity, name="in")
    def arrive(self, entity):
        self.count += 1
        self.seen.add(self.count)
        reach(self.count, entity=entity)
        self.out.send(entity)

    def on_end(self):
        reach("results")


reach("start")
serve(Mortal)
