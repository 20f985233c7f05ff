"""check_strict_fmus.py FOLDER: tests the strict FMUs. It needs the Python that has FMPy."""
import math
import sys

import fmpy
import numpy as np
from fmpy import fmi3
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu
from strict_fmus import strict_fmu

FOLDER = sys.argv[1]
IMPACT = math.sqrt(2 / 9.81)


def wheel_height(time):
    decay, frequency = 1000 / 80, math.sqrt(165000 / 40 - (1000 / 80) ** 2)
    swing = math.cos(frequency * time) + decay / frequency * math.sin(frequency * time)
    return 15000 / 165000 * (1 - math.exp(-decay * time) * swing)


# A model, its starting values, a time, and its values then.
SOLUTIONS = [
    ("chassis", {"force": 800}, 1, {"z": 1, "v": 2}),
    ("wheel", {}, 0.125, {"z": wheel_height(0.125)}),
    ("gain", {"u": 2, "k": 3, "b": 1}, 1, {"y": 7}),
    ("ramp", {}, 1, {"y": 1}),
    ("lag", {"x": 3, "u": 1, "tau": 0.5}, 1, {"x": 1 + 2 * math.exp(-2)}),
    ("integrator", {"u": 2}, 1, {"x": 2}),
    ("ball", {}, 1, {"bounces": 1, "h": 9.81 * (1 - IMPACT) * (0.7 * IMPACT - (1 - IMPACT) / 2)}),
    ("ball", {}, 3, {"bounces": 11, "h": 0, "v": 0}),
    ("stair", {}, 1, {"count": 3, "y": 3}),
    ("wrap", {}, 2.5, {"count": 2, "x": 0.5}),
    ("robertson", {}, 40, {"a": 0.7158270687, "c": 0.2841637457}),
    ("switch", {"flag": True, "number": -4, "level": 2.5}, 1,
     {"flag_out": 1, "number_out": -4, "level_out": 2.5}),
    ("vector", {}, 1, {"y": [2 / math.e, 4 / math.e, 6 / math.e]}),
    ("late", {}, 1, {"y": 298}),
    ("quitter", {"at": 0.45}, 1, {"y": 0.45}),
    ("blowup", {}, 0.5, {"x": 2}),
]
WAYS = [(2, "exchange", {}), (3, "exchange", {}), (2, "cosimulation", {}), (3, "cosimulation", {}),
        (3, "cosimulation", {"event_mode": True, "early_return": True, "nominal": 0.1})]


def check_solution(model, start, until, expected, version, interface, abilities):
    path = str(strict_fmu(FOLDER, model, version, interface, **abilities))
    assert validate_fmu(path) == [], (model, validate_fmu(path))
    # FMPy lets CVODE look past the stop time, which the standard forbids once the FMU has been told of it.
    rows = fmpy.simulate_fmu(path, start_values=start, stop_time=until, output_interval=until / 8,
                             relative_tolerance=1e-10, set_stop_time=interface != "exchange", validate=False,
                             use_event_mode=bool(abilities), early_return_allowed=bool(abilities))
    for name, value in expected.items():
        assert np.allclose(rows[-1][name], value, rtol=1e-6, atol=1e-9), (model, version, interface, rows[-1])
    if model == "ball" and abilities:
        assert abs(rows["time"] - IMPACT).min() < 1e-12


def started(model, version, interface, **abilities):
    """An instance that has left initialisation, and the list of what it logs."""
    folder = fmpy.extract(strict_fmu(FOLDER, model, version, interface, **abilities),
                          f"{FOLDER}/unpacked/{model}{version}")
    log = []
    instance = fmpy.instantiate_fmu(folder, fmpy.read_model_description(folder),
                                    logger=lambda *words: log.append(words[-1].decode()))
    if version == 2:
        instance.setupExperiment(stopTime=10)
    instance.enterInitializationMode(**({"stopTime": 10} if version == 3 else {}))
    instance.exitInitializationMode()
    if version == 3:
        instance.setReal, instance.getReal = instance.setFloat64, instance.getFloat64
    return instance, log


