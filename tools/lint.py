"""Runs clang-format, clang-tidy, flake8 and mypy: lint.py BUILD [FILE...]. Use it through tools/dev lint."""
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Where Python source finds the modules that it imports by name.
IMPORT_ROOTS = ["aggregates/python", "tools/bench", "tools/wheel"]
# Most of clang-tidy's time goes to library headers, so it checks a unity build's sources together. These
# checks need a source to be the main file, and run on each by itself, which also finds a missing include.
MAIN_FILE_CHECKS = ["bugprone-suspicious-include", "misc-unused-using-decls", "readability-duplicate-include"]


@dataclass(frozen=True)
class TidyRun:
    """One call of clang-tidy."""
    file: Path
    compiled: Path  # The object file, which is renewed whenever the file or a header of it changes.
    checks: str = ""  # Added to those of .clang-tidy.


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


def tidy_runs(build: Path, wanted: set[Path]) -> list[TidyRun]:
    """The runs that check those of the wanted sources that the build compiles.

    Writes build/tidy/compile_commands.json, which also has a command for each source of a unity build.
    """
    whole, alone = [], []
    commands = json.loads((build / "compile_commands.json").read_text())
    for entry in list(commands):
        unit, words = Path(entry["file"]), shlex.split(entry["command"])
        compiled = Path(entry["directory"], words[words.index("-o") + 1])
        if unit.parent.name != "Unity":
            whole += [TidyRun(unit, compiled)] if unit.resolve() in wanted else []
            continue
        sources = [Path(name) for name in re.findall(r'#include "(.*)"', unit.read_text())]
        sources = [source for source in sources if source.resolve() in wanted]
        if sources:
            whole.append(TidyRun(unit, compiled, ",".join(f"-{check}" for check in MAIN_FILE_CHECKS)))
        for source in sources:
            alone.append(TidyRun(source, compiled, ",".join(["-*", *MAIN_FILE_CHECKS])))
            commands.append({"directory": entry["directory"], "file": str(source),
                             "arguments": [str(source) if word == str(unit) else word for word in words]})
    (build / "tidy").mkdir(exist_ok=True)
    (build / "tidy/compile_commands.json").write_text(json.dumps(commands))
    return whole + alone


def is_tidy(build: Path, run: TidyRun) -> bool:
    """A file that has passed is checked again only once the build has had to recompile it."""
    stamp = build / "tidy" / run.file.relative_to(run.file.anchor)
    inputs = [run.file, run.compiled, ROOT / ".clang-tidy"]
    if stamp.exists() and all(one.exists() and one.stat().st_mtime < stamp.stat().st_mtime for one in inputs):
        return True
    if not passes("clang-tidy-19", "-p", build / "tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy",
                  f"--checks={run.checks}", run.file):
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
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        checks = [pool.submit(is_tidy, build, run) for run in tidy_runs(build, set(native))]
        outcomes["clang-tidy"] = all([check.result() for check in checks])
    for tool, passed in outcomes.items():
        print(f"{tool}: {'clean' if passed else 'FAILED'}")
    return 0 if all(outcomes.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
