"""Models whose reports both the end-to-end tests and the browser's look at."""
import json

from harness import BIN, aggsim, write

# It would end a script, an attribute, a comment or a label of Graphviz, and then fetch or run something.
HOSTILE = """</script>--></title>"'><img id=planted src=planted.png onerror=alert(1)>&amp;\\N{}"""
HOSTILE_FILE = """"'>--><img id=planted>&lt;\\N"""


def report_of(folder, model, *words, **options):
    """Runs the model with --out, and gives the path of its report."""
    aggsim("run", model, "--out", folder / "out", *words, **options)
    return folder / "out" / "report.html"


def hostile_model(folder):
    """HOSTILE is its name, a class of a tally, and the value of a parameter. The graph shows HOSTILE_FILE."""
    write(folder, HOSTILE_FILE, f"#!/bin/sh\nexec '{BIN}/aggsim-example-queue'\n", executable=True)
    write(folder, "rows.csv", 'time,kind\n1,"{0}"\n2,"{0}"\n2,plain\n'.format(HOSTILE.replace('"', '""')))
    return write(folder, "hostile.yaml", f"""
        name: {json.dumps(HOSTILE)}
        parameters:
          note: {json.dumps(HOSTILE)}
          work: 1
        aggregates:
          door: {{type: source, params: {{file: rows.csv}}}}
          прилавок: {{type: station, params: {{service: $work}}}}
          kinds: {{type: tally, params: {{value: age, by: kind}}}}
          odd: {{command: [{json.dumps("./" + HOSTILE_FILE)}], params: {{service: 1}}}}
        links: [door.out -> прилавок.in, прилавок.out -> kinds.in, kinds.out -> odd.in]
        """)


def large_model(folder):
    """250 cells of four aggregates, in one process. cell[137].finish is the busiest."""
    write(folder, "cell.yaml", """
        parameters: {time: 5}
        aggregates:
          door: {type: source, params: {interval: exponential(10)}}
          cut: {type: station, params: {service: exponential(4)}}
          move: {type: delay, params: {time: 3}}
          finish: {type: station, params: {service: exponential($time)}}
        links: [door.out -> cut.in, cut.out -> move.in, move.out -> finish.in, finish.out -> self.out]
        """)
    return write(folder, "plant.yaml", """
        clock: {unit: 1 min, origin: 2026-03-02 00:00, warmup: 1 d, until: 7 d}
        parameters: {cells: 250}
        aggregates:
          cell:
            model: cell.yaml
            count: $cells
            group: all
            params:
              time: $(if(index == 137, 9.2, 4 + index % 3))
          shipped: {type: sink, group: all}
        links: ["cell[*].out -> shipped.in"]
        """)