def go_back(fmu):
    saved = fmu.getFMUState()
    fmu.doStep(0, 1)
    fmu.doStep(1, 1)
    fmu.setFMUState(saved)


def integrate(fmu, *times):
    (fmu.newDiscreteStates if hasattr(fmu, "newDiscreteStates") else fmu.updateDiscreteStates)()
    fmu.enterContinuousTimeMode()
    for time in times:
        fmu.setTime(time)
        fmu.completedIntegratorStep()


# An interface, abilities, calls to a gain (whose y, u, k and b are 0 to 3), and what it must say of them.
BREACHES = [
    ("cosimulation", {}, lambda fmu: (fmu.setReal([1], [1]), fmu.getReal([0])), "no Get may follow a Set"),
    ("cosimulation", {}, lambda fmu: fmu.setReal([3], [1]), "only inputs and tunable parameters"),
    ("cosimulation", {}, lambda fmu: fmu.doStep(1e-9, 1), "not where the last one ended"),
    ("cosimulation", {}, lambda fmu: fmu.doStep(0, 0), "not above 0"),
    ("cosimulation", {}, lambda fmu: fmu.doStep(0, 11), "past the stop time"),
    ("cosimulation", {}, lambda fmu: fmu.exitInitializationMode(), "not allowed in step mode"),
    ("cosimulation", {}, go_back, "noSetFMUStatePriorToCurrentPoint"),
    ("cosimulation", {"restores": False}, go_back, "does not declare"),
    ("cosimulation", {"variable_step": False}, lambda fmu: (fmu.doStep(0, 1), fmu.doStep(1, 2)),
     "length changes"),
    ("exchange", {}, lambda fmu: fmu.enterContinuousTimeMode(), "must be updated"),
    ("exchange", {}, lambda fmu: (integrate(fmu), fmu.setReal([2], [1])), "only continuous inputs"),
    ("exchange", {}, lambda fmu: integrate(fmu, 1, 2, 0.5), "0.5 is before 1"),
]


def check_breach(version, interface, abilities, calls, complaint):
    instance, log = started("gain", version, interface, **abilities)
    try:
        calls(instance)
    except FMICallException:
        assert complaint in log[-1], log
    else:
        raise AssertionError(f"FMI {version} did not say: {complaint}")
    instance.freeInstance()
    assert ("never freed" in log[-1]) == (calls is go_back and not abilities), log


def check_input_derivatives():
    instance, _ = started("integrator", 2, "cosimulation")
    instance.setRealInputDerivatives([2], [1], [3])
    instance.doStep(0, 2)
    assert np.allclose(instance.getReal([0, 2]), [6, 6])


def check_intermediate_updates():
    folder = fmpy.extract(strict_fmu(FOLDER, "integrator", 3), f"{FOLDER}/unpacked/intermediate")
    token = fmpy.read_model_description(folder).guid
    instance = fmi3.FMU3Slave(guid=token, unzipDirectory=folder, modelIdentifier="integrator")
    update = fmi3.fmi3IntermediateUpdateCallback(lambda _, time, *flags: instance.setFloat64([2], [3 * time]))
    # FMPy's own `instantiate` cannot pass requiredIntermediateVariables.
    instance.component = instance.fmi3InstantiateCoSimulation(
        b"integrator", token.encode(), None, False, False, False, False, (fmi3.fmi3ValueReference * 1)(2), 1,
        None, fmi3.fmi3LogMessageCallback(), update)
    instance.enterInitializationMode()
    instance.exitInitializationMode()
    instance.doStep(0, 2)
    assert np.allclose(instance.getFloat64([0, 2]), [6, 6])


for solution in SOLUTIONS:
    for way in WAYS:
        if (solution[0], way[0]) != ("vector", 2) and (solution[0], way[1]) != ("robertson", "cosimulation"):
            check_solution(*solution, *way)
for breach in BREACHES:
    check_breach(2, *breach)
    check_breach(3, *breach)
check_input_derivatives()
check_intermediate_updates()
