"""Network namespaces as machines on one bridge, for the benchmarks and the cluster tests. They need root.

Nothing joins them to this machine's own network, and they have no names that could be left behind.
"""
import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

# Whatever is started in the background ends by itself, should this process be killed.
LIFETIME = "1800"


def wait_for(what: str, test: Callable[[], object], seconds: float = 30) -> None:
    deadline = time.monotonic() + seconds
    while not test():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.02)


def namespace_of(pid: int | str) -> str | None:
    with suppress(OSError):
        return os.readlink(f"/proc/{pid}/ns/net")
    return None


class Machine:
    """It has its own network, name and mounts, and shares files and process ids with this one."""

    def __init__(self, name: str, address: str = "") -> None:
        self.name, self.address = name, address
        setup = 'hostname "$0" && ip link set lo up && echo ready && exec sleep "$1"'
        holder = subprocess.Popen(["unshare", "--net", "--mount", "--uts", "sh", "-c", setup, name, LIFETIME],
                                  stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        assert holder.stdout is not None
        with holder.stdout as output:
            if output.readline() != b"ready\n":
                raise RuntimeError("cannot make a network namespace")
        self.pid = holder.pid
        self.children = [holder]
        # While it is open, no other namespace can get this one's number.
        self.pin = os.open(f"/proc/{self.pid}/ns/net", os.O_RDONLY)
        self.namespace = namespace_of(self.pid)
        # Put before a command, this runs it there, under the same process id.
        self.prefix = ["nsenter", f"--target={self.pid}", "--net", "--mount", "--uts"]

    def run(self, *command: object, check: bool = True, **options: Any) -> str:
        done = subprocess.run([*self.prefix, *map(str, command)], capture_output=True, text=True, timeout=60,
                              **options)
        if check and done.returncode != 0:
            raise RuntimeError(f"{command} failed on {self.name}:\n{done.stderr}")
        return str(done.stdout)

    def serve(self, *command: object, log: Path, **options: Any) -> None:
        """Starts a program that runs until the machine is closed."""
        with log.open("ab") as output:
            self.children.append(subprocess.Popen(
                [*self.prefix, "timeout", LIFETIME, *map(str, command)], stdin=subprocess.DEVNULL,
                stdout=output, stderr=output, **options))

    def processes(self) -> list[int]:
        return [int(pid) for pid in os.listdir("/proc")
                if pid.isdigit() and namespace_of(pid) == self.namespace]

    def close(self) -> None:
        while self.children and (left := self.processes()):
            for pid in left:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        if self.children:
            os.close(self.pin)
        while self.children:
            self.children.pop().wait()


class Network:
    def __init__(self) -> None:
        self.hub = Machine("hub")
        self.machines: list[Machine] = []
        self.hub.run("sh", "-ec", "ip link add lan type bridge; ip link set lan up")

    def __enter__(self) -> "Network":
        return self

    def __exit__(self, *_: object) -> None:
        for machine in [*self.machines, self.hub]:
            machine.close()

    def add(self, name: str) -> Machine:
        machine = Machine(name, f"10.77.0.{len(self.machines) + 1}")
        self.machines.append(machine)
        self.hub.run("sh", "-ec", f"ip link add to-{name} type veth peer name eth0 netns {machine.pid};"
                                  f"ip link set to-{name} master lan up")
        machine.run("sh", "-ec", f"ip address add {machine.address}/24 dev eth0; ip link set eth0 up")
        return machine

    def delay(self, machine: Machine, milliseconds: float, folder: Path) -> None:
        """Delays its link each way. VDE does that between two taps, so the kernel need not have netem."""
        near, far, bridge = (f"{kind}-{machine.name}" for kind in ("near", "far", "br"))
        self.hub.run("sh", "-ec", f"""
            ip link add {bridge} type bridge; ip link set {bridge} up
            ip link set to-{machine.name} master {bridge}
            ip tuntap add {near} mode tap; ip link set {near} txqueuelen 10000 master {bridge} up
            ip tuntap add {far} mode tap; ip link set {far} txqueuelen 10000 master lan up""")
        switch, log = folder / bridge, folder / f"{bridge}.log"
        with_open_input = ["sh", "-c", 'sleep "$0" | "$@"', LIFETIME]  # Both exit when their input ends.
        self.hub.serve(*with_open_input, "vde_switch", "--hub", "--tap", near, "--sock", switch, log=log)
        wait_for("vde_switch", (switch / "ctl").exists)
        self.hub.serve(*with_open_input, "wirefilter", "-v", f"{switch}:tap://{far}", "-d", milliseconds,
                       log=log)
        wait_for("wirefilter", lambda: "LOWER_UP" in self.hub.run("ip", "link", "show", far))
