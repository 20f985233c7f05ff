"""Our importer against the official headers, an FMU that another tool built, and another importer."""
import json
import os
import re
import subprocess

import pytest
from gadgets import fmu, mistakes, model, signals, table
from harness import BUILD, ROOT, run, write

# Our enumerations and our structure have other names, so each is first replaced by the standard's.
COMPARISON = """
    #include <fmi2FunctionTypes.h>
    #include <fmi3FunctionTypes.h>
    #include <type_traits>
    #include "aggregates/fmu/fmi.hpp"
    using namespace aggsim::fmu;

    template <class S, class T> struct Official { using type = T; };
    template <class S, class T> using Of = typename Official<S, T>::type;
    template <class S> struct Official<S, Status> { using type = S; };
    template <class S> struct Official<S, fmi2::Interface> { using type = fmi2Type; };
    template <class S> struct Official<S, fmi2::EventInfo> { using type = fmi2EventInfo; };
    template <class S> struct Official<S, fmi2::Question> { using type = fmi2StatusKind; };
    template <class S> struct Official<S, fmi3::IntervalQualifier> { using type = fmi3IntervalQualifier; };
    template <class S>
    struct Official<S, const fmi2::Callbacks> { using type = const fmi2CallbackFunctions; };
    template <class S, class T> struct Official<S, T*> { using type = Of<S, T>*; };
    template <class S, class T> struct Official<S, const Function<T>> { using type = Of<S, T>; };
    template <class S, class T> struct Official<S, Function<T>> { using type = Of<S, T>; };
    template <class S, class R, class... A>
    struct Official<S, R(A...)> { using type = Of<S, R>(Of<S, A>...); };
    template <class S, class R, class... A>
    struct Official<S, R(A..., ...)> { using type = Of<S, R>(Of<S, A>..., ...); };

    #define FUNCTION(fmi, ours, theirs) \\
      static_assert(std::is_same_v<Of<fmi##Status, decltype(fmi::ours)>, theirs##TYPE>);
    #define VALUE(ours, theirs) static_assert(int(ours) == int(theirs) && sizeof(ours) == sizeof(theirs));
    #define FIELD(ours, theirs) \\
      static_assert(offsetof(fmi2::Callbacks, ours) == offsetof(fmi2CallbackFunctions, theirs)); \\
      static_assert(std::is_same_v<Of<fmi2Status, decltype(fmi2::Callbacks::ours)>, \\
                                   std::remove_const_t<decltype(fmi2CallbackFunctions::theirs)>>);
    #define INFO(ours, theirs) \\
      static_assert(offsetof(fmi2::EventInfo, ours) == offsetof(fmi2EventInfo, theirs)); \\
      static_assert(std::is_same_v<decltype(fmi2::EventInfo::ours), decltype(fmi2EventInfo::theirs)>);

    INFO(again, newDiscreteStatesNeeded) INFO(terminate, terminateSimulation)
    INFO(nominals_changed, nominalsOfContinuousStatesChanged) INFO(next_event, nextEventTime)
    INFO(states_changed, valuesOfContinuousStatesChanged) INFO(has_next_event, nextEventTimeDefined)
    VALUE(fmi2::Interface::model_exchange, fmi2ModelExchange)
    FIELD(log, logger) FIELD(allocate, allocateMemory) FIELD(release, freeMemory)
    FIELD(step_finished, stepFinished) FIELD(environment, componentEnvironment)
    VALUE(Status::ok, fmi2OK) VALUE(Status::warning, fmi2Warning) VALUE(Status::discard, fmi2Discard)
    VALUE(Status::error, fmi2Error) VALUE(Status::fatal, fmi2Fatal) VALUE(Status::pending, fmi2Pending)
    VALUE(Status::ok, fmi3OK) VALUE(Status::warning, fmi3Warning) VALUE(Status::discard, fmi3Discard)
    VALUE(Status::error, fmi3Error) VALUE(Status::fatal, fmi3Fatal)
    VALUE(fmi2::Interface::co_simulation, fmi2CoSimulation) VALUE(fmi2::Question::terminated, fmi2Terminated)
    VALUE(fmi2::Question::last_successful_time, fmi2LastSuccessfulTime)
    VALUE(fmi3::IntervalQualifier::changed, fmi3IntervalChanged)
    """

