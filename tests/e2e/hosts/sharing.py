#!/usr/bin/python3
"""The example host over shared memory, as docs/protocol.md lays it out. It polls, and never sleeps there."""
import ctypes
import mmap
import os
import struct
import sys

import delay
from delay import pb

ADVANCE, SENT, NOTIFY, REPORT = 0, 16 // 4, 20 // 4, 64 // 4
DATA = 192


def checksum(data):
    data += bytes(-len(data) % 8)
    return (1 + sum(struct.unpack(f"<{len(data) // 8}Q", data))) % 2**64


class Channel(delay.Channel):
    def __init__(self):
        super().__init__()
        self.memory = mmap.mmap(os.open(os.environ["AGGSIM_SEGMENT"], os.O_RDWR), 512 << 10)
        self.words = (ctypes.c_uint32 * 32).from_buffer(self.memory)
        self.pipe = os.open(os.environ["AGGSIM_NOTIFY"], os.O_RDWR)
        assert self.memory[128:160] == os.environ["AGGSIM_TOKEN"].encode()

    def send(self, **body):
        if "hello" in body:
            body["hello"].capabilities.append(pb.SHARED_MEMORY)
            body["hello"].has_segment = True
        # Some answers go by the socket, as any may.
        if "report" not in body or self.words[ADVANCE] != self.received or self.sent % 3 == 0:
            return super().send(**body)
        self.sent += 1
        data = pb.Envelope(number=self.sent, **body).SerializeToString()
        self.memory[DATA:DATA + len(data)] = data
        self.memory[68:80] = struct.pack("<IQ", len(data), checksum(data))
        self.words[REPORT] = self.received
        os.sched_yield()
        if notify := self.words[NOTIFY]:
            os.write(self.pipe, struct.pack("<I", notify))

    def receive(self):
        while self.words[SENT] == self.received:
            if self.monitor.poll(1) and self.words[SENT] == self.received:
                sys.exit("the coordinator is gone")
        if self.words[ADVANCE] != self.received + 1:
            return super().receive()
        self.received += 1
        size, expected = struct.unpack("<IQ", self.memory[4:16])
        data = self.memory[DATA:DATA + size]
        assert checksum(data) == expected
        return pb.Envelope.FromString(data)


delay.host(Channel(), delay.Delay)
