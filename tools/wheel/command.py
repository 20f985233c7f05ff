"""The command `aggsim` of an environment: runs the real one, with this interpreter for its Python hosts."""
import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(os.path.abspath(__file__)), "aggsim/_installed/bin/aggsim")
    os.environ["AGGSIM_PYTHON"] = os.environ.get("AGGSIM_PYTHON") or sys.executable
    # In an environment that has not been activated, `#!/usr/bin/env python3` is to mean this interpreter too.
    programs, path = os.path.dirname(sys.executable), os.get_exec_path()
    if programs not in path:
        os.environ["PATH"] = os.pathsep.join([programs, *path])
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])
