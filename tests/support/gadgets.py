"""Models around the FMUs that are built from tests/aggregates/fmu."""
import json
import zipfile
from pathlib import Path

from harness import BUILD, aggsim, traced, write

DESCRIPTION = "modelDescription.xml"


def gadget(version):
    return BUILD / "tests" / f"gadget{version}.fmu"


def repacked(original, folder, change):
    """A copy of an FMU, after `change` has edited the dict of its files' names and bytes."""
    with zipfile.ZipFile(original) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
    change(files)
    path = Path(folder, "changed.fmu")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def reworded(original, folder, old, new):
    """A copy of an FMU with a text replaced in its model description."""
    def change(files):
        assert old.encode() in files[DESCRIPTION]
        files[DESCRIPTION] = files[DESCRIPTION].replace(old.encode(), new.encode())
    return repacked(original, folder, change)


def fmu(file, **params):
    return {"type": "fmu", "params": {"file": str(file), **params}}


def table(points, **params):
    return {"type": "table", "params": {"points": points, **params}}


def model(folder, aggregates, links=(), watch=(), **clock):
    """Saves a model. Each port in `watch` gets a link, so that the trace shows it."""
    links = [*links, *({"from": port, "to": "run.stop", "delay": "1000 d"} for port in watch)]
    return write(folder, "model.yaml", json.dumps({"clock": clock, "aggregates": aggregates, "links": links}))


def signals(path, *words, **options):
    """Each output's signals as (time, value), which must be the same grouped or not."""
    outcome = traced(path, path.parent, *words, **options)
    assert traced(path, path.parent, *words, "--group", "all", **options) == outcome
    found = {}
    for line in map(json.loads, outcome[1].splitlines()):
        found.setdefault(line["from"], []).append((line["time"], *line["value"].values()))
    return found


def mistakes(path):
    return aggsim("check", path, status=2).stderr
