"""FMPy validates and runs what `aggsim export` makes."""
import json
import re
import subprocess

import pytest
from driving import PLANT, package
from harness import BUILD, ROOT, aggsim, write

each_version = pytest.mark.parametrize("version", [2, 3])

# Runs the FMU twice in turn, and then as two instances at once, one of which is reset.
DRIVER = """
    import json, sys
    import fmpy, numpy
    from fmpy.validation import validate_fmu

    path = sys.argv[1]
    power = numpy.array([(0, 1), (540, 1), (600, 3), (3600, 3)], dtype=[("time", float), ("power", float)])

    def temperatures(gain, **options):
        rows = fmpy.simulate_fmu(options.pop("folder", path), start_values={"gain": gain}, input=power,
                                 output_interval=60, output=["temperature", "twice"], **options)
        assert rows["twice"][-1] == 2 * gain
        return [dict(rows[["time", "temperature"]].tolist())[60 * step] for step in range(61)]

    runs = [temperatures(1), temperatures(2, debug_logging=True)]
    description = fmpy.read_model_description(path)
    folders = [fmpy.extract(path, f"{sys.argv[2]}/a b%20{index}") for index in range(2)]
    first, second = (fmpy.instantiate_fmu(folder, description) for folder in folders)
    runs += [temperatures(1, folder=folders[0], fmu_instance=first),
             temperatures(2, folder=folders[1], fmu_instance=second)]
    first.reset()
    runs.append(temperatures(2, folder=folders[0], fmu_instance=first))
    first.freeInstance()
    second.freeInstance()
    print(json.dumps({"problems": validate_fmu(path), "runs": runs}))
    """


def in_fmpy(peers, folder, script, *words):
    done = subprocess.run([peers / "bin/python", write(folder, "driver.py", script), *words],
                          capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def driven(model, gain):
    with package.start(model, set={"gain": gain}, inputs={"power": 1}) as room:
        room.advance(10)
        room.send("power", 3)
        room.advance(50)
        return [value for _, value in room.take("temperature")]


@each_version
def test_fmpy_validates_it_and_runs_it_several_times_in_one_process(peers, tmp_path, version):
    model = write(tmp_path, "2 rooms.yaml", PLANT)
    aggsim("export", model, "--fmu", tmp_path / "plant.fmu", "--fmi", version)
    found = in_fmpy(peers, tmp_path, DRIVER, tmp_path / "plant.fmu", tmp_path)
    assert found["problems"] == []
    # FMPy interpolates the input, which may change its last digit.
    assert found["runs"] == [pytest.approx(driven(model, gain), rel=1e-12) for gain in (1, 2, 1, 2, 2)]


@each_version
@pytest.mark.parametrize("model", ["barbershop.yaml", "cells/work_cell.yaml"])
def test_a_model_with_no_ports_or_with_entities_is_valid_too(peers, tmp_path, version, model):
    aggsim("export", ROOT / "configs" / model, "--fmu", tmp_path / "model.fmu", "--fmi", version)
    assert in_fmpy(peers, tmp_path, """
        import json, sys
        import fmpy.validation
        rows = fmpy.simulate_fmu(sys.argv[1], stop_time=1, output_interval=0.1)
        print(json.dumps([fmpy.validation.validate_fmu(sys.argv[1]), rows["time"][-1]]))
        """, tmp_path / "model.fmu") == [[], 1]


@each_version
def test_the_binary_has_every_function_of_the_official_header(peers, version):
    header = (peers / f"include/FMI{version}/fmi{version}Functions.h").read_text("latin-1")
    wanted = set(re.findall(rf"FMI{version}_Export \w+TYPE +(\w+);", header))
    binary = subprocess.check_output(["nm", "-D", BUILD / "lib/aggsim/fmu_binary.so"], text=True)
    only_for_exchange = {name for name in wanted if version == 2 and re.search(
        "Mode$|States|Time|Derivatives$|Indicators|IntegratorStep", name) and "Real" not in name}
    assert len(wanted) > 40 and wanted - set(binary.split()) <= only_for_exchange
