"""FMUs that fail, and files that are no FMUs."""
import os
import re
import signal
import stat
import struct
import zipfile

import pytest
from gadgets import DESCRIPTION, fmu, gadget, mistakes, model, repacked, reworded
from harness import BIN, aggsim, eventually, started, write


@pytest.fixture(params=[2, 3], ids=["fmi2", "fmi3"])
def file(request):
    return gadget(request.param)


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    """The folder in which runs unpack. It must be empty again by the end of the test."""
    folder = tmp_path_factory.mktemp("t")
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    eventually(lambda: not os.listdir(folder))


def refusal(file, folder):
    errors = mistakes(model(folder, {"g": fmu(file)}, until=1))
    assert 'model.yaml:1: fmu "g": "file" names ' in errors
    return errors


@pytest.mark.parametrize("words", [[], ["--group", "all"]], ids=["alone", "grouped"])
@pytest.mark.parametrize("fault, message", [
    ("error", 'DoStep with "error": the solver gave up at 100%'),
    ("fatal", 'DoStep with "fatal"'),
    ("discard", "could not finish its step from 2 s to 3 s"),
    ("crash", 'the FMU of "bad" crashed in fmi.DoStep, at its time 2 s'),
    ("exit", 'the FMU of "bad" called exit in fmi')])
def test_a_failing_fmu_is_named(file, tmp_path, temporary, fault, message, words):
    bad = fmu(file, start={"fault": fault, "fault_at": 2})
    path = model(tmp_path, {"good": fmu(file), "bad": bad}, until=5)
    verdict = aggsim("run", path, *words, status=1).stderr.partition("aggsim: ")[2]
    assert '"bad"' in verdict and re.search(message, verdict)


def test_an_fmu_that_cannot_be_instantiated_says_why(file, tmp_path, temporary):
    bare = repacked(file, tmp_path, lambda files: files.pop("resources/greeting.txt"))
    errors = aggsim("run", model(tmp_path, {"g": fmu(bare)}, until=1), status=1).stderr
    assert "refused to be instantiated: there is no greeting.txt" in errors


def without_scratch(folder, file, **start):
    """A model whose host is given no scratch folder, as on another machine."""
    command = ["/usr/bin/env", "-u", "AGGSIM_SCRATCH", str(BIN / "aggsim-host")]
    return model(folder, {"g": {"command": command, **fmu(file, start=start)}}, until=2)


@pytest.mark.parametrize("fault, status", [("warning", 0), ("error", 1), ("crash", 1)])
def test_a_host_without_a_scratch_folder_removes_its_own(tmp_path, temporary, fault, status):
    aggsim("run", without_scratch(tmp_path, gadget(3), fault=fault, fault_at=0), status=status)
    eventually(lambda: not os.listdir(temporary))


def test_the_folder_is_removed_even_if_the_run_is_killed(tmp_path, temporary):
    with started("run", without_scratch(tmp_path, gadget(3), fault="hang", fault_at=0)) as process:
        assert "hanging" in process.stderr.readline()
        assert list(temporary.glob("*/fmu-*/" + DESCRIPTION))
        process.send_signal(signal.SIGKILL)
    eventually(lambda: not os.listdir(temporary))


def test_two_that_allow_one_instance_in_a_process_cannot_be_grouped(file, tmp_path):
    lonely = reworded(file, tmp_path, "canHandle", 'canBeInstantiatedOnlyOncePerProcess="true" canHandle')
    path = model(tmp_path, {"a": fmu(lonely), "b": fmu(lonely)}, until=1)
    aggsim("run", path)
    errors = aggsim("run", path, "--group", "all", status=2).stderr
    assert 'one instance in a process, and "a" has it' in errors


@pytest.mark.parametrize("old, new, message", [
    ("<CoSimulation", "<ScheduledExecution", "is for scheduled execution only; export it for co-simulation"),
    ('fmiVersion="', 'fmiVersion="1.', "export it for FMI 2.0 or 3.0"),
    ("</ModelVariables>", "", "faulty modelDescription.xml: line "),
    ('valueReference="3"', 'valueReference="three"', 'cannot be "three"'),
    ('name="bias"', 'name="gain"', 'two variables are named "gain"'),
    ('modelIdentifier="', 'modelIdentifier="../', "which its model description names")])
