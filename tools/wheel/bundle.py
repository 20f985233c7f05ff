"""Makes a folder of programs work on a machine that lacks their libraries: bundle.py FOLDER LIBRARIES

The libraries are copied into LIBRARIES, a folder inside FOLDER, and each program and library is told to seek
them there, by a relative path. FOLDER can then be moved.
"""
from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

# glibc and the C++ runtime stay the machine's own, as the manylinux tags promise. A process can have only one
# of each, and ours may be loaded into a process that has other C++ code, such as Python with pandas.
SYSTEM = re.compile(r"(libc|libm|libdl|librt|libpthread|libresolv|libgcc_s|libstdc\+\+)\.so|ld-linux")
# What a library reads as it runs. aggsim seeks such files beside the library.
DATA = {"libudunits2": Path("/usr/share/xml/udunits")}


def output_of(*words: object, **variables: str) -> str:
    return subprocess.run([str(word) for word in words], env={**os.environ, "LC_ALL": "C", **variables},
                          stdout=subprocess.PIPE, text=True, check=True).stdout


def binaries_in(folder: Path) -> list[Path]:
    def is_binary(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink()
            and is_binary(path)]


def libraries_of(binary: Path, own_folders: set[Path]) -> dict[str, Path]:
    """All that it loads, directly or not, apart from the system's."""
    listing = output_of("ldd", binary, LD_LIBRARY_PATH=":".join(map(str, sorted(own_folders))))
    missing = re.findall(r"^\s*(\S+) => not found", listing, re.M)
    if missing:
        raise RuntimeError(f"{binary} needs {', '.join(missing)}, which this machine lacks")
    return {name: Path(path) for name, path in re.findall(r"^\s*(\S+) => (.+) \(0x", listing, re.M)
            if not SYSTEM.match(name)}


def copy_library(name: str, original: Path, libraries: Path) -> Path:
    """Under a name of its own, since the loader takes any library of the same name that is already loaded."""
    stem, _, version = name.partition(".so")
    copy = libraries / f"{stem}-{hashlib.sha256(original.read_bytes()).hexdigest()[:8]}.so{version}"
    shutil.copyfile(original, copy)
    output_of("patchelf", "--set-soname", copy.name, copy)
    if stem in DATA:
        shutil.copytree(DATA[stem], libraries, dirs_exist_ok=True)
    return copy


def copy_licences(names: list[str], libraries: Path) -> None:
    owners = output_of("dpkg-query", "--search", *(f"*-linux-gnu/{name}" for name in names))
    for package in {line.partition(":")[0] for line in owners.splitlines()}:
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", libraries / f"{package}.copyright")


def bundle(folder: Path, libraries: Path) -> None:
    folder, libraries = folder.resolve(), libraries.resolve()
    own = binaries_in(folder)
    own_folders = {path.parent for path in own}
    places: dict[str, Path] = {}
    for binary in own:
        places.update(libraries_of(binary, own_folders))
    libraries.mkdir(parents=True, exist_ok=True)
    copies = {name: copy_library(name, path, libraries) for name, path in places.items()
              if folder not in path.resolve().parents}
    copy_licences(list(copies), libraries)
    places.update(copies)
    for binary in [*own, *copies.values()]:
        needed = [name for name in output_of("patchelf", "--print-needed", binary).split() if name in places]
        renaming = [word for name in needed if name in copies
                    for word in ("--replace-needed", name, copies[name].name)]
        if renaming:
            output_of("patchelf", *renaming, binary)
        if needed:
            paths = {f"$ORIGIN/{os.path.relpath(places[name].parent, binary.parent)}" for name in needed}
            # Unlike the default, RUNPATH, this comes before a user's LD_LIBRARY_PATH.
            output_of("patchelf", "--force-rpath", "--set-rpath", ":".join(sorted(paths)), binary)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    bundle(Path(sys.argv[1]), Path(sys.argv[2]))
