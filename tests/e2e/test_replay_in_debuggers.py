"""`aggsim replay FILE -- DEBUGGER`, on a terminal, as a person would use it."""
import fcntl
import os
import select
import subprocess
import sys
import termios
import time
from contextlib import contextmanager

from harness import AGGSIM, BIN, eventually, write
from replays import CRASH, HANG, RAISE, capture, office, write_desk

CTRL_C = "\x03"
GDB = ["gdb", "-q", "-nx", "-iex", "set debuginfod enabled off", "-ex", "set confirm off",
       "-ex", "set pagination off", "-ex", "set style enabled off"]


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process, self.unread = descriptor, process, ""

    def type(self, text):
        os.write(self.descriptor, text.encode())

    def expect(self, text):
        """Reads up to that text, and gives what came before it."""
        deadline = time.monotonic() + 60
        while text not in self.unread:
            readable, _, _ = select.select([self.descriptor], [], [], max(0, deadline - time.monotonic()))
            assert readable, self.unread
            self.unread += os.read(self.descriptor, 1 << 16).decode(errors="replace")
        before, _, self.unread = self.unread.partition(text)
        return before

    def status(self):
        return self.process.wait(timeout=30)


@contextmanager
def replay_on_terminal(path, *command, cwd=None):
    ours, theirs = os.openpty()
    process = subprocess.Popen([AGGSIM, "replay", path, "--", *command], cwd=cwd, stdin=theirs, stdout=theirs,
                               stderr=theirs, env=os.environ | {"TERM": "dumb"}, start_new_session=True,
                               preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
    try:
        yield Terminal(ours, process)
    finally:
        process.terminate()
        process.wait(timeout=30)
        os.close(ours)
        os.close(theirs)


def test_gdb_stops_at_a_breakpoint_keeps_ctrl_c_and_runs_twice(tmp_path):
    model = write(tmp_path, "queue.yaml", """
        clock: {until: 20}
        aggregates:
          door: {type: source, params: {interval: 2}}
          desk: {command: aggsim-example-c-queue, params: {service: 1}}
        links: [door.out -> desk.in]
        """)
    path = capture(model, "desk", tmp_path)
    with replay_on_terminal(path, *GDB, BIN / "aggsim-example-c-queue") as terminal:
        terminal.expect("(gdb)")
        terminal.type(CTRL_C)
        terminal.expect("Quit")
        terminal.type("set breakpoint pending on\nbreak aggsim_send_entity\nrun\n")
        terminal.expect("hit Breakpoint 1")
        terminal.type("delete\nrun\n")
        terminal.expect('"desk" agrees with the capture up to 20 s: 9 signals')
        terminal.expect("exited normally")
        terminal.type("quit\n")
        assert terminal.status() == 0


def test_gdb_stops_at_the_captured_crash(tmp_path):
    path = capture(office(tmp_path, at_fifth=CRASH), "desk", tmp_path, status=1)
    with replay_on_terminal(path, *GDB, "--args", sys.executable, "desk.py", cwd=tmp_path) as terminal:
        terminal.type("run\n")
        terminal.expect("received signal SIGSEGV")
        terminal.type("quit\n")
        terminal.expect('"desk" ended at 10 s (microstep 1). Its last input was:')
        assert terminal.status() == 1


def test_pdb_stops_at_a_breakpoint_before_the_captured_failure(tmp_path):
    path = capture(office(tmp_path, at_fifth=RAISE), "desk", tmp_path, status=1)
    line = next(number for number, text in enumerate((tmp_path / "desk.py").open(), 1) if RAISE in text)
    with replay_on_terminal(path, sys.executable, "-m", "pdb", "desk.py", cwd=tmp_path) as terminal:
        terminal.type(f"break {line}\n")
        for _ in range(2):
            terminal.type("continue\n")
            terminal.expect(f"-> {RAISE}")
            terminal.type("p 100 + self.seen\ncontinue\n")
            terminal.expect("105")
            terminal.expect("The captured run failed here too.")
        terminal.type("quit\n")
        assert terminal.status() == 1


def test_ctrl_c_ends_a_replay_whose_command_is_no_debugger(tmp_path):
    path = capture(office(tmp_path), "desk", tmp_path)
    write_desk(tmp_path, at_fifth=HANG)
    with replay_on_terminal(path, "./desk.py", cwd=tmp_path) as terminal:
        eventually((tmp_path / "hangs").exists)
        terminal.type(CTRL_C)
        assert terminal.status() == 130