def test_a_description_that_cannot_be_used_is_a_mistake(file, tmp_path, old, new, message):
    assert message in refusal(reworded(file, tmp_path, old, new), tmp_path)


def test_an_enormous_array_is_refused(tmp_path):
    huge = reworded(gadget(3), tmp_path, '<Dimension start="2"/>', '<Dimension start="4294967296"/>')
    assert "passes the limit" in mistakes(model(tmp_path, {"g": fmu(huge)}, until=1))


def binary_of(files):
    return next(name for name in files if name.endswith(".so"))


def test_a_binary_for_another_platform_is_a_mistake_but_can_be_described(file, tmp_path):
    foreign = repacked(file, tmp_path,
                       lambda files: files.update({"binaries/win64/g.dll": files.pop(binary_of(files))}))
    assert 'no binary for this platform, only for "win64"' in refusal(foreign, tmp_path)
    assert 'only for "win64"' in aggsim("describe", foreign).stdout


def test_a_binary_that_does_not_load_is_a_mistake(file, tmp_path, temporary):
    broken = repacked(file, tmp_path, lambda files: files.update({binary_of(files): b"MZ" * 100}))
    assert "cannot be loaded (binaries/" in refusal(broken, tmp_path)


def test_what_is_no_archive_is_a_mistake(tmp_path):
    whole = gadget(2).read_bytes()
    (tmp_path / "cut.fmu").write_bytes(whole[:len(whole) // 2])
    (tmp_path / "folder.fmu").mkdir()
    os.mkfifo(tmp_path / "pipe.fmu")
    write(tmp_path, "text.fmu", "<html>Sign in</html>")
    for name, message in {"cut": "damaged", "text": "no zip archive", "folder": "is a folder",
                          "pipe": "not an ordinary file", "absent": "No such file"}.items():
        assert message in refusal(f"{name}.fmu", tmp_path)
        assert message in aggsim("describe", tmp_path / f"{name}.fmu", status=2).stderr


def test_a_zipped_folder_is_explained(tmp_path):
    nested = repacked(gadget(2), tmp_path,
                      lambda files: files.update({"g/" + DESCRIPTION: files.pop(DESCRIPTION)}))
    assert "zip what is in the folder" in refusal(nested, tmp_path)


def test_an_archive_made_on_windows_is_read(file, tmp_path):
    def change(files):
        text = files[DESCRIPTION].decode().replace("UTF-8", "UTF-16").replace("\n", "\r\n")
        files[DESCRIPTION] = text.encode("utf-16")
        for name in list(files):
            files[name.replace("/", "\\")] = files.pop(name)
    aggsim("run", model(tmp_path, {"g": fmu(repacked(file, tmp_path, change))}, until=1))


@pytest.mark.parametrize("name", ["../../escaped", "a/../../../escaped", "..\\..\\escaped", "{}/escaped"])
def test_an_entry_outside_the_folder_is_refused(tmp_path, temporary, name):
    unsafe = repacked(gadget(2), tmp_path, lambda files: files.update({name.format(temporary): b"x"}))
    assert "would lie outside its folder" in refusal(unsafe, tmp_path)


def test_a_symbolic_link_is_refused(tmp_path):
    link = zipfile.ZipInfo("resources/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    unsafe = repacked(gadget(2), tmp_path, lambda files: files.update({link: str(tmp_path)}))
    assert "is a symbolic link" in refusal(unsafe, tmp_path)


@pytest.mark.parametrize("size, message", [(3 << 30, "more than 4 GiB"), (10, "larger than it claims")])
def test_an_archive_that_unpacks_to_too_much_is_refused(tmp_path, temporary, size, message):
    path = repacked(gadget(2), tmp_path, lambda files: files.update(big1=bytes(99_999), big2=bytes(99_999)))
    content = bytearray(path.read_bytes())
    for name in (b"big1", b"big2"):
        # In the central directory, an entry's size lies 22 bytes before its name.
        struct.pack_into("<I", content, content.rindex(name) - 22, size)
    path.write_bytes(content)
    assert message in refusal(path, tmp_path)
