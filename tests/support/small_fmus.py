"""Writes the FMUs and the SSP system that the cases of tests/e2e/cases name."""
import zipfile

from strict_fmus import strict_fmu

CAR_CONNECTORS = {
    "chassis": {"z": "output", "v": "output", "force": "input"},
    "wheel": {"z": "output", "v": "output", "z_above": "input", "v_above": "input", "force": "output"},
}
CAR_CONNECTIONS = [("chassis", "z", "wheel", "z_above"), ("chassis", "v", "wheel", "v_above"),
                   ("wheel", "force", "chassis", "force")]


def component(name):
    connectors = "".join(f'<ssd:Connector name="{variable}" kind="{kind}"><ssc:Real/></ssd:Connector>'
                         for variable, kind in CAR_CONNECTORS[name].items())
    return (f'<ssd:Component name="{name}" source="resources/{name}.fmu">'
            f'<ssd:Connectors>{connectors}</ssd:Connectors></ssd:Component>\n')


def car_system():
    connection = '<ssd:Connection startElement="{}" startConnector="{}" endElement="{}" endConnector="{}"/>\n'
    connections = "".join(connection.format(*ends) for ends in CAR_CONNECTIONS)
    return ('<?xml version="1.0" encoding="UTF-8"?>\n<ssd:SystemStructureDescription version="1.0" name="car"'
            ' xmlns:ssd="http://ssp-standard.org/SSP1/SystemStructureDescription"'
            ' xmlns:ssc="http://ssp-standard.org/SSP1/SystemStructureCommon">\n<ssd:System name="car">\n'
            f'<ssd:Elements>\n{"".join(map(component, CAR_CONNECTORS))}</ssd:Elements>\n'
            f'<ssd:Connections>\n{connections}</ssd:Connections>\n</ssd:System>\n'
            '<ssd:DefaultExperiment startTime="0" stopTime="0.3"/>\n</ssd:SystemStructureDescription>\n')


def build(folder):
    for model in "chassis", "wheel", "gain", "ramp", "late", "noise":
        strict_fmu(folder, model)
    strict_fmu(folder, "gain", name="plain_gain", interpolates=False, restores=False)
    with zipfile.ZipFile(folder / "car.ssp", "w") as archive:
        archive.writestr("SystemStructure.ssd", car_system())
        for name in CAR_CONNECTORS:
            archive.write(folder / f"{name}.fmu", f"resources/{name}.fmu")
