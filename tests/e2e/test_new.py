"""`aggsim new`. The suite `install` also builds what it writes in C++."""
import pytest

from harness import AGGSIM, aggsim, write
from projects import follow_new


def test_the_name_reaches_the_class_the_program_and_the_model(tmp_path):
    advice = aggsim("new", "my work/Coffee-bar/", cwd=tmp_path).stdout
    project = tmp_path / "my work/Coffee-bar"
    assert "cd 'my work/Coffee-bar'\n" in advice
    assert "class CoffeeBar " in (project / "aggregate.hpp").read_text()
    assert "aggsim_add_aggregate(coffee_bar " in (project / "CMakeLists.txt").read_text()
    assert not any("@" in path.read_text() for path in project.iterdir())
    errors = aggsim("check", project / "model.yaml", status=2).stderr
    assert 'build/coffee_bar" does not exist; check its path, or build it' in errors


@pytest.mark.parametrize("name", ["queue", "class", "no"])
def test_a_python_project_passes_its_tests_and_runs_whatever_its_name(tmp_path, name):
    assert "departures" in follow_new(AGGSIM, tmp_path, name, "--python")
    aggsim("conform", "--", "./aggregate.py", cwd=tmp_path / name)


def test_nothing_is_overwritten(tmp_path):
    kept = [write(tmp_path, "pump/main.cpp", "mine"), write(tmp_path, "valve", "mine")]
    for name in "pump", "valve":
        assert "already exists" in aggsim("new", name, cwd=tmp_path, status=2).stderr
    found = {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    assert found == dict.fromkeys(kept, "mine")


def test_an_empty_folder_is_filled(tmp_path):
    (tmp_path / "pump").mkdir()
    aggsim("new", "pump", cwd=tmp_path)
    assert (tmp_path / "pump/model.yaml").exists()


@pytest.mark.parametrize("name", ["", ".", "..", "/", "2nd", "_", "my pump", "pump.py", "ä", "$x", "a" * 65,
                                  "run", "Test", "all", "none_", "arrivals"])
def test_a_name_that_cannot_work_is_refused(tmp_path, name):
    errors = aggsim("new", name, cwd=tmp_path, status=2).stderr
    assert "cannot name a class" in errors or "is reserved" in errors
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    write(tmp_path, "file", "")
    assert 'cannot make the folder "file/pump"' in aggsim("new", "file/pump", cwd=tmp_path, status=1).stderr
