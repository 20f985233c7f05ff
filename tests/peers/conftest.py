"""Installs other people's FMI tools, Firefox's driver and Python 3.9 from conda-forge, in build/."""
import shutil
import subprocess

import pytest
from harness import BUILD

PACKAGES = ["python=3.11", "fmilib", "pythonfmu", "fmpy-base", "geckodriver"]


def installed(name, packages):
    prefix = BUILD / name
    stamp = prefix / "installed.txt"
    if stamp.exists() and stamp.read_text().split() == packages:
        return prefix
    if shutil.which("micromamba") is None:
        pytest.exit("This suite needs micromamba on PATH. It is one file: take it from the releases of the "
                    "project mamba-org/micromamba-releases, or from conda-forge's package of that name.", 2)
    shutil.rmtree(prefix, ignore_errors=True)
    subprocess.run(["micromamba", "create", "--quiet", "--yes", "--prefix", prefix,
                    "--channel", "conda-forge", *packages], check=True)
    stamp.write_text("\n".join(packages))
    return prefix


@pytest.fixture(scope="session")
def peers():
    """The folder that holds their bin, lib and include."""
    return installed("peers", PACKAGES)


@pytest.fixture(scope="session")
def oldest_python():
    return installed("oldest_python", ["python=3.9"]) / "bin/python"
