#!/usr/bin/python3
"""A whole host, with only ZeroMQ and Protocol Buffers: the standard type `delay`, for a fixed time.

docs/protocol.md explains it, and how to generate the modules of messages.
"""
import os
import sys
from collections import deque
from typing import Any

import zmq
from aggsim.v1 import protocol_pb2 as pb  # type: ignore  # protoc writes no types.

Tag = tuple[int, int]  # Nanoseconds and microstep.
Signal = tuple[Tag, bytes]
NEVER = (10**30, 0)
PORTS = pb.Ports(inputs=[{"name": "in", "type": "aggsim.v1.Entity"}],
                 outputs=[{"name": "out", "type": "aggsim.v1.Entity"}])
TYPE = pb.Hello.Type(name="delay", about="Holds each entity for `time` clock units.", ports=PORTS,
                     parameters=[{"name": "time", "kind": "number", "required": True}])


def ns(time: Any) -> int:
    return int(time.seconds * 10**9 + time.nanos)


def split(time: int) -> dict[str, int]:
    return {"seconds": time // 10**9, "nanos": time % 10**9}


class Channel:
    def __init__(self) -> None:
        self.sent = self.received = 0
        self.socket: Any = zmq.Context().socket(zmq.DEALER)
        self.socket.reconnect_ivl, self.socket.sndtimeo, self.socket.linger = -1, 1000, 1000
        self.socket.ipv6 = "[" in os.environ["AGGSIM_CONNECT"]
        if os.environ.get("AGGSIM_SERVER_KEY"):
            self.socket.curve_serverkey = os.environ["AGGSIM_SERVER_KEY"].encode()
            self.socket.curve_publickey = os.environ["AGGSIM_PUBLIC_KEY"].encode()
            self.socket.curve_secretkey = os.environ["AGGSIM_SECRET_KEY"].encode()
            self.socket.heartbeat_ivl = 1000
            self.socket.heartbeat_timeout = round(1000 * float(os.getenv("AGGSIM_LINK_TIMEOUT", "10")))
        self.monitor = self.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED | zmq.EVENT_CLOSED)
        self.socket.connect(os.environ["AGGSIM_CONNECT"])

    def send(self, **body: Any) -> None:
        self.sent += 1
        self.socket.send(pb.Envelope(number=self.sent, **body).SerializeToString())

    def receive(self) -> Any:
        zmq.select([self.socket, self.monitor], [], [])
        if not self.socket.poll(200):
            sys.exit("the coordinator is gone")
        envelope = pb.Envelope.FromString(self.socket.recv())
        self.received += 1
        if envelope.number != self.received:
            sys.exit("a message from the coordinator was lost")
        return envelope


class Delay:
    def __init__(self, setup: Any) -> None:
        self.inputs: deque[Signal] = deque()
        self.calendar: deque[Signal] = deque()
        self.started, self.linked, self.last, self.events = False, False, (0, 0), 0
        self.ready = pb.Ready(ports=[PORTS], aggregates=[{"ports": 0}])
        params = {setting.key: setting.text for setting in setup.aggregates[0].params}
        if list(params) == ["time"] and params["time"].replace(".", "", 1).isdecimal():
            self.time = round(float(params["time"]) * ns(setup.clock.unit))
        else:
            self.ready.aggregates[0].mistakes.add(what='it takes one parameter, "time": a plain number')

    def next(self) -> Tag:
        heads = [line[0][0] for line in (self.calendar, self.inputs) if line]
        return min(heads, default=NEVER) if self.started else (0, 0)

    def serve(self, tag: Tag) -> list[Signal]:
        self.started, self.last, leaving = True, tag, []
        while self.calendar and self.calendar[0][0] == tag:
            leaving.append(self.calendar.popleft())
            self.events += 1
        while self.inputs and self.inputs[0][0] == tag:
            due = (tag[0] + self.time, 0) if self.time else (tag[0], tag[1] + 1)
            self.calendar.append((due, self.inputs.popleft()[1]))
        return leaving if self.linked else []

    def advance(self, window: Any) -> Any:
        given, block, start = window.inputs, window.inputs.payloads, 0
        for seconds, nanos, microstep, size in zip(given.seconds, given.nanos, given.microsteps, given.sizes):
            self.inputs.append(((seconds * 10**9 + nanos, microstep), block[start:start + size]))
            start += size
        report, payloads = pb.Report(), bytearray()
        out, horizon = report.outputs, (ns(window.horizon), window.horizon.microstep)
        while self.next() < horizon and len(payloads) + 24 * len(out.sizes) < window.budget_bytes:
            for (time, microstep), payload in self.serve(self.next()):
                out.MergeFrom(pb.Signals(seconds=[time // 10**9], nanos=[time % 10**9],
                                         microsteps=[microstep], ports=[0], sizes=[len(payload)]))
                payloads += payload
        out.payloads = bytes(payloads)
        for field, tag in (report.last, self.last), (report.next, self.next()):
            if tag != NEVER:
                field.CopyFrom(pb.Tag(**split(tag[0]), microstep=tag[1]))
        return report

    def results(self) -> Any:
        found = {"local_time": split(self.last[0]), "events": self.events, "sent": [self.events]}
        return pb.Results(aggregates=[found])


def host(channel: Channel, kind: type[Delay]) -> None:
    channel.send(hello=pb.Hello(version=1, host=os.environ["AGGSIM_HOST"], token=os.environ["AGGSIM_TOKEN"],
                                capabilities=[pb.REUSE], types=[TYPE]))
    while not (message := channel.receive()).HasField("goodbye"):
        match message.WhichOneof("body"):
            case "setup":
                delay = kind(message.setup)
                channel.send(ready=delay.ready)
            case "connect":
                delay.linked = len(message.connect.outputs) > 0
            case "advance":
                channel.send(report=delay.advance(message.advance))
            case "finish":
                channel.send(results=delay.results())
            case "failure":
                sys.exit(message.failure.what)


if __name__ == "__main__":
    host(Channel(), Delay)
