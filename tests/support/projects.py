"""Builds and runs projects of users', as they would in a shell."""
import os
import shutil
import subprocess
from pathlib import Path

from harness import ROOT

# Nothing of the tests' own surroundings may help a project to find aggsim.
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "HOME": os.environ.get("HOME", "/"), "LANG": "C.UTF-8"}


def call(*words, cwd=None):
    """Runs a command that must succeed, and gives its standard output."""
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                          capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, f"{words} gave {done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def follow_new(aggsim, folder, *words):
    """Runs `aggsim new` in that folder, types the commands that it prints, and gives their output."""
    advice = call(aggsim, "new", *words, cwd=folder)
    return call("sh", "-ec", advice.partition("Next:")[2], cwd=folder)


def commit_source(origin):
    """Makes a git repository of the source as it now is, and gives its path."""
    shutil.copytree(ROOT, origin, ignore=lambda folder, names: [
        name for name in names if Path(folder) == ROOT and name.startswith((".", "build", "dist"))])
    call("git", "init", "--quiet", "--initial-branch=main", cwd=origin)
    call("git", "add", ".", cwd=origin)
    call("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "All", cwd=origin)
    return origin
