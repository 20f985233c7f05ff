#!/usr/bin/python3
"""The protocol's example host with one fault, which its first argument names."""
import os
import sys
import time

import delay
from aggsim.v1 import protocol_pb2 as pb
from google.protobuf import descriptor_pb2

FAULT = sys.argv[1]
SECOND = 10**9


class Channel(delay.Channel):
    def seal(self, **body):
        self.sent += 1
        return [pb.Envelope(number=self.sent, **body).SerializeToString()]

    def send(self, **body):
        (name, message), = body.items()
        stage, hook = TAMPERING.get(FAULT, (None, None))
        instead = None
        if stage == name:
            instead = hook(message)
        elif stage == "signals" and name == "report" and message.outputs.sizes:
            instead = hook(message.outputs)
        for frames in [self.seal(**body)] if instead is None else instead:
            self.socket.send_multipart(frames)

    def receive(self):
        self.latest = super().receive()
        return self.latest


channel = Channel()


def replace_payloads(signals, payload):
    signals.sizes[:] = [len(payload)] * len(signals.sizes)
    signals.payloads = payload * len(signals.sizes)


def define(ready, descriptors):
    ready.ports[0].outputs.add(name="extra", type="own.Thing")
    ready.definitions.add(name="own.Thing", descriptors=descriptors)


def leave(status):
    channel.socket.context.destroy()
    sys.exit(status)


def put(column, value):
    column[0] = value


def skip_a_number(_):
    channel.sent += 1


def creep(report, field):
    """Never serves anything more, and puts its next tag off by the least amount."""
    report.Clear()
    report.last.SetInParent()
    setattr(report.next, field, channel.sent)


def promise_too_much(report):
    """True of its calendar, but not of what an input may bring."""
    if not report.HasField("next"):
        report.quiet_until.seconds = 1000


def break_real_output(ready):
    ready.ports[0].outputs[0].MergeFrom(pb.Port(type="aggsim.v1.Real", unit="km"))
    TAMPERING[FAULT] = TAMPERING["bad_payload"]


def exit_after(results):
    channel.socket.send_multipart(channel.seal(results=results))
    leave(0)


def plan_to_exit(hello):
    hello.ClearField("capabilities")
    TAMPERING[FAULT] = ("results", exit_after)


def file_set(**file):
    files = descriptor_pb2.FileDescriptorSet(file=[{"name": "own.proto", "package": "own", **file}])
    return files.SerializeToString()


