#!/usr/bin/python3
"""The protocol's example host with STEPS and GROUPS added, and with the one fault that its argument names."""
import sys

import delay
from aggsim.v1 import protocol_pb2 as pb

FAULT = sys.argv[1]


def tag_of(message):
    return delay.ns(message), message.microstep


def after(tag, time):
    return (tag[0] + time, 0) if time else (tag[0], tag[1] + 1)


class Member:
    """A delay. Its input and its output have its own number in the host."""

    def __init__(self, aggregate, unit):
        self.rank = aggregate.rank
        self.time = round(float(aggregate.params[0].text) * unit)
        self.step = 0 if FAULT == "ignores_steps" else delay.ns(aggregate.step.whole)
        self.inputs, self.calendar = [], []
        self.last, self.events = (0, 0), 0

    def due(self, tag):
        off = self.step and tag[0] % self.step
        return (tag[0] - off + self.step, 0) if off else tag

    def next(self):
        return min((self.due(entry[0]) for entry in self.inputs + self.calendar), default=delay.NEVER)

    def take(self, line, tag):
        taken = [entry for entry in line if self.due(entry[0]) == tag]
        line[:] = [entry for entry in line if self.due(entry[0]) != tag]
        return taken

    def serve(self, tag):
        self.last = tag
        leaving = [payload for _, payload in self.take(self.calendar, tag)]
        self.events += len(leaving)
        inputs = self.take(self.inputs, tag)
        if FAULT != "ignores_ranks":
            inputs.sort(key=lambda entry: entry[:2])
        if FAULT == "latest_input_first":
            inputs.sort(key=lambda entry: entry[0], reverse=True)
        for true_tag, _, payload in inputs:
            start = true_tag if FAULT == "delays_from_true_time" else tag
            self.calendar.append((max(after(start, self.time), after(tag, 0)), payload))
        return leaving


class Group:
    def __init__(self, setup):
        self.members = [Member(one, delay.ns(setup.clock.unit)) for one in setup.aggregates]
        self.ready = pb.Ready(ports=[delay.PORTS], aggregates=[{}] * len(self.members))
        self.last = None

    def next(self):
        return min(member.next() for member in self.members) if self.last else (0, 0)

    def send(self, port, payload, signals):
        for link in channel.connect.inner_links:
            if link.output == port:
                arrival = after(self.last, 0 if FAULT == "ignores_link_delays" else delay.ns(link.delay))
                self.members[link.input].inputs.append((arrival, self.members[port].rank, payload))
        if any(one.port == port and (one.reported or FAULT == "reports_inner_links")
               for one in channel.connect.outputs):
            time, microstep = self.last
            signals.MergeFrom(pb.Signals(seconds=[time // 10**9], nanos=[time % 10**9], ports=[port],
                                         microsteps=[microstep], sizes=[len(payload)]))
            signals.payloads += payload

    def advance(self, window):
        given, start, report = window.inputs, 0, pb.Report()
        for row, size in enumerate(given.sizes):
            tag = given.seconds[row] * 10**9 + given.nanos[row], given.microsteps[row]
            self.members[given.ports[row]].inputs.append(
                (tag, given.senders[row], given.payloads[start:start + size]))
            start += size
        while self.next() < tag_of(window.horizon) and len(report.outputs.payloads) < window.budget_bytes:
            self.last = self.next()
            for port, member in enumerate(self.members):
                for payload in member.serve(self.last) if member.next() == self.last else []:
                    self.send(port, payload, report.outputs)
        for field, tag in (report.last, self.last), (report.next, self.next()):
            if tag != delay.NEVER:
                field.CopyFrom(pb.Tag(**delay.split(tag[0]), microstep=tag[1]))
        return report

    def results(self):
        return pb.Results(aggregates=[{"local_time": delay.split(one.last[0]), "events": one.events}
                                      for one in self.members])


class Channel(delay.Channel):
    def send(self, **body):
        if "hello" in body:
            body["hello"].capabilities.extend([pb.STEPS, pb.GROUPS])
        super().send(**body)

    def receive(self):
        message = super().receive()
        if message.HasField("connect"):
            self.connect = message.connect
        return message


channel = Channel()
delay.host(channel, Group)
