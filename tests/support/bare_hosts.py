"""The protocol's example host and its faulty variants, set up as docs/protocol.md says."""
import shutil
import subprocess

from harness import ROOT, write


def prepare(folder):
    """Puts delay.py, its variants and the modules of messages in that folder, and gives it."""
    subprocess.run(["protoc", "-I", ROOT / "proto", "--python_out=.", "aggsim/v1/types.proto",
                    "aggsim/v1/protocol.proto"], cwd=folder, check=True)
    (folder / "aggsim/__init__.py").touch()
    shutil.copy(ROOT / "aggregates/examples/protocol/delay.py", folder)
    for name in "faulty.py", "capable.py", "sharing.py":
        shutil.copy(ROOT / "tests/e2e/hosts" / name, folder)
    return folder


def line_through(folder, belt, target="{type: sink}", time=3):
    """A model in which a source feeds `target` through the aggregate "belt", which has those keys."""
    return write(folder, "line.yaml", f"""
        clock: {{until: 100}}
        aggregates:
          door: {{type: source, params: {{interval: 2}}}}
          belt: {{{belt}, params: {{time: {time}}}}}
          exit: {target}
        links:
          - door.out -> belt.in
          - belt.out -> exit.in
        """)
