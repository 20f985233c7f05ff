"""Installs other people's FMI tools, and Firefox's driver, from conda-forge, once, in the build folder."""
import shutil
import subprocess

import pytest
from harness import BUILD

PACKAGES = ["python=3.11", "fmilib", "pythonfmu", "fmpy-base", "geckodriver"]


@pytest.fixture(scope="session")
def peers():
    """The folder that holds their bin, lib and include."""
    prefix = BUILD / "peers"
    stamp = prefix / "installed.txt"
    if stamp.exists() and stamp.read_text().split() == PACKAGES:
        return prefix
    if shutil.which("micromamba") is None:
        pytest.exit("This suite needs micromamba on PATH. It is one file: take it from the releases of the "
                    "project mamba-org/micromamba-releases, or from conda-forge's package of that name.", 2)
    shutil.rmtree(prefix, ignore_errors=True)
    subprocess.run(["micromamba", "create", "--quiet", "--yes", "--prefix", prefix,
                    "--channel", "conda-forge", *PACKAGES], check=True)
    stamp.write_text("\n".join(PACKAGES))
    return prefix
