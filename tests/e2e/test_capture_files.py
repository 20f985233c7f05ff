"""A capture of today's format stays readable, and any other file is refused before anything runs."""
import os
import struct
import zlib

import pytest

from harness import ROOT, aggsim, write
from replays import capture, replay

# `aggsim run shop.yaml --capture door --capture desk --out out` made them. Never make them again.
STORED = ROOT / "tests/e2e/captures/format-1"
GOOD = (STORED / "desk.capture").read_bytes()
FIRST_LINE = b"aggsim capture, format 1\n"


@pytest.mark.parametrize("name", ["door", "desk"])
def test_a_stored_capture_of_format_1_is_replayed(name):
    assert "agrees with the capture up to 60 min" in replay(STORED / f"{name}.capture")


def block(frame):
    head = struct.pack("<III", len(frame), 0, zlib.crc32(frame))
    return head + struct.pack("<I", zlib.crc32(head)) + frame


def frame_of_zeros(blocks):
    """A zstd frame in which every four bytes stand for 128 KiB."""
    run = [((128 << 10) << 3 | 2 | (index == blocks - 1)).to_bytes(3, "little") + b"\0"
           for index in range(blocks)]
    return b"\x28\xb5\x2f\xfd\xe0" + struct.pack("<Q", blocks << 17) + b"".join(run)


def refusal(folder, content):
    path = folder / "bad.capture"
    path.write_bytes(content)
    done = aggsim("replay", path, status=2)
    assert "Replaying" not in done.stderr and done.stdout == ""
    return done.stderr


REFUSED = {
    "empty": (b"", "is empty"),
    "foreign": (b"aggsim saved runs, format 1\n", "is not a capture"),
    "newer": (GOOD.replace(b"format 1", b"format 2", 1), "of format 2, and this aggsim reads format 1"),
    "converted": (GOOD.replace(b"\n", b"\r\n"), "line endings were converted"),
    "no entries": (FIRST_LINE, "is cut short"),
    "one byte less": (GOOD[:-1], "is cut short"),
    "one byte more": (GOOD + b"\n", "something follows its end"),
    "twice": (GOOD + GOOD[len(FIRST_LINE):], "is damaged"),
    "bomb": (FIRST_LINE + block(frame_of_zeros(4000)), "would unpack 16013 bytes to 524288000"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_that_is_no_whole_capture_is_refused(tmp_path, case):
    content, message = REFUSED[case]
    assert message in refusal(tmp_path, content)


def test_a_changed_byte_anywhere_is_noticed(tmp_path):
    start = len(FIRST_LINE)
    for at in [*range(start - 2, start + 24), *range(start + 24, len(GOOD), len(GOOD) // 20), len(GOOD) - 1]:
        assert "is damaged" in refusal(tmp_path, GOOD[:at] + bytes([GOOD[at] ^ 0xFF]) + GOOD[at + 1:]), at


def test_damage_among_the_windows_of_a_long_capture_is_found_before_it_runs(tmp_path):
    path = capture(ROOT / "tools/bench/models/line.yaml", "exit", tmp_path, "--set", "customers=60000")
    assert "agrees" in replay(path)
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    assert "is damaged" in refusal(tmp_path, content)


def test_what_is_no_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, message in ("missing", "No such file"), (".", "is a folder"), ("pipe", "is no regular file"):
        assert message in aggsim("replay", name, cwd=tmp_path, status=2).stderr


def test_signals_that_compress_as_well_as_a_bomb_are_still_replayed(tmp_path):
    model = write(tmp_path, "padded.yaml", f"""
        aggregates:
          door: {{type: source, params: {{interval: 1, limit: 300, attributes: {{note: "'{'x' * 9000}'"}}}}}}
        """)
    assert "300 signals" in replay(capture(model, "door", tmp_path))
