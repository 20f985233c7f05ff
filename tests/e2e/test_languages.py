"""Activities, grouped events, before and after, and preemption give one result in C++, C and Python."""
import json

import pytest
from harness import BUILD, CONFIGS, ROOT, run, traced, write

PYTHON = ROOT / "aggregates/examples/python"
C_TWINS = BUILD / "tests/test-c-twins"
CLINICS = ["aggsim-example-clinic", C_TWINS, PYTHON / "clinic.py"]


def values_from(trace, sender):
    signals = map(json.loads, trace.splitlines())
    return [signal["value"] for signal in signals if signal["from"] == sender]


@pytest.mark.parametrize("words", [["--set", "barbers=5"], ["--step", "5 min"]])
@pytest.mark.parametrize("way", ["activities", "events"])
def test_the_shop_has_one_trace_and_one_count_of_tests(tmp_path, way, words):
    def outcome(command):
        text = (CONFIGS / f"methods/{way}.yaml").read_text().replace("aggsim-example-shop", str(command))
        results = run(write(tmp_path, "shop.yaml", text), "--trace", tmp_path / "trace.jsonl", *words)
        return (results["statistics"], results["aggregates"]["shop"]["condition_tests"],
                (tmp_path / "trace.jsonl").read_bytes())

    expected = outcome("aggsim-example-shop")
    assert expected[0]["exit.age"]["count"] > 500 and expected[0]["exit.age"]["max"] > 25
    assert outcome(C_TWINS) == expected
    assert outcome(PYTHON / "shop.py") == expected


def test_events_that_are_placed_beside_another_ignore_their_priorities(tmp_path):
    script = write(tmp_path, "placing.py", """
        from aggsim import Aggregate, Entity, Event, Input, Output, Real, serve

        class Placing(Aggregate):
            out = Output(Real)
            low = Event(lambda self: self.out.send(0), priority=-1)
            middle = Event(lambda self: self.out.send(1))
            high = Event(lambda self: self.out.send(2), priority=1)

            @Input(Entity, name="in")
            def place(self, entity):
                self.middle.after(1)
                self.low.before(self.middle)
                self.high.after(self.middle)

        serve(Placing)
        """)
    traces = [traced(write(tmp_path, "m.yaml", f"""
        aggregates:
          door: {{type: source, params: {{times: [0, 0.5, 4]}}}}
          events: {{command: {command}, type: placing}}
          seen: {{type: probe}}
        links: [door.out -> events.in, events.out -> seen.in]
        """), tmp_path)[1] for command in (BUILD / "tests/test-placing", C_TWINS, script)]
    assert [value["value"] for value in values_from(traces[0], "events.out")] == [0, 1, 2] * 2
    assert traces == [traces[0]] * 3


def clinic(folder, command, arrivals, params):
    return write(folder, "clinic.yaml", f"""
        aggregates:
          door: {{type: source, params: {arrivals}}}
          clinic: {{command: {command}, type: clinic, params: {params}}}
          triage: {{type: router, params: {{by: name, to: "if(rank > 0, 'urgent', 'other')",
                                           routes: [urgent, other]}}}}
          urgent: {{type: sink}}
          other: {{type: sink}}
        links: [door.out -> clinic.in, clinic.out -> triage.in, triage.urgent -> urgent.in,
                triage.other -> other.in]
        """)


@pytest.mark.parametrize("command", CLINICS)
def test_a_treatment_that_is_broken_off_goes_on_where_it_stopped(tmp_path, command):
    # The first is treated from 0 to 3, and again from 13 to 20.
    arrivals = "{times: [0, 3], attributes: {rank: now}}"
    model = clinic(tmp_path, command, arrivals, "{urgency: rank, service: 10}")
    statistics, trace = traced(model, tmp_path)
    assert (statistics["urgent.age"]["max"], statistics["other.age"]["max"]) == (10, 20)
    assert (statistics["clinic.spell"]["max"], statistics["clinic.doctor.preempted"]["count"]) == (3, 1)
    urgent, other = values_from(trace, "clinic.out")
    assert other["attributes"]["displaced_by"] == int(urgent["id"])


@pytest.mark.parametrize("interval, service", [("exponential(1)", "exponential(2.6)"),
                                               ("uniform_int(0, 2)", "uniform_int(0, 5)")])
def test_the_clinic_has_one_trace_also_with_many_ties(tmp_path, interval, service):
    arrivals = f'{{interval: "{interval}", limit: 3000, attributes: {{rank: "uniform_int(0, 3)"}}}}'
    params = f'{{doctors: 3, urgency: rank, service: "{service}"}}'
    outcomes = [traced(clinic(tmp_path, command, arrivals, params), tmp_path) for command in CLINICS]
    statistics = outcomes[0][0]
    assert statistics["clinic.doctor.preempted"]["count"] == statistics["clinic.spell"]["count"] > 500
    assert statistics["urgent.age"]["count"] + statistics["other.age"]["count"] == 3000
    assert outcomes == [outcomes[0]] * 3


def test_times_in_the_clinic_are_those_of_a_queue_with_preemptive_resume_priorities(tmp_path):
    # In M/M/1 with a mean service of 1, and loads of 0.3 for each class, the urgent spend 1 / (1 - 0.3), and
    # the others 1 / ((1 - 0.3) * (1 - 0.6)). Without preemption they would spend 1.86 and 3.14.
    arrivals = '{interval: exponential(1 / 0.6), limit: 200000, attributes: {rank: "uniform_int(0, 1)"}}'
    model = clinic(tmp_path, CLINICS[0], arrivals, "{urgency: rank, service: exponential(1)}")
    statistics = run(model)["statistics"]
    assert statistics["urgent.age"]["mean"] == pytest.approx(1 / 0.7, rel=0.02)
    assert statistics["other.age"]["mean"] == pytest.approx(1 / (0.7 * 0.4), rel=0.04)
