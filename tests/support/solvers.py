"""Models with a solver, around the FMUs of strict_fmus."""
import json
import math

from harness import aggsim, write
from strict_fmus import strict_fmu

FALL = math.sqrt(2 / 9.81)
# When a ball that is dropped from 1 m lands, if it keeps 0.7 of its speed.
IMPACTS = [FALL * (1 + 2 * sum(0.7 ** k for k in range(1, n + 1))) for n in range(8)]
BALL = {"states": {"h": 1, "v": 0}, "rates": {"h": "v", "v": -9.81},
        "events": {"bounce": {"when": "h < 0", "set": {"v": "-0.7 * v"}}}}
CAR = ["chassis.z -> wheel.z_above", "chassis.v -> wheel.v_above", "wheel.force -> chassis.force"]
# SciPy's Radau at 1e-11.
CAR_HEIGHT_AT_300_MS = 0.125667576


def alone(kind, **params):
    return {"type": kind, "params": params}


def member(kind, **params):
    return {**alone(kind, **params), "solver": "all"}


def strict(folder, kind, version=2, interface="cosimulation", params=None, solver=True, **abilities):
    """The aggregate of a strict FMU."""
    name = "_".join([kind, str(version), interface, *(f"{key}{value}" for key, value in abilities.items())])
    file = strict_fmu(folder, kind, version, interface, name=name, **abilities)
    return (member if solver else alone)("fmu", file=str(file), **(params or {}))


def save(folder, aggregates, links=(), until=1, clock=None, **solver):
    """With `solver`, the model has the solver "all"."""
    model = {"clock": {"until": until, **(clock or {})}, "aggregates": aggregates, "links": list(links)}
    return write(folder, "model.yaml", json.dumps(model | ({"solvers": {"all": solver}} if solver else {})))


class Run:
    """A run of such a model, with the signals of the outputs in `seen`."""

    def __init__(self, folder, aggregates, links=(), seen=(), **rest):
        links = [*links, *({"from": port, "to": "run.stop", "delay": "9999 d"} for port in seen)]
        trace = folder / "trace.jsonl"
        done = aggsim("run", save(folder, aggregates, links, **rest), "--json", "--trace", trace)
        self.said = done.stderr
        self.results = json.loads(done.stdout)
        self.statistics = self.results["statistics"]
        self.signals = [json.loads(line) for line in trace.read_text().splitlines()]

    def times(self, port):
        return [signal["time"] for signal in self.signals if signal["from"] == port]

    def values(self, port):
        """By time, the last that was sent then."""
        return {signal["time"]: next(iter(signal["value"].values()))
                for signal in self.signals if signal["from"] == port}

    def last(self, port):
        return list(self.values(port).values())[-1]

    def count(self, name):
        return self.statistics[name]["count"]


def failure(folder, aggregates, links=(), status=1, **rest):
    """What a run says as it fails, or with status 2 what `check` says."""
    return aggsim("run" if status == 1 else "check", save(folder, aggregates, links, **rest),
                  status=status).stderr
