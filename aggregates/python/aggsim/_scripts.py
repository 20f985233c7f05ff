"""Serves the types of several scripts from one process.

Each script runs as __main__ up to its call of serve. That call runs the next script, and the last one serves
them all, so a `with` or `finally` around serve still ends after the run. Each script keeps its own sys.argv,
sys.path, modules from its own folders, and generator in `random`.

A script that fails to load, or that changes what all must share, is left out of Hello. The coordinator then
gives it a process of its own, where any error shows as usual.
"""
from __future__ import annotations

import builtins
import importlib
import os
import random
import runpy
import sys
from types import FrameType, ModuleType
from typing import Any, Callable, NoReturn

from . import _kernel, host

# Each one waits on the stack, in fewer frames than the second number.
MOST_SCRIPTS = 200
FRAMES_EACH = 10


def _own_random() -> ModuleType:
    """The module `random`, with a generator of its own behind its functions."""
    module, generator = ModuleType("random"), random.Random()
    for name, value in vars(random).items():
        is_method = isinstance(getattr(value, "__self__", None), random.Random)
        setattr(module, name, getattr(generator, name) if is_method else value)
    return module


def _folders_of(name: str) -> set[str]:
    """The entries of sys.path from which that module's top package was imported."""
    top = getattr(sys.modules.get(name.partition(".")[0]), "__dict__", {})
    return {os.path.dirname(os.path.abspath(place)) for place in top.get("__path__") or [top.get("__file__")]
            if isinstance(place, str)}


class Script:
    def __init__(self, words: list[str], common_path: list[str]) -> None:
        self.argv = words
        self.path = [os.path.dirname(os.path.realpath(words[0])), *common_path]
        self.modules = {"random": _own_random()}  # Those that no other script sees.
        self.has_called_serve = False
        self.types: list[_kernel._Type] = []  # Empty if it is left out.


class Scripts:
    def __init__(self, commands: list[list[str]]) -> None:
        self.common_path = list(sys.path)
        self.scripts = [Script(words, self.common_path) for words in commands[:MOST_SCRIPTS]]
        self.unloaded = iter(self.scripts)
        self.preloaded = set(sys.modules)
        self.sorted = set(sys.modules)  # The names in sys.modules that are known to be private, or not to be.
        self.owners: dict[int, Script] = {}  # By the id of a private module's globals.
        self.active: Script | None = None
        self.folder = os.getcwd()
        self.environment = dict(os.environ)

    def sort_new_modules(self) -> None:
        """Notes which of the modules that the active script has imported are its own."""
        if self.active is None or len(sys.modules) == len(self.sorted):
            return
        own_folders = {os.path.abspath(folder) for folder in sys.path if folder not in self.common_path}
        own_folders.add(self.active.path[0])
        for name in sys.modules.keys() - self.sorted:
            if _folders_of(name) & own_folders:
                self.adopt(self.active, name)
        self.sorted = set(sys.modules)

    def adopt(self, script: Script, name: str) -> None:
        script.modules[name] = sys.modules[name]
        self.owners[id(getattr(sys.modules[name], "__dict__", script))] = script

    def activate(self, script: Script) -> None:
        if script is self.active:
            return
        self.sort_new_modules()
        if self.active is not None:
            self.active.argv, self.active.path = vars(sys)["argv"], sys.path
            for name in self.active.modules.keys() - self.preloaded:
                sys.modules.pop(name, None)
                self.sorted.discard(name)
        sys.modules.update(script.modules)
        self.sorted.update(script.modules)
        vars(sys).update(argv=script.argv, path=script.path)
        self.active = script

    def activate_caller(self) -> None:
        self.sort_new_modules()
        frame: FrameType | None = sys._getframe(1)
        while frame is not None and id(frame.f_globals) not in self.owners:
            frame = frame.f_back
        if frame is not None:
            self.activate(self.owners[id(frame.f_globals)])

    def follow_callers(self) -> None:
        """From now on an import, or a use of sys.argv, is that of the script whose code makes it."""
        def in_turn(function: Callable[..., Any]) -> Callable[..., Any]:
            def call(*words: Any, **options: Any) -> Any:
                self.activate_caller()
                return function(*words, **options)
            return call

        builtins.__import__ = in_turn(builtins.__import__)
        importlib.import_module = in_turn(importlib.import_module)
        argv = property(in_turn(lambda _: vars(sys)["argv"]),
                        in_turn(lambda _, to: vars(sys).update(argv=to)))
        sys.__class__ = type("module", (ModuleType,), {"argv": argv})

    def hides_a_module(self, script: Script) -> bool:
        """Whether its folder has a module by a name under which an earlier script imported another."""
        folder, name = os.path.split(os.path.realpath(script.argv[0]))
        others = {entry.removesuffix(".py") for entry in os.listdir(folder) if entry != name
                  and (entry.endswith(".py") or os.path.isfile(f"{folder}/{entry}/__init__.py"))}
        return bool(others & sys.modules.keys() - self.preloaded)

    def load_the_rest(self) -> NoReturn:
        for script in self.unloaded:
            self.activate(script)
            os.chdir(self.folder)
            self.environment = dict(os.environ)
            try:
                if not self.hides_a_module(script):
                    runpy.run_path(script.argv[0], run_name="__main__")
            except BaseException:
                if script.has_called_serve:
                    raise
            if script.has_called_serve:
                sys.exit(0)
        self.follow_callers()
        host.run_host(_kernel.serve_scripts, [script.types for script in self.scripts])

    def take(self, types: list[_kernel._Type]) -> NoReturn:
        """What serve does in this process."""
        script = self.active
        assert script is not None
        script.has_called_serve = True
        self.adopt(script, "__main__")
        if os.getcwd() == self.folder and self.environment.items() <= os.environ.items():
            script.types = types
        self.load_the_rest()


def serve_scripts(words: list[str]) -> NoReturn:
    """Each script's words follow their count."""
    commands = []
    rest = iter(words)
    for count in rest:
        commands.append([next(rest) for _ in range(int(count))])
    scripts = Scripts(commands)
    sys.setrecursionlimit(sys.getrecursionlimit() + FRAMES_EACH * len(scripts.scripts))
    host.on_serve = scripts.take
    scripts.load_the_rest()
