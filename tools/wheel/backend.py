"""The build backend of pyproject.toml, and of `tools/dev wheel`: backend.py BUILD_FOLDER WHEEL_FOLDER

The wheel holds what `cmake --install` gives, as aggsim/_installed, with the libraries that it needs. The
Python package is moved out of that tree to where Python seeks it.
"""
from __future__ import annotations

import base64
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from bundle import bundle

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
VERSION, SUMMARY = re.findall(r'project\(aggsim VERSION (\S+) DESCRIPTION "(.*?)"',
                              (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))[0]
NAME = f"aggsim-{VERSION}"
TREE = "_installed"


def metadata() -> str:
    return f"""\
Metadata-Version: 2.1
Name: aggsim
Version: {VERSION}
Summary: {SUMMARY}
Requires-Python: >=3.9
Provides-Extra: frames
Requires-Dist: pandas; extra == "frames"
Provides-Extra: messages
Requires-Dist: protobuf>=3.20; extra == "messages"
Description-Content-Type: text/markdown

{(ROOT / "README.md").read_text(encoding="utf-8")}"""


def tag() -> str:
    """For the stable ABI of Python 3.9, and any Linux whose glibc is at least as new as this machine's."""
    major, minor = platform.libc_ver()[1].split(".")[:2]
    return f"cp39-abi3-manylinux_{major}_{minor}_{platform.machine()}"


def cmake(*words: object) -> None:
    subprocess.run(["cmake", *map(str, words)], stdout=sys.stderr, check=True)


def compile_in(build: Path) -> None:
    absent = [program for program in ("cmake", "ninja", "patchelf") if shutil.which(program) is None]
    if absent:
        sys.exit(f"Building aggsim needs {', '.join(absent)}. On Debian 12, install the packages listed in "
                 "tools/packages/build.txt and wheel.txt, or run `tools/dev wheel` in a checkout.")
    if not (build / "CMakeCache.txt").exists():
        cmake("-S", ROOT, "-B", build, "-G", "Ninja", "--log-level=WARNING", "-DAGGSIM_TESTS=OFF")
    cmake("--build", build, "--parallel", len(os.sched_getaffinity(0)), "--target", "programs")


def lay_out(build: Path, site: Path) -> None:
    """Fills `site` as site-packages is to be."""
    installed, package = site / TREE, site / "aggsim"
    subprocess.run(["cmake", "--install", build, "--prefix", installed, "--strip"], stdout=subprocess.DEVNULL,
                   check=True)
    former = installed / "lib/aggsim/python/aggsim"
    former.rename(package)
    former.mkdir()
    shutil.copyfile(HERE / "redirect.py", former / "__init__.py")
    tree = installed.rename(package / TREE)
    where = package / "_tree.py"
    before, after = where.read_text().split('"../../../.."')
    where.write_text(f'{before}"{TREE}"{after}')
    shutil.copyfile(HERE / "command.py", site / "_aggsim_command.py")
    bundle(package, tree / "lib/aggsim/bundled")


def describe(site: Path) -> None:
    info = site / f"{NAME}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(metadata(), encoding="utf-8")
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: aggsim\nRoot-Is-Purelib: false\nTag: {tag()}\n")
    (info / "entry_points.txt").write_text("[console_scripts]\naggsim = _aggsim_command:main\n")


def pack(site: Path, wheel: Path) -> None:
    record = f"{NAME}.dist-info/RECORD"
    lines = []
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(path for path in site.rglob("*") if path.is_file()):
            name, data = path.relative_to(site).as_posix(), path.read_bytes()
            archive.write(path, name)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            lines.append(f"{name},sha256={digest},{len(data)}\n")
        archive.writestr(record, "".join(lines) + f"{record},,\n")


def build_wheel(wheel_directory: str, config_settings: dict[str, str] | None = None,
                metadata_directory: str | None = None) -> str:
    """The setting `build-dir` names a build folder to make or use again. Else all is compiled anew."""
    wheel = Path(wheel_directory, f"{NAME}-{tag()}.whl")
    with tempfile.TemporaryDirectory() as scratch:
        build = Path((config_settings or {}).get("build-dir", Path(scratch, "build"))).resolve()
        site = Path(scratch, "site")
        compile_in(build)
        lay_out(build, site)
        describe(site)
        wheel.parent.mkdir(parents=True, exist_ok=True)
        pack(site, wheel)
    return wheel.name


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    """Lets pip resolve dependencies without compiling."""
    describe(Path(metadata_directory))
    return f"{NAME}.dist-info"


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The files that git tracks."""
    names = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, stdout=subprocess.PIPE, text=True,
                           check=True).stdout
    sdist = Path(sdist_directory, f"{NAME}.tar.gz")
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(sdist, "w:gz") as archive:
        describe(Path(scratch))
        archive.add(Path(scratch, f"{NAME}.dist-info/METADATA"), f"{NAME}/PKG-INFO")
        for name in names.split("\0")[:-1]:
            archive.add(ROOT / name, f"{NAME}/{name}")
    return sdist.name


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    made = Path(sys.argv[2], build_wheel(sys.argv[2], {"build-dir": sys.argv[1]}))
    for older in set(made.parent.glob("aggsim-*.whl")) - {made}:
        older.unlink()
    print(made)
