"""The wheel works alone in a new virtual environment, and pip can build it from the source."""
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from driving import PLANT
from harness import BUILD, CONFIGS, ROOT, run, write
from projects import call, commit_source, follow_new
from watching import Watched

# glibc, and the C++ runtime that the manylinux tags promise.
SYSTEM = re.compile(r"(libc|libm|libdl|librt|libpthread|libresolv|libgcc_s|libstdc\+\+)\.so|ld-linux")
HYBRID = CONFIGS / "hybrid.yaml"


def install(folder, *words):
    """Makes a virtual environment with nothing but what pip installs from those words, and gives its bin."""
    call(sys.executable, "-m", "venv", "--without-pip", folder)
    call(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-index", *words)
    return folder / "bin"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    (folder / "aggsim-0.0.1-py3-none-any.whl").touch()
    call("env", f"AGGSIM_BUILD={BUILD}", ROOT / "tools/dev", "wheel", folder)
    only, = folder.iterdir()
    return only


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    return install(tmp_path_factory.mktemp("wheel") / "an environment", wheel)


def test_the_tag_promises_no_older_system_than_the_binaries_need(wheel, programs):
    glibc, = re.fullmatch(r"aggsim-[\d.]+-cp39-abi3-manylinux_2_(\d+)_\w+\.whl", wheel.name).groups()
    binaries = [path for path in programs.parent.glob("lib/*/site-packages/aggsim/**/*")
                if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]
    needed = re.findall(r"Name: GLIBC_2\.(\d+)", call("readelf", "--version-info", *binaries))
    assert max(map(int, needed)) <= int(glibc)
    extensions = re.findall(r"^aggsim/_\w+\..*so$", "\n".join(zipfile.ZipFile(wheel).namelist()), re.M)
    assert extensions and all(name.endswith(".abi3.so") for name in extensions)


@pytest.mark.parametrize("grouping", [[], ["--group", "all"]])
def test_a_model_with_python_an_fmu_and_units_uses_no_file_of_the_build_or_of_our_packages(
        programs, tmp_path, grouping):
    model = shutil.copy(HYBRID, tmp_path)
    shutil.copy(CONFIGS / "thermostat.py", tmp_path)
    output = call("strace", "--follow-forks", "--seccomp-bpf", "--successful-only", "--trace=openat,execve",
                  "--output=calls", programs / "aggsim", "run", model, "--json", *grouping, cwd=tmp_path)
    assert json.loads(output)["statistics"] == run(HYBRID)["statistics"]
    opened = set(map(Path, re.findall(r'^\d+ +\w+\([^"]*"(/[^"]+)"', (tmp_path / "calls").read_text(), re.M)))
    inside = {path for path in opened if programs.parent in path.parents}
    assert {"_kernel.abi3.so", "oven.fmu", "udunits2.xml"} <= {path.name for path in inside}
    of_python = call("ldd", sys.executable, *(path for path in opened if path.parent.name == "lib-dynload"))
    for path in opened - inside:
        assert ROOT not in path.parents and BUILD not in path.parents and "udunits" not in str(path)
        if re.match(r"lib.*\.so", path.name):
            assert SYSTEM.match(path.name) or path.name in of_python


def test_the_live_page_is_served(programs):
    with subprocess.Popen([programs / "aggsim", "run", CONFIGS / "barbershop.yaml", "--watch"], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            page = Watched(process, process.stderr.readline().split()[-1])
            assert page.state(until=lambda state: state["state"] == "ended")["time"] == 480
            page.leave()
        finally:
            process.kill()


def test_no_binary_needs_a_library_from_outside(programs):
    package, = programs.parent.glob("lib/*/site-packages/aggsim")
    binaries = [*package.glob("*.so"), *package.glob("_installed/lib/*.so*"),
                package / "_installed/lib/aggsim/http_server.so",
                *(path for path in package.glob("_installed/bin/*") if path.name != "aggsim-python")]
    for name, place in re.findall(r"(\S+) => (.*)", call("ldd", *binaries)):
        assert SYSTEM.match(name) or place.startswith(str(package))


@pytest.mark.parametrize("first_line", ["", "#!/usr/bin/env python3"])
def test_python_hosts_run_under_the_environments_interpreter(programs, tmp_path, first_line):
    script = write(tmp_path, "idle.py", f"""
        {first_line}
        import sys
        from aggsim import Aggregate, serve

        class Idle(Aggregate):
            __doc__ = sys.prefix

        serve(Idle)
        """)
    assert f"idle: {programs.parent}\n" in call(programs / "aggsim", "describe", "--", script)


def test_the_package_runs_a_model_and_leaves_pythons_own_libraries_usable(programs):
    code = f"import aggsim, json, ssl, zlib; print(json.dumps(aggsim.run({str(HYBRID)!r})['statistics']))"
    assert json.loads(call(programs / "python", "-c", code)) == run(HYBRID)["statistics"]


def test_a_script_under_another_interpreter_finds_the_package(programs, tmp_path):
    script = write(tmp_path, "queue_.py", f"#!{sys.executable}\n"
                   + (ROOT / "aggregates/examples/python/queue_by_process.py").read_text())
    assert "time to serve" in call(programs / "aggsim", "describe", "--", script)


def test_a_new_python_project_passes_its_tests_and_runs(programs, tmp_path):
    assert "departures" in follow_new(programs / "aggsim", tmp_path, "pump", "--python")


@pytest.mark.parametrize("by_git", [False, True])
def test_pip_builds_and_installs_the_source(tmp_path, by_git):
    source = f"git+{commit_source(tmp_path / 'origin').as_uri()}" if by_git else ROOT
    programs = install(tmp_path / "environment", f"--config-settings=build-dir={BUILD}", source)
    assert "barber.served" in call(programs / "aggsim", "run", CONFIGS / "barbershop.yaml", "--json")


def test_it_drives_a_model_and_serves_an_exported_one(programs, tmp_path):
    write(tmp_path, "plant.yaml", PLANT)
    assert "until" in call(programs / "python", "-c", """if True:
        import aggsim
        with aggsim.start("plant.yaml", in_process=True) as plant:
            plant.advance(60)
            print(plant.finish()["ended"])""", cwd=tmp_path)
    call(programs / "aggsim", "export", "plant.yaml", "--fmu", "plant.fmu", cwd=tmp_path)
    outer = write(tmp_path, "outer.yaml", """
        clock: {until: 600}
        aggregates: {plant: {type: fmu, params: {file: plant.fmu, period: 60}}}
        """)
    assert run(outer, env={"PATH": f"{programs}:/usr/bin:/bin"})["ended"] == "until"
