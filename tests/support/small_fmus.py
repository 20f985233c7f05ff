"""Builds the FMUs that the cases of tests/e2e/cases name, from tests/aggregates/fmu/small/models.c."""
import subprocess
import zipfile

from harness import ROOT

# Each variable is a name, a causality, and a starting value or the inputs (from 1) that it follows at once.
MODELS = {
    "gain": [("u", "input", "0"), ("y", "output", "1"), ("k", "parameter", "1"), ("b", "parameter", "0")],
    "late": [("y", "output", "")],
    "noise": [("y", "output", "")],
}
ABILITIES = ('canHandleVariableCommunicationStepSize="true" canInterpolateInputs="true" '
             'canGetAndSetFMUstate="true"')


def description(name, abilities):
    variables = outputs = ""
    for index, (variable, causality, detail) in enumerate(MODELS[name]):
        fixed = ' variability="fixed"' * (causality == "parameter")
        start = f' start="{detail}"' * (causality != "output")
        variables += (f'<ScalarVariable name="{variable}" valueReference="{index}" causality="{causality}"'
                      f'{fixed}><Real{start}/></ScalarVariable>\n')
        outputs += f'<Unknown index="{index + 1}" dependencies="{detail}"/>' * (causality == "output")
    return (f'<fmiModelDescription fmiVersion="2.0" modelName="{name}" guid="{name}">\n'
            f'<CoSimulation modelIdentifier="{name}" {abilities}/>\n'
            f'<ModelVariables>\n{variables}</ModelVariables>\n<ModelStructure><Outputs>{outputs}</Outputs>'
            f'<InitialUnknowns>{outputs}</InitialUnknowns></ModelStructure>\n</fmiModelDescription>\n')


def build(folder):
    """Writes NAME.fmu there for each of MODELS."""
    binary = folder / "model.so"
    for name in MODELS:
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", f"-DMODEL={name.upper()}",
                        ROOT / "tests/aggregates/fmu/small/models.c", "-o", binary, "-lm"], check=True)
        with zipfile.ZipFile(folder / f"{name}.fmu", "w") as archive:
            archive.writestr("modelDescription.xml", description(name, ABILITIES))
            archive.write(binary, f"binaries/linux64/{name}.so")
    binary.unlink()
