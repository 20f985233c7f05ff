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
# Most of clang-tidy's time goes to library headers, so it checks a unity build's sources together. Each is
# also compiled by itself, which finds a missing include. These checks need a source to be the main file, and
# run on one that has anything for them to judge.
MAIN_FILE_CHECKS = ["bugprone-suspicious-include", "misc-unused-using-decls", "readability-duplicate-include"]
STANDARD_HEADERS = """algorithm array charconv chrono cmath condition_variable deque filesystem fstream
    functional map memory mutex optional ranges set span stop_token string thread unordered_map vector"""


@dataclass(frozen=True)
class Check:
    """One call of clang-tidy or of the compiler."""
    file: Path
    compiled: Path  # The object file, which is renewed whenever the file or a header of it changes.
    command: list[str | Path]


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


def needs_main_file_checks(source: Path) -> bool:
    text = source.read_text()
    included = re.findall(r"^\s*#\s*include\s*(\S+)", text, re.MULTILINE)
    return (len(set(included)) < len(included)
            or any(re.search(r"\.c(c|pp|xx)?.$", name) for name in included)
            or re.search(r"\busing\s+(?!namespace\b)[\w:\s]+::[^=;\n]*;", text) is not None)


def syntax_command(folder: Path) -> list[str | Path]:
    """Precompiles the most used standard headers, which halves the time to compile a source by itself."""
    header = folder / "standard.hpp"
    header.write_text("".join(f"#include <{name}>\n" for name in STANDARD_HEADERS.split()))
    compiler = ["clang++-19", "-std=c++20", "-DNDEBUG"]
    subprocess.run([*compiler, "-fpch-instantiate-templates", header, "-o", f"{header}.pch"], check=True)
    return [*compiler, "-fsyntax-only", "-include-pch", f"{header}.pch"]


def native_checks(build: Path, wanted: set[Path]) -> list[Check]:
    """Those for the wanted sources that the build compiles.

    Writes build/tidy/compile_commands.json, which also has a command for each source of a unity build.
    """
    def tidy(file: Path, checks: list[str]) -> list[str | Path]:
        return ["clang-tidy-19", "-p", build / "tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy",
                f"--checks={','.join(checks)}", file]

    (build / "tidy").mkdir(exist_ok=True)
    compiler = syntax_command(build / "tidy") if wanted else []
    whole, alone = [], []
    commands = json.loads((build / "compile_commands.json").read_text())
    for entry in list(commands):
        unit, words = Path(entry["file"]), shlex.split(entry["command"])
        compiled = Path(entry["directory"], words[words.index("-o") + 1])
        if unit.parent.name != "Unity":
            whole += [Check(unit, compiled, tidy(unit, []))] if unit.resolve() in wanted else []
            continue
        sources = [Path(name) for name in re.findall(r'#include "(.*)"', unit.read_text())]
        sources = [source for source in sources if source.resolve() in wanted]
        if sources:
            whole.append(Check(unit, compiled, tidy(unit, [f"-{check}" for check in MAIN_FILE_CHECKS])))
        flags = [word for word in words[1:words.index("-o")] if not word.startswith(("-f", "-O"))]
        for source in sources:
            command = (tidy(source, ["-*", *MAIN_FILE_CHECKS]) if needs_main_file_checks(source)
                       else [*compiler, *flags, "-Wno-deprecated-declarations", source])
            alone.append(Check(source, compiled, command))
            commands.append({"directory": entry["directory"], "file": str(source),
                             "arguments": [str(source) if word == str(unit) else word for word in words]})
    (build / "tidy/compile_commands.json").write_text(json.dumps(commands))
    return whole + alone


def is_tidy(build: Path, check: Check) -> bool:
    """A file that has passed is checked again only once the build has had to recompile it."""
    stamp = build / "tidy" / check.file.relative_to(check.file.anchor)
    inputs = [check.file, check.compiled, ROOT / ".clang-tidy"]
    if stamp.exists() and all(one.exists() and one.stat().st_mtime < stamp.stat().st_mtime for one in inputs):
        return True
    if not passes(*check.command):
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
        checks = [pool.submit(is_tidy, build, check) for check in native_checks(build, set(native))]
        outcomes["clang-tidy"] = all([check.result() for check in checks])
    for tool, passed in outcomes.items():
        print(f"{tool}: {'clean' if passed else 'FAILED'}")
    return 0 if all(outcomes.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
