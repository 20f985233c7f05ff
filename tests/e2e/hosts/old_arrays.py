#!/usr/bin/python3
"""The protocol's example host, carrying arrays of metres in and of kilometres out.

It offers GROUPS and not ARRAY_UNITS, as older releases do. Its first argument says how it writes an array.
"""
import struct
import sys

import delay
from aggsim.v1 import protocol_pb2 as pb
from aggsim.v1 import types_pb2

FORMS = {
    "unpacked": lambda payload: b"".join(b"\x09" + struct.pack("<d", value)
                                         for value in types_pb2.Reals.FromString(payload).values),
    "empty": lambda payload: b"",
    "cut_short": lambda payload: b"\x0a\x04" + payload[2:6],
}


class Channel(delay.Channel):
    def send(self, **body):
        if "hello" in body:
            body["hello"].capabilities.append(pb.GROUPS)
        super().send(**body)


class Delay(delay.Delay):
    def serve(self, tag):
        return [(when, FORMS[sys.argv[1]](payload)) for when, payload in super().serve(tag)]


delay.PORTS.inputs[0].MergeFrom(pb.Port(type="aggsim.v1.Reals", unit="m"))
delay.PORTS.outputs[0].MergeFrom(pb.Port(type="aggsim.v1.Reals", unit="km"))
delay.host(Channel(), Delay)
