"""Builds and runs projects of users', as they would in a shell."""
import os
import subprocess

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
