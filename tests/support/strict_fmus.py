"""FMUs that refuse every call that the FMI standard forbids, built from tests/aggregates/fmu/strict.

States are outputs too, and all start at 0 unless a value is given. Each model also has the variable `time`.

  chassis     z, v; input force. A quarter car's 400 kg
  wheel       z, v, force; inputs z_above, v_above. Its wheel, which meets a kerb of 0.1 m
  gain        y = k u + b, with k = 1 (tunable)
  ramp        y = time
  lag         x' = (u - x) / tau, with tau = 1
  integrator  x' = u
  ball        h = 1, v, the integer bounces; e = 0.7 (tunable). It rests once it rebounds at under 0.1 m/s
  stair       The integer count and the real y rise by 1 at a time event every 0.3 s
  wrap        x' = 1. A step event takes 1 from an x above 1, and raises the integer count
  robertson   a = 1, b, c: stiff, and for model exchange only
  switch      The discrete inputs flag, number, text and level go to flag_out, number_out, text_out, level_out
  vector      x' = u - x and y = 2 x, from x = [1, 2, 3], all in metres. FMI 3 only
  late        y = 298, but only on leaving initialisation
  noise       y is drawn by rand() in each step, so it is for co-simulation only
  quitter     y = time. It asks to terminate at `at` = 1
  blowup      x' = x x, from 1
"""
import ctypes
import functools
import subprocess
import tempfile
import zipfile
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

SOURCES = Path(__file__).resolve().parents[1] / "aggregates/fmu/strict"
ABILITIES = {"variable_step": True, "interpolates": True, "restores": True, "event_mode": False,
             "early_return": False, "overshoots": False, "dependencies": True, "nominal": None}
INTERFACES = {"exchange": ["exchange"], "cosimulation": ["cosimulation"],
              "both": ["exchange", "cosimulation"]}
ONE_INTERFACE = {"robertson": "exchange", "noise": "cosimulation"}

# These follow model.h. Each role has a causality and a variability.
SLOTS = 16
TYPES = {2: ["Real", "Integer", "Boolean", "String"], 3: ["Float64", "Int32", "Boolean", "String"]}
REAL, INTEGER, BOOLEAN, STRING = range(4)
STATE, RATE, INPUT, DISCRETE_INPUT, OUTPUT, DISCRETE_OUTPUT, PARAMETER, TUNABLE, INDICATOR, TIME = range(10)
ROLES = {STATE: ("output", "continuous"), RATE: ("local", "continuous"),
         INPUT: ("input", "continuous"), DISCRETE_INPUT: ("input", "discrete"),
         OUTPUT: ("output", "continuous"), DISCRETE_OUTPUT: ("output", "discrete"),
         PARAMETER: ("parameter", "fixed"), TUNABLE: ("parameter", "tunable"),
         INDICATOR: ("local", "continuous"), TIME: ("independent", "continuous")}


class Variable(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("role", ctypes.c_int), ("depends_on", ctypes.c_char_p),
                ("start", ctypes.c_double), ("type", ctypes.c_int), ("elements", ctypes.c_int),
                ("unit", ctypes.c_char_p)]

    def start_text(self):
        if self.role not in (STATE, INPUT, DISCRETE_INPUT, PARAMETER, TUNABLE):
            return None
        numbers = " ".join(f"{self.start * (index + 1):g}" for index in range(self.elements or 1))
        return {BOOLEAN: "false", STRING: ""}.get(self.type, numbers)


@functools.cache
def compiled():
    """The shared object of all the models: its bytes, and itself loaded."""
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder, "strict.so")
        # -Bsymbolic keeps an importer's own names out of it.
        subprocess.run(["gcc", "-Og", "-Wall", "-shared", "-fPIC", "-Wl,-Bsymbolic",
                        *sorted(SOURCES.glob("*.c")), "-o", binary, "-lm"], check=True)
        library = ctypes.CDLL(str(binary))
        library.strict_model.restype = ctypes.c_void_p
        library.strict_variable.argtypes = [ctypes.c_void_p, ctypes.c_uint]
        library.strict_variable.restype = ctypes.POINTER(Variable)
        return binary.read_bytes(), library


def variables_of(model):
    """Each Variable by its value reference."""
    library = compiled()[1]
    address = library.strict_model(model.encode())
    if address is None:
        raise ValueError(f"there is no model {model!r}; strict_fmus.py lists them")
    found = [library.strict_variable(address, slot) for slot in range(SLOTS)]
    return {slot: pointer.contents for slot, pointer in enumerate(found) if pointer}


def add(parent, tag, **attributes):
    """A new child, without those attributes that are None."""
    return SubElement(parent, tag, {key: str(value).lower() if isinstance(value, bool) else str(value)
                                    for key, value in attributes.items() if value is not None})


