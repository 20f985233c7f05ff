"""A small project whose one Python aggregate can be made to misbehave, and what tests of replay share."""
import os
import shlex
import subprocess

from harness import BIN, aggsim, write

DESK = """
    #!/usr/bin/python3
    import os, signal, time
    from aggsim import Aggregate, Count, Entity, Input, Output, serve


    class Desk(Aggregate):
        {ports}
        out = Output(Entity)
        spare = Output(Entity)
        served = Count()

        def on_setup(self):
            self.seen = 0
            {at_setup}

        @Input(Entity, name="in")
        async def visit(self, entity):
            self.seen += 1
            if self.seen == 5:
                {at_fifth}
            await self.hold(1)
            self.out.send(entity)
            self.served.add()

        def on_end(self):
            {at_end}


    serve(Desk)
    """
CRASH = "os.kill(os.getpid(), signal.SIGSEGV)"
RAISE = "raise ValueError('no fifth')"
HANG = "open('hangs', 'w').close(); time.sleep(60)"


def write_desk(folder, ports="", at_setup="pass", at_fifth="pass", at_end="pass"):
    write(folder, "desk.py", DESK.format(ports=ports, at_setup=at_setup, at_fifth=at_fifth, at_end=at_end))


def office(folder, **desk):
    """Writes office.yaml, in which an entity comes to the desk every 2 s, from 2 s on."""
    write_desk(folder, **desk)
    return write(folder, "office.yaml", """
        clock: {until: 20}
        parameters: {gap: 2, label: none}
        aggregates:
          door: {type: source, params: {interval: $gap}}
          desk: {command: ./desk.py}
          exit: {type: sink}
        links: [door.out -> desk.in, desk.out -> exit.in]
        """)


def capture(model, name, folder, *words, status=0):
    """Runs the model with the folder `out` in `folder`, and gives the path of the capture."""
    aggsim("run", model, "--capture", name, "--out", folder / "out", *words, status=status)
    return folder / "out" / f"{name}.capture"


def replay(*words, **options):
    return aggsim("replay", *words, **options).stdout


def paste(errors, lead, folder, status):
    """Runs in a shell the command that follows `lead` in a message."""
    command = next(line.partition(": ")[2] for line in errors.splitlines() if line.startswith("  " + lead))
    done = subprocess.run(["sh", "-c", command], cwd=folder, capture_output=True, text=True, timeout=60,
                          env=os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}, stdin=subprocess.DEVNULL)
    assert done.returncode == status, f"{shlex.quote(command)}\n{done.stderr}"
    return done
