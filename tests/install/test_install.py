"""The installed tree works wherever it is moved, and so do the package and a fetched copy."""
import json
import re
from pathlib import Path

import pytest

from driving import PLANT
from harness import AGGSIM, BIN, BUILD, ROOT, write
from projects import call, commit_source, follow_new

OUTSIDE = Path(__file__).parent / "outside"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved tree")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    deb, = folder.glob("aggsim_*.deb")
    return deb


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")
            if path.is_file() and "__pycache__" not in path.parts}


def dynamic_sections(tree):
    """Which libraries each program loads, and from where."""
    programs = [path for path in tree.glob("bin/*") if path.read_bytes().startswith(b"\x7fELF")]
    return "".join(call("readelf", "--dynamic", path) for path in [*programs, *tree.rglob("*.so")])


def test_the_tree_has_every_program_the_protocol_and_the_manual(tree):
    assert files_in(tree / "bin") == {Path(path.name) for path in BIN.glob("aggsim*")}
    assert files_in(tree / "include/aggsim/v1") >= files_in(ROOT / "proto/aggsim/v1")
    assert files_in(tree / "share/doc/aggsim") == files_in(ROOT / "docs")


def test_nothing_in_the_tree_leads_back_to_where_it_was_made(tree):
    texts = [path.read_text() for path in (tree / "lib").rglob("*") if path.suffix in {".cmake", ".py"}]
    for text in [*texts, dynamic_sections(tree)]:
        assert not any(str(place) in text for place in (ROOT, BUILD, tree.parent))


def test_every_example_model_is_sound_in_the_moved_tree(tree):
    models = sorted((tree / "share/aggsim/configs").glob("*.yaml"))
    assert len(models) == len(list(ROOT.glob("configs/*.yaml")))
    for model in models:
        call(tree / "bin/aggsim", "check", model, cwd="/")


def test_an_outside_project_with_its_own_messages_builds_and_runs(tree, tmp_path):
    call("cmake", "-S", OUTSIDE, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tree}")
    call("cmake", "--build", tmp_path, "--target", "simulate", "thermostat")
    write(tmp_path, "plant.yaml", PLANT)
    summary = call(tmp_path / "thermostat", cwd=tmp_path)
    assert "seen" in summary and 19 < float(summary.split()[-1]) < 23
    last = json.loads((tmp_path / "trace.jsonl").read_text().splitlines()[-1])
    assert last["value"] == {"label": {"town": "Leeds"}, "packed": {"seconds": "30", "nanos": 0}}
    output = call(tree / "bin/aggsim", "run", OUTSIDE / "model.yaml", "--set", f"packer={tmp_path}/packer",
                  "--group", "all", "--json")
    assert json.loads(output)["work"]["processes"] == 1


@pytest.mark.parametrize("installed, name", [(True, "Coffee-bar"), (False, "event")])
def test_a_new_project_builds_passes_its_tests_and_runs(tree, tmp_path, installed, name):
    output = follow_new(tree / "bin/aggsim" if installed else AGGSIM, tmp_path, name)
    assert "100% tests passed, 0 tests failed out of 2" in output
    assert "departures" in output


def test_an_aggregate_in_c_builds_with_the_compiler_alone(tree, tmp_path):
    call("cc", "-std=c99", "-pedantic", "-Wall", "-Werror", tree / "share/aggsim/examples/c/queue.c",
         f"-I{tree}/include", f"-L{tree}/lib", f"-Wl,-rpath,{tree}/lib", "-laggsim_c",
         "-o", tmp_path / "queue")
    for command in (tmp_path / "queue", "aggsim-example-c-queue"):
        assert "time to serve" in call(tree / "bin/aggsim", "describe", "--", command)


def test_a_new_python_project_passes_its_tests_and_runs(tree, tmp_path):
    assert "departures" in follow_new(tree / "bin/aggsim", tmp_path, "pump", "--python")


def test_the_package_holds_the_tree_and_runs(tree, package, tmp_path):
    call("dpkg-deb", "--extract", package, tmp_path)
    assert files_in(tmp_path / "usr") == files_in(tree)
    output = call("bin/aggsim", "run", "share/aggsim/configs/barbershop.yaml", "--json", cwd=tmp_path / "usr")
    assert json.loads(output)["statistics"]["barber.served"]["count"] > 0


def test_the_package_depends_on_all_that_it_loads_and_that_the_sdk_needs(tree, package):
    depends = set(re.findall(r"(?:^|, )([^ ,\n]+)", call("dpkg-deb", "--field", package, "Depends")))
    loaded = set(re.findall(r"NEEDED.*\[(.*)\]", dynamic_sections(tree)))
    loaded -= {path.name for path in tree.rglob("*.so*")}
    needed = [*("*-linux-gnu/" + library for library in loaded), "/usr/bin/cmake", "/usr/bin/protoc",
              "/usr/include/zip.h", "/usr/include/pugixml.hpp", "/usr/include/utf8proc.h",
              "/usr/include/zmq.h", "/usr/include/fmt/format.h", "/usr/include/google/protobuf/message.h",
              "/usr/lib/python3/dist-packages/google/protobuf/message.py"]
    owners = {line.partition(":")[0] for line in call("dpkg-query", "--search", *needed).splitlines()}
    assert depends >= owners | {"libzmq5", "g++", "make", "pkg-config"}


def test_configuring_again_changes_no_compile_command(tmp_path):
    def configure():
        call("cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja")
        return json.loads((tmp_path / "compile_commands.json").read_text())

    first = configure()
    assert first and first == configure()


def test_a_project_that_fetches_aggsim_keeps_its_settings_and_gets_no_tests(tmp_path):
    origin, build = commit_source(tmp_path / "origin"), tmp_path / "build"
    call("cmake", "-S", OUTSIDE, "-B", build, "-G", "Ninja", f"-DFETCH_FROM={origin.as_uri()}")

    assert "\nCMAKE_BUILD_TYPE:STRING=\n" in (build / "CMakeCache.txt").read_text()
    assert not list(build.glob("compile_commands.json")) + list(build.glob("CPack*"))
    commands = call("ninja", "-C", build, "-t", "commands", "all", "simulate").splitlines()
    own, = (line for line in commands if line.endswith("packer.cpp"))
    assert not re.search(r" -(O|W|DNDEBUG)", own)
    assert "-ffp-contract=off" in own
    assert any(" -o packer " in line for line in commands)
    assert any(re.search(r" -o \S*/bin/aggsim-host ", line) for line in commands)
    assert not any(re.search("_test.cpp|aggsim-example", line) for line in commands)
    assert call("cmake", "--install", build, "--prefix", tmp_path / "prefix").count("Installing") == 0
