"""Short ways to write and run models of entities, with every time in hours from Monday, 5 January 2026."""
import json

from harness import aggsim, run, write

CLOCK = "{unit: 1 h, origin: 2026-01-05, until: 1 week}"


def model(folder, aggregates, links, clock=CLOCK):
    """`aggregates` maps a name to its type and parameters, or to all its keys. `exit` is a sink."""
    lines = [f"clock: {clock}", "aggregates:", "  exit: {type: sink}"]
    for name, text in aggregates.items():
        kind, _, params = text.partition(" ")
        lines.append(f"  {name}: " + (text if text[0] == "{" else f"{{type: {kind}, params: {{{params}}}}}"))
    return write(folder, "model.yaml", "\n".join([*lines, f"links: {json.dumps(links)}", ""]))


def line(folder, door, part, ports=("in", "out"), **options):
    """A source with those parameters feeds the aggregate `part`, which feeds a sink."""
    return model(folder, {"door": f"source {door}", "part": part},
                 [f"door.out -> part.{ports[0]}", f"part.{ports[1]} -> exit.in"], **options)


def sent(path, output, *words):
    """(time, n) for each entity that left by the output, where it was the nth that its source made."""
    trace = path.with_name("trace.jsonl")
    run(path, "--trace", trace, "--group", "all", *words)
    signals = map(json.loads, trace.read_text(encoding="utf-8").splitlines())
    return [(one["time"], one["value"]["id"] % 10**12) for one in signals if one["from"] == output]


def figures(path, *words):
    return run(path, "--group", "all", *words)["statistics"]


def mistakes(path):
    return aggsim("check", path, "--group", "all", status=2).stderr
