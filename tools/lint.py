"""Runs clang-format, clang-tidy, flake8 and mypy: lint.py BUILD [FILE...]. Use it through tools/dev lint."""
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Where Python source finds the modules that it imports by name.
IMPORT_ROOTS = ["aggregates/python", "tools/bench"]


def passes(*command: str | Path, **environment: str) -> bool:
    done = subprocess.run(command, cwd=ROOT, env=os.environ | environment, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        print(done.stdout, flush=True)
    return done.returncode == 0


def project_files() -> list[Path]:
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"],
                                     cwd=ROOT, text=True)
    return [ROOT / name for name in listed.split("\0") if (ROOT / name).is_file()]


def objects_of(build: Path) -> dict[Path, Path]:
    """The object file of each source that the build compiles.

    Writes build/tidy/compile_commands.json, where each source of a unity build is compiled by itself.
    """
    objects = {}
    separate = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit, output = entry["file"], re.search(r" -o (\S+)", entry["command"])
        is_unity = Path(unit).parent.name == "Unity"
        for source in re.findall(r'#include "(.*)"', Path(unit).read_text()) if is_unity else [unit]:
            words = [source if word == unit else word for word in shlex.split(entry["command"])]
            separate.append({"directory": entry["directory"], "file": source, "arguments": words})
            if output:
                objects[Path(source).resolve()] = Path(entry["directory"], output[1])
    (build / "tidy").mkdir(exist_ok=True)
    (build / "tidy/compile_commands.json").write_text(json.dumps(separate))
    return objects


def is_tidy(build: Path, source: Path, compiled: Path) -> bool:
    """A source that has passed is checked again only once the build has had to recompile it."""
    stamp = build / "tidy" / source.relative_to(ROOT)
    inputs = [source, compiled, ROOT / ".clang-tidy"]
    if stamp.exists() and all(one.exists() and one.stat().st_mtime < stamp.stat().st_mtime for one in inputs):
        return True
    if not passes("clang-tidy-19", "-p", build / "tidy", "--quiet", source):
        return False
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp.touch()
    return True


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    files = [Path(name).resolve() for name in sys.argv[2:]] or project_files()
    native = [file for file in files if file.suffix in {".c", ".h", ".cpp", ".hpp"}]
    python = [file for file in files if file.suffix in {".py", ".pyi"}]
    typed = [file for file in python if not file.is_relative_to(ROOT / "tests")]
    outcomes = {
        "clang-format": not native or passes("clang-format-19", "--dry-run", "-Werror", *native),
        "flake8": not python or passes(sys.executable, "-m", "flake8", *python),
        "mypy": not typed or passes(sys.executable, "-m", "mypy", "--cache-dir", build / "mypy", *typed,
                                    MYPYPATH=":".join(IMPORT_ROOTS)),
    }
    objects = objects_of(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        checks = [pool.submit(is_tidy, build, file, objects[file]) for file in native if file in objects]
        outcomes["clang-tidy"] = all([check.result() for check in checks])
    for tool, passed in outcomes.items():
        print(f"{tool}: {'clean' if passed else 'FAILED'}")
    return 0 if all(outcomes.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