TANK = """
    from pythonfmu import Boolean, Fmi2Causality as Cause, Fmi2Slave, Integer, Real, String
    from pythonfmu import Fmi2Variability as Varies

    class Tank(Fmi2Slave):
        def __init__(self, **options):
            super().__init__(**options)
            self.flow, self.leak, self.level = 0.0, 0.1, 0.0
            self.steps, self.full, self.state = 0, False, "low"
            self.register_variable(Real("flow", causality=Cause.input))
            self.register_variable(Real("leak", causality=Cause.parameter, variability=Varies.fixed))
            self.register_variable(Real("level", causality=Cause.output))
            for kind, name in (Integer, "steps"), (Boolean, "full"), (String, "state"):
                self.register_variable(kind(name, causality=Cause.output, variability=Varies.discrete))

        def do_step(self, time, length):
            self.level += (self.flow - self.leak * self.level) * length
            self.steps += 1
            self.full = self.level > 3
            self.state = "high" if self.full else "low"
            return True
    """

IN_FMPY = """
    import json, sys, fmpy
    start = {"flow": 2, "leak": 0.25}
    rows = fmpy.simulate_fmu(sys.argv[1], stop_time=4, output_interval=0.5, start_values=start)
    print(json.dumps([[float(row["time"]), float(row["level"])] for row in rows]))
    """


def test_our_declarations_are_those_of_the_official_headers(peers, tmp_path):
    header = (ROOT / "aggregates/fmu/fmi.hpp").read_text()
    functions = re.findall(r'(\w+)\{\s*"((fmi[23])\w+)"\}', header)
    common = re.findall(r"> (\w+);", re.search(r"struct CommonFunctions \{(.*?)\}", header, re.DOTALL)[1])
    for names in re.findall(r"CommonFunctions common\{(.*?)\};", header, re.DOTALL):
        functions += [(f"common.{ours}", *theirs)
                      for ours, theirs in zip(common, re.findall(r'"((fmi[23])\w+)"', names), strict=True)]
    assert len(functions) == header.count('"fmi')
    checks = "\n".join(f"FUNCTION({version}, {ours}, {theirs})" for ours, theirs, version in functions)
    source = write(tmp_path, "comparison.cpp", COMPARISON + checks)
    subprocess.run(["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}", f"-I{peers}/include/FMI2",
                    f"-I{peers}/include/FMI3", source], check=True)


@pytest.fixture(scope="module")
def tank(peers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tank")
    script = write(folder, "tank.py", TANK)
    subprocess.run([peers / "bin/pythonfmu", "build", "-f", script], cwd=folder, check=True)
    return folder / "Tank.fmu"


@pytest.fixture
def with_python(peers):
    """The environment in which an FMU of PythonFMU loads."""
    return os.environ | {"LD_PRELOAD": str(peers / "lib/libpython3.11.so.1.0"), "PYTHONHOME": str(peers)}


def tank_model(folder, tank):
    parts = {"tank": fmu(tank, period=0.5, start={"leak": 0.25}), "tap": table({0: 2}),
             "p": {"type": "probe"}}
    return model(folder, parts, ["tap.out -> tank.flow", "tank.level -> p.in"],
                 watch=["tank.steps", "tank.full", "tank.state"], until=4)


def test_an_fmu_of_pythonfmu_gives_what_it_gives_in_fmpy(peers, tank, with_python, tmp_path):
    sent = signals(tank_model(tmp_path, tank), env=with_python)
    theirs = subprocess.check_output([peers / "bin/python", write(tmp_path, "peer.py", IN_FMPY), tank])
    assert sent["tank.level"] == [tuple(row) for row in json.loads(theirs)]
    assert [sent[f"tank.{port}"][-1][1] for port in ("steps", "full", "state")] == ["8", True, "high"]


def test_an_fmu_of_pythonfmu_can_be_replicated(tank, with_python, tmp_path):
    results = run(tank_model(tmp_path, tank), "--replications", 3, "--jobs", 1, env=with_python)
    last = results["scenarios"][0]["statistics"]["p.value"]["last"]
    assert last["n"] == 3 and last["estimate"] == pytest.approx(8 * (1 - 0.875 ** 8))


def test_an_fmu_that_needs_python_says_how_to_give_it_one(tank, tmp_path):
    assert "LD_PRELOAD" in mistakes(tank_model(tmp_path, tank))


def test_fmpy_finds_no_fault_in_the_description_of_our_example(peers):
    check = "import sys, fmpy.validation as v; sys.exit('\\n'.join(v.validate_fmu(sys.argv[1])) or None)"
    subprocess.run([peers / "bin/python", "-c", check, BUILD / "lib/aggsim/oven.fmu"], check=True)


def test_the_strict_fmus_are_valid_and_exact_in_fmpy_and_refuse_forbidden_calls(peers, tmp_path):
    subprocess.run([peers / "bin/python", "-B", ROOT / "tests/peers/check_strict_fmus.py", tmp_path],
                   env=os.environ | {"PYTHONPATH": str(ROOT / "tests/support")}, check=True)
