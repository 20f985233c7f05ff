"""Models whose reports both the end-to-end tests and the browser's look at."""
import json

from harness import BIN, CONFIGS, aggsim, write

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


def district_model(folder):
    """Twelve houses, each linked to an input of its own at `total`; a meter that runs; and a record."""
    names = ", ".join(f"h{at}" for at in range(12))
    return write(folder, "district.yaml", f"""
        clock: {{unit: 1 h, origin: 2026-01-05, until: 2 d}}
        parameters: {{power: 2, colour: 1}}
        aggregates:
          house: {{type: table, count: 12, params: {{points: {{0: $power, 7: $index, 9: 1}}, repeat: 24}}}}
          total: {{type: formula, params: {{inputs: [{names}], value: {names.replace(",", " +")}}}}}
          load: {{type: probe, params: {{units: {{in: kW}}}}}}
          meter: {{type: ode, params: {{inputs: [p], states: {{used: 0}}, rates: {{used: p}}, period: 1}}}}
          energy: {{type: probe, params: {{units: {{in: kWh}}}}}}
        links:
          - {{for: i in 0..11, from: "house[$i].out", to: total.h$i}}
          - total.out -> load.in
          - total.out -> meter.p
          - meter.used -> energy.in
        records:
          feeder: {{from: total.out}}
        """)


def decision_model(folder):
    """Desks cost rent, and the mean wait must be short. A customer's class is the number of desks."""
    return write(folder, "bank.yaml", """
        clock: {unit: 1 min, until: 500}
        parameters: {desks: 3, service_minutes: 2, weekly_rent_of_a_desk: 10, colour: 0}
        aggregates:
          door: {type: source, params: {interval: exponential(1)}}
          desk: {type: station, params: {service: exponential($service_minutes), channels: $desks}}
          meter: {type: tally, params: {value: wait, by: $desks}}
          exit: {type: sink}
        links: [door.out -> desk.in, desk.out -> meter.in, meter.out -> exit.in]
        outputs:
          cost: $weekly_rent_of_a_desk * $desks - $service_minutes
        goal: {minimise: run.cost, subject_to: [desk.wait.mean <= 0.5]}
        """)


def loop_model(folder):
    """One entity goes round two processes, at a round trip for each event."""
    return write(folder, "loop.yaml", """
        clock: {until: 3000}
        aggregates:
          door: {type: source, params: {times: [0]}}
          ping: {type: station, params: {service: exponential(1)}}
          pong: {type: station, params: {service: exponential(1)}}
        links: [door.out -> ping.in, ping.out -> pong.in, pong.out -> ping.in]
        """)


SHOP = CONFIGS / "barbershop.yaml"
MAKERS = {
    "small": lambda folder: report_of(folder, SHOP),
    "swept": lambda folder: report_of(folder, SHOP, "--sweep", "barbers=1,2,3,4", "--replications", 20),
    "grid": lambda folder: report_of(folder, CONFIGS / "call_centre.yaml", "--replications", 3,
                                     "--sweep=peak_staff=12,20", "--sweep=patience=1,2 min,exponential(3)"),
    "loop": lambda folder: report_of(folder, loop_model(folder)),
    "large": lambda folder: report_of(folder, large_model(folder)),
    "hostile": lambda folder: report_of(folder, hostile_model(folder), "--sweep", "work=1,2",
                                        "--sweep", "note=</script><img id=planted src=x>,<!--,\"'"),
    "district": lambda folder: report_of(folder, district_model(folder), "--sweep=power=2,4",
                                         "--sweep=colour=1,2"),
    "decision": lambda folder: report_of(folder, decision_model(folder), "--sweep=desks=2,3,4",
                                         "--replications=10",
                                         "--sweep=service_minutes=1.5,2,2.5",
                                         "--sweep=weekly_rent_of_a_desk=10"),
}
