"""aggsim export, with our own importer. tests/peers runs the same FMUs in FMPy."""
import os
import shutil
import zipfile

import pytest
from driving import DESK, PLANT
from harness import AGGSIM, BIN, aggsim, run, write

each_version = pytest.mark.parametrize("version", [2, 3])
POWER = "{type: table, params: {points: {0: 1, 10: 3, 25: 0}}}"


def around(folder, plant, name="outer.yaml", until=60):
    return write(folder, name, f"""
        clock: {{unit: 1 min, until: {until}}}
        aggregates: {{power: {POWER}, plant: {plant}, seen: {{type: probe}}}}
        links: [power.out -> plant.power, plant.temperature -> seen.in]
        """)


def packed(fmu):
    prefix = "resources/model/"
    return {name[len(prefix):] for name in zipfile.ZipFile(fmu).namelist() if name.startswith(prefix)}


@each_version
def test_an_exported_model_gives_what_it_gives_as_a_submodel(tmp_path, version):
    model = write(tmp_path, "plant.yaml", PLANT.replace('"uniform(17, 19)"', "18"))
    said = aggsim("export", model, "--fmu", tmp_path / "plant.fmu", "--fmi", version,
                  "--set", "outside=5").stdout
    assert "parameters: gain and outside" in said and "aggsim 0.2.0 or later" in said
    # The importer's stop time lies past the model's own.
    expected = run(around(tmp_path, "{model: plant.yaml, params: {gain: 2, outside: 5}}", until=90))
    model.unlink()
    outer = around(tmp_path, "{type: fmu, params: {file: plant.fmu, period: 1, start: {gain: 2}}}", until=90)
    seen = run(outer)["statistics"]["seen.value"]
    assert seen == pytest.approx(expected["statistics"]["seen.value"], rel=1e-9)


@each_version
def test_entities_are_counted_and_a_stop_link_ends_the_importers_run(tmp_path, version):
    text = DESK.replace("service: size", "service: 2").replace("type: sink", "type: sink, params: {goal: 4}")
    write(tmp_path, "desk.yaml", text.replace("links: [", "links: [exit.reached -> run.stop, "))
    aggsim("export", "desk.yaml", "--fmu", "desk.fmu", "--fmi", version, cwd=tmp_path)
    results = run(write(tmp_path, "outer.yaml", """
        clock: {unit: 1 min, until: 100}
        aggregates:
          orders: {type: table, params: {points: {0: 2, 30: 5}}}
          desk: {type: fmu, params: {file: desk.fmu, period: 5, as_real: [jobs, done]}}
          seen: {type: probe}
        links: [orders.out -> desk.jobs, desk.done -> seen.in]
        """))
    # The fourth leaves at 34, within the step that ends at 35.
    assert (results["time"]["model"], results["statistics"]["seen.value"]["last"]) == (35, 4)


def test_the_files_that_a_model_reads_go_inside_and_the_rest_are_named(tmp_path):
    source = tmp_path / "source"
    outside = write(tmp_path, "outside.csv", "time,value\n0,100\n")
    write(source, "data/rows.csv", "time,value\n0,20\n")
    write(source, "model/secret.py", "")
    write(source, "model/factor.txt", "3")
    write(source, "model/parts/__init__.py", "from constants import OFFSET")
    write(source, "model/constants.py", "OFFSET = 1")
    write(source, "model/scale.py", """
        import os, parts
        from aggsim import Aggregate, Input, Output, Real, serve
        FACTOR = float(open("factor.txt").read())

        class Scale(Aggregate):
            out = Output(Real)

            @Input(Real)
            def x(self, value):
                self.out.send(FACTOR * value + parts.OFFSET)
        serve(Scale)
        """)
    write(source, "model/host.sh", f'#!/bin/sh\nexec "{BIN}/aggsim-host"\n', executable=True)
    write(source, "model/cell.yaml", """
        aggregates: {rows: {type: table, params: {file: ../data/rows.csv}}}
        links: [rows.out -> self.out]
        """)
    model = write(source, "model/top.yaml", f"""
        aggregates:
          cell: {{model: cell.yaml}}
          far: {{type: table, params: {{file: {outside}}}}}
          scale: {{command: ./scale.py}}
          sum: {{command: ./host.sh, type: formula, params: {{inputs: [a, b, c], value: a + b + c}}}}
        links: [self.power -> scale.x, scale.out -> sum.a, cell.out -> sum.b, far.out -> sum.c,
                sum.out -> self.temperature]
        """)
    fmu = tmp_path / "top.fmu"
    refusal = aggsim("export", model, "--fmu", fmu, status=2).stderr
    assert "--include" in refusal and "factor.txt" in refusal and not fmu.exists()
    said = aggsim("export", model, "--fmu", fmu, "--include", source / "model/factor.txt").stdout
    assert packed(fmu) == {"data/rows.csv", *(f"model/{name}" for name in (
        "top.yaml", "cell.yaml", "scale.py", "parts/__init__.py", "constants.py", "factor.txt", "host.sh"))}
    assert f"the file {outside}" in said and "Python 3.9" in said
    assert str(outside) in zipfile.ZipFile(fmu).read("documentation/externalDependencies.txt").decode()
    shutil.rmtree(source)
    outer = around(tmp_path, "{type: fmu, params: {file: top.fmu, period: 1}}", until=20)
    assert run(outer)["statistics"]["seen.value"]["last"] == 3 * 3 + 1 + 20 + 100