# For each fault in a message: the stage at which it shows, and what is done to each message of that stage.
# The stage `signals` has the outputs of each report that has any. A function may give the ZeroMQ messages,
# each a list of frames, that are to be sent instead.
TAMPERING = {
    "garbage_for_hello": ("hello", lambda m: [[b"\xff\xff"]]),
    "garbage_before_hello": ("hello", lambda m: [[b"\xff\xff"], channel.seal(hello=m)]),
    "empty_for_hello": ("hello", lambda m: [[b""]]),
    "ready_for_hello": ("hello", lambda m: [channel.seal(ready={})]),
    "hello_misnumbered": ("hello", skip_a_number),
    "hello_in_two_frames": ("hello", lambda m: [channel.seal(hello=m) + [b""]]),
    "hello_twice": ("hello", lambda m: [channel.seal(hello=m), channel.seal(hello=m)]),
    "other_version": ("hello", lambda m: setattr(m, "version", 2)),
    "other_token": ("hello", lambda m: setattr(m, "token", "other")),
    "other_name": ("hello", lambda m: setattr(m, "host", "other")),
    "no_types": ("hello", lambda m: m.ClearField("types")),
    "ignores_stops": ("hello", lambda m: m.capabilities.append(pb.STOP_LINKS)),
    "exits_after_results": ("hello", plan_to_exit),

    "garbage_for_ready": ("ready", lambda m: [[b"\xff\xff"]]),
    "report_for_ready": ("ready", lambda m: [channel.seal(report={})]),
    "ready_twice": ("ready", lambda m: [channel.seal(ready=m), channel.seal(ready=m)]),
    "ready_without_aggregates": ("ready", lambda m: m.ClearField("aggregates")),
    "ready_without_ports": ("ready", lambda m: setattr(m.aggregates[0], "ports", 7)),
    "port_twice": ("ready", lambda m: m.ports[0].outputs.append(m.ports[0].outputs[0])),
    "undefined_type": ("ready", lambda m: setattr(m.ports[0].outputs[0], "type", "own.Thing")),
    "garbage_definition": ("ready", lambda m: define(m, b"\xff\xff")),
    "definition_of_another": ("ready", lambda m: define(m, file_set(message_type=[{"name": "Other"}]))),
    "circular_definition": ("ready", lambda m: define(m, file_set(message_type=[{"name": "Thing"}],
                                                                  dependency=["own.proto"]))),
    "bad_real": ("ready", break_real_output),

    "garbage_for_report": ("report", lambda m: [[b"\xff\xff"]]),
    "gap": ("report", skip_a_number),
    "extra_frame": ("report", lambda m: [channel.seal(report=m) + [b"more"]]),
    "empty_envelope": ("report", lambda m: [channel.seal()]),
    "results_for_report": ("report", lambda m: [channel.seal(results={})]),
    "report_twice": ("report", lambda m: [channel.seal(report=m), channel.seal(report=m)]),
    "no_report": ("report", lambda m: []),
    "dies": ("report", lambda m: leave(3)),
    "bad_time_in_failure": ("report", lambda m: [channel.seal(failure={"tag": {"nanos": SECOND}})]),
    "bad_next": ("report", lambda m: setattr(m.next, "nanos", SECOND)),
    "no_last": ("report", lambda m: m.ClearField("last")),
    "stale_last": ("report", lambda m: m.last.CopyFrom(pb.Tag())),
    "last_past_horizon": ("report", lambda m: m.last.CopyFrom(channel.latest.advance.horizon)),
    "stands_still": ("report", lambda m: m.next.CopyFrom(m.last)),
    "creeps_by_nanoseconds": ("report", lambda m: creep(m, "nanos")),
    "creeps_by_microsteps": ("report", lambda m: creep(m, "microstep")),
    "drops_inputs": ("report", lambda m: m.CopyFrom(pb.Report(last={}))),
    "no_next": ("report", lambda m: m.ClearField("next")),
    "late_next": ("report", lambda m: m.next.MergeFrom(pb.Tag(microstep=9)) if m.HasField("next") else None),
    "breaks_promise": ("report", promise_too_much),

    "ragged": ("signals", lambda m: m.nanos.append(0)),
    "sizes_too_large": ("signals", lambda m: put(m.sizes, 2**32 - 1)),
    "sizes_too_small": ("signals", lambda m: put(m.sizes, 0)),
    "unknown_port": ("signals", lambda m: put(m.ports, 2**32 - 1)),
    "bad_nanos": ("signals", lambda m: put(m.nanos, SECOND)),
    "bad_seconds": ("signals", lambda m: put(m.seconds, 2**64 - 1)),
    "bad_payload": ("signals", lambda m: replace_payloads(m, b"\xff\xff")),

    "garbage_for_results": ("results", lambda m: [[b"\xff\xff"]]),
    "report_for_results": ("results", lambda m: [channel.seal(report={})]),
    "no_results": ("results", lambda m: []),
    "results_of_none": ("results", lambda m: m.ClearField("aggregates")),
    "results_of_two": ("results", lambda m: m.aggregates.append(m.aggregates[0])),
    "bad_local_time": ("results", lambda m: setattr(m.aggregates[0].local_time, "seconds", 2**64 - 1)),
    "statistic_of_no_kind": ("results", lambda m: m.aggregates[0].statistics.append(pb.Statistic(kind=9))),
    "broken_series": ("results", lambda m: m.aggregates[0].statistics.append(pb.Statistic(series=[1]))),
    "statistic_twice": ("results", lambda m: m.aggregates[0].statistics.extend([pb.Statistic(name="n")] * 2)),
    "counts_windows": ("results", lambda m: m.aggregates[0].statistics.append(
        pb.Statistic(name="busy", count=Delay.windows))),
}


class Delay(delay.Delay):
    """The faults in behaviour."""
    runs = windows = 0

    def __init__(self, setup):
        super().__init__(setup)
        Delay.runs, Delay.windows = Delay.runs + 1, 0
        if FAULT == "differs_by_process":
            self.time += os.getpid()
        if FAULT == "remembers_runs":
            self.time += Delay.runs * SECOND

    def serve(self, tag):
        self.linked = self.linked or FAULT == "ignores_connect"
        if FAULT == "refuses_inputs" and self.inputs:
            channel.send(failure={"what": "it wants gold"})
            leave(1)
        leaving = super().serve(tag)
        if FAULT == "sends_in_past":
            return [((0, 0), payload) for _, payload in leaving]
        return leaving

    def advance(self, window):
        Delay.windows += 1
        if FAULT == "serves_horizon":
            window.horizon.microstep += 1
        if FAULT == "runs_ahead":
            window.horizon.seconds += 1000
        if FAULT == "ignores_budget":
            window.budget_bytes = 2**60
        if FAULT == "slows_each_window":
            self.time += Delay.windows > 1
        report = super().advance(window)
        horizon = (delay.ns(window.horizon), window.horizon.microstep)
        if FAULT == "slows_when_cut_short" and self.next() < horizon:
            self.time += SECOND
        if FAULT == "forgets_kept_inputs" and self.inputs:
            report.ClearField("next")
        return report


delay.host(channel, Delay)
if FAULT == "stays_after_goodbye":
    time.sleep(60)
leave(4 if FAULT == "fails_on_goodbye" else 0)