class Description:
    def __init__(self, model, version, interfaces, abilities):
        self.model, self.version, self.interfaces, self.abilities = model, version, interfaces, abilities
        self.variables = variables_of(model)
        # FMI 2 refers to a variable by its position, and FMI 3 by its value reference.
        self.numbers = {variable.name: position if version == 2 else slot
                        for position, (slot, variable) in enumerate(self.variables.items(), 1)}

    def xml(self):
        token = " ".join([self.model, f"fmi{self.version}", f"nominal={self.abilities['nominal'] or 1}",
                          *self.interfaces, *(name for name, has in self.abilities.items() if has is True)])
        root = Element("fmiModelDescription", fmiVersion=f"{self.version}.0", modelName=self.model)
        root.set("guid" if self.version == 2 else "instantiationToken", token)
        if self.version == 2:
            root.set("numberOfEventIndicators", str(len(self.with_role(INDICATOR))))
        self.add_interfaces(root)
        if any(variable.unit for variable in self.variables.values()):
            add(add(add(root, "UnitDefinitions"), "Unit", name="m"), "BaseUnit", m=1)
        variables = add(root, "ModelVariables")
        for slot, variable in self.variables.items():
            self.add_variable(variables, slot, variable)
        self.add_structure(add(root, "ModelStructure"))
        indent(root)
        return tostring(root, encoding="UTF-8", xml_declaration=True)

    def with_role(self, *roles):
        return [variable for variable in self.variables.values() if variable.role in roles]

    def add_interfaces(self, root):
        has = self.abilities
        if self.version == 2:
            both, exchange = {"canGetAndSetFMUstate": has["restores"]}, {}
            cosimulation = {"canInterpolateInputs": has["interpolates"]}
        else:
            both, exchange = {"canGetAndSetFMUState": has["restores"]}, {"needsCompletedIntegratorStep": True}
            cosimulation = {"providesIntermediateUpdate": has["interpolates"],
                            "hasEventMode": has["event_mode"],
                            "mightReturnEarlyFromDoStep": has["early_return"]}
        if "exchange" in self.interfaces:
            add(root, "ModelExchange", modelIdentifier=self.model, **both, **exchange)
        if "cosimulation" in self.interfaces:
            add(root, "CoSimulation", modelIdentifier=self.model, **both, **cosimulation,
                canHandleVariableCommunicationStepSize=has["variable_step"])

    def add_variable(self, parent, slot, variable):
        role, tag = variable.role, TYPES[self.version][variable.type]
        common = {"name": variable.name.decode(), "valueReference": slot, "causality": ROLES[role][0],
                  "variability": ROLES[role][1], "initial": "exact" if role == STATE else None}
        typed = {"start": variable.start_text(), "unit": variable.unit and variable.unit.decode(),
                 "nominal": self.abilities["nominal"] if role in (STATE, INPUT, OUTPUT) else None,
                 "derivative": self.numbers[variable.name[len("der("):-1]] if role == RATE else None}
        if self.version == 2:
            add(add(parent, "ScalarVariable", **common), tag, **typed)
            return
        if role == INPUT and self.abilities["interpolates"] and "cosimulation" in self.interfaces:
            typed["intermediateUpdate"] = True
        text = typed.pop("start") if variable.type == STRING else None
        element = add(parent, tag, **common, **typed)
        if variable.elements:
            add(element, "Dimension", start=variable.elements)
        if text is not None:
            add(element, "Start", value=text)

    def dependencies(self, variable, initial):
        if not self.abilities["dependencies"]:
            return None
        names = set((variable.depends_on or b"").split())
        # In FMI 2, parameters are knowns only of the initial unknowns.
        if self.version == 2 and not initial:
            names -= {parameter.name for parameter in self.with_role(PARAMETER, TUNABLE)}
        return " ".join(map(str, sorted(self.numbers[name] for name in names)))

    def add_structure(self, structure):
        for group, tag, roles in [("Outputs", "Output", [STATE, OUTPUT, DISCRETE_OUTPUT]),
                                  ("Derivatives", "ContinuousStateDerivative", [RATE]),
                                  ("InitialUnknowns", "InitialUnknown", [RATE, OUTPUT, DISCRETE_OUTPUT]),
                                  (None, "EventIndicator", [INDICATOR])]:
            unknowns = [(self.numbers[variable.name], self.dependencies(variable, tag == "InitialUnknown"))
                        for variable in self.with_role(*roles)]
            if self.version == 3:
                for number, knowns in unknowns:
                    add(structure, tag, valueReference=number, dependencies=knowns)
            elif group and unknowns:
                parent = add(structure, group)
                for number, knowns in unknowns:
                    add(parent, "Unknown", index=number, dependencies=knowns)


def strict_fmu(folder, model, version=2, interface="cosimulation", name=None, **abilities):
    """Writes NAME.fmu, by default under the model's name, and gives its path.

    `interface` is "cosimulation", "exchange" or "both". The abilities, whose defaults are in ABILITIES:

      variable_step  steps may differ in length
      interpolates   input derivatives in FMI 2; in FMI 3, it asks for inputs at each stage of its inner steps
      restores       its state can be saved and restored
      event_mode     FMI 3: it leaves to the importer an event at which a step ends
      early_return   FMI 3: a step ends at the first event
      overshoots     with those two: it also returns at an event up to 10 us past the step's end
      dependencies   if false, the model structure does not say what depends on what
      nominal        that of each continuous state, input and output
    """
    if unknown := abilities.keys() - ABILITIES.keys():
        raise TypeError(f"there is no ability {unknown.pop()!r}; choose from {', '.join(ABILITIES)}")
    abilities = ABILITIES | abilities
    if version == 2 and (model == "vector" or abilities["event_mode"] or abilities["early_return"]):
        raise ValueError("arrays, event_mode and early_return are not in FMI 2; pass version=3")
    if ONE_INTERFACE.get(model, interface) != interface:
        raise ValueError(f"{model} has one interface; pass interface={ONE_INTERFACE[model]!r}")
    description = Description(model, version, INTERFACES[interface], abilities).xml()
    path = Path(folder, f"{(name or model).removesuffix('.fmu')}.fmu")
    platform = "linux64" if version == 2 else "x86_64-linux"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("modelDescription.xml", description)
        archive.writestr(f"binaries/{platform}/{model}.so", compiled()[0])
    return path