def test_a_failure_inside_or_a_missing_aggsim_reaches_the_importers_user(tmp_path):
    write(tmp_path, "plant.yaml", """
        aggregates: {ratio: {type: formula, params: {inputs: {x: 1}, value: 1 / (3 - x)}}}
        links: [self.power -> ratio.x, ratio.out -> self.temperature]
        """)
    assert aggsim("export", "plant.yaml", "--fmu", "plant.fmu", cwd=tmp_path).stderr == ""
    outer = around(tmp_path, "{type: fmu, params: {file: plant.fmu, period: 1}}")
    chosen = os.environ | {"AGGSIM_COMMAND": str(AGGSIM)}
    assert '"ratio" failed at model time 600 s' in aggsim("run", outer, status=1, env=chosen).stderr
    missing = os.environ | {"AGGSIM_COMMAND": str(tmp_path / "none")}
    assert "needs aggsim 0.2.0 or later" in aggsim("run", outer, status=1, env=missing).stderr


def test_units_convert_a_model_with_nothing_to_do_goes_on_and_a_failing_start_is_foretold(tmp_path):
    text = """
        aggregates: {f: {type: formula, params: {value: 20, units: {out: degC}}}}
        links: [f.out -> self.temperature]
        """
    aggsim("export", write(tmp_path, "still.yaml", text), "--fmu", tmp_path / "still.fmu")
    description = zipfile.ZipFile(tmp_path / "still.fmu").read("modelDescription.xml")
    assert b'<BaseUnit K="1" factor="1" offset="273.15"' in description
    results = run(write(tmp_path, "outer.yaml", """
        clock: {until: 5}
        aggregates:
          still: {type: fmu, params: {file: still.fmu, period: 1}}
          seen: {type: probe, params: {units: {in: degF}}}
        links: [still.temperature -> seen.in]
        """))
    assert (results["ended"], results["statistics"]["seen.value"]["last"]) == ("until", pytest.approx(68))
    ratio = text.replace("value: 20", "inputs: {v: 230}, value: 1 / v").replace("[f", "[self.v -> f.v, f")
    said = aggsim("export", write(tmp_path, "ratio.yaml", ratio), "--fmu", tmp_path / "ratio.fmu").stderr
    assert "warning: the FMU fails at time 0, when its inputs are 0" in said


@pytest.mark.parametrize("words, message", [
    ([], "name the file to write"), (["--fmu", "a.fmu", "--fmi", "1"], "--fmi"),
    (["--fmu", "none/a.fmu"], "a folder that exists"), (["--fmu", "plant.yaml"], "would overwrite"),
    (["--fmu", "a.fmu", "--set", "gian=1"], 'did you mean "gain"'),
    (["--fmu", "a.fmu", "--include", "none"], "does not exist")])
def test_a_wrong_request_writes_nothing(tmp_path, words, message):
    text = write(tmp_path, "plant.yaml", PLANT).read_text()
    assert message in aggsim("export", "plant.yaml", *words, cwd=tmp_path, status=2).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("plant.yaml", text)]
