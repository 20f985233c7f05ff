"""Whatever a host sends, the run fails by name, and the coordinator neither crashes nor hangs."""
import pytest

import bare_hosts
from harness import aggsim, run

FIRST = "its first message must be a Hello, numbered 1"
NO_ENVELOPE = "it is not an aggsim.v1.Envelope"
NO_DEFINITION = '"own.Thing", which has no definition'
BAD_TIME = "a time is out of range"

EXPLANATIONS = {
    "garbage_for_hello": FIRST,
    "garbage_before_hello": FIRST,
    "empty_for_hello": FIRST,
    "ready_for_hello": FIRST,
    "hello_misnumbered": FIRST,
    "hello_in_two_frames": FIRST,
    "hello_twice": "Hello came",
    "other_version": "speaks version 2 of the protocol",
    "other_token": "the token in Hello is not that of this run",
    "other_name": 'not waiting for a host named "other"',
    "no_types": "its Hello names no type",

    "garbage_for_ready": NO_ENVELOPE,
    "report_for_ready": "Report came out of turn",
    "ready_twice": "Ready came",
    "ready_without_aggregates": "its Ready has 0 aggregates, and Setup had 1",
    "ready_without_ports": "gives an aggregate no ports",
    "port_twice": 'two outputs are named "out"',
    "undefined_type": NO_DEFINITION,
    "garbage_definition": "is no FileDescriptorSet",
    "definition_of_another": NO_DEFINITION,
    "circular_definition": NO_DEFINITION,

    "garbage_for_report": NO_ENVELOPE,
    "gap": "it has the number 4 where 3 was due",
    "extra_frame": "more than one frame",
    "empty_envelope": "an empty envelope came where a Report was due",
    "results_for_report": "Results came where a Report was due",
    "dies": "exited with status 3",
    "bad_time_in_failure": BAD_TIME,
    "bad_next": BAD_TIME,
    "no_last": "which tag it served last",
    "stale_last": "as the last tag that it served, but sent a signal",
    "last_past_horizon": "which is not before its horizon",
    "stands_still": "makes no progress",
    "creeps_by_nanoseconds": "makes no progress",
    "creeps_by_microsteps": "makes no progress",
    "drops_inputs": "has inputs that it has not served",
    "sends_in_past": "sent a signal in the past",
    "breaks_promise": "broke its promise to be quiet until 1000 s",
    "runs_ahead": "which is not before its horizon",

    "ragged": "the columns of its signals differ in length",
    "sizes_too_large": "do not add up",
    "sizes_too_small": "do not add up",
    "unknown_port": "output 4294967295, which Connect did not ask for",
    "bad_nanos": BAD_TIME,
    "bad_seconds": BAD_TIME,

    "garbage_for_results": NO_ENVELOPE,
    "report_for_results": "Report came out of turn",
    "results_of_none": "its Results do not match its Setup",
    "results_of_two": "its Results do not match its Setup",
    "bad_local_time": BAD_TIME,
    "statistic_of_no_kind": "is of no known kind",
    "broken_series": "has a broken series",
    "statistic_twice": 'two statistics are named "n"',
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return bare_hosts.prepare(tmp_path_factory.mktemp("hosts"))


def failure_of(folder, fault, *words, **keys):
    model = bare_hosts.line_through(folder, f"command: [./faulty.py, {fault}]", **keys)
    errors = aggsim("run", model, *words, status=1, timeout=60).stderr
    assert "Traceback" not in errors
    return errors[errors.index("aggsim: "):]


@pytest.mark.parametrize("fault", EXPLANATIONS)
def test_a_fault_fails_the_run_and_names_the_host(folder, fault):
    message = failure_of(folder, fault)
    assert '"belt"' in message
    assert EXPLANATIONS[fault] in message


def test_a_second_report_fails_the_run(folder):
    # What it is taken for depends on whether the next message to the host has gone out.
    assert '"belt"' in failure_of(folder, "report_twice")


def test_a_bad_payload_is_traced_back_from_its_receiver(folder):
    message = failure_of(folder, "bad_payload")
    assert 'sink "exit" failed at model time 5 s: on the input "in"' in message
    assert 'it came from "belt"' in message


def test_a_bad_payload_in_the_trace_names_its_sender(folder):
    # A delay on the link keeps the signal from its receiver, who might complain first.
    model = bare_hosts.line_through(folder, "command: [./faulty.py, bad_payload]")
    slow_link = "{from: belt.out, to: exit.in, delay: 1 h}"
    model.write_text(model.read_text().replace("belt.out -> exit.in", slow_link))
    errors = aggsim("run", model, "--trace", folder / "trace.jsonl", status=1).stderr
    assert '"belt.out" sent a malformed signal at 5 s: it is no aggsim.v1.Entity' in errors


def test_a_bad_payload_on_a_link_that_converts_units_names_its_sender(folder):
    target = "{type: formula, params: {inputs: [in], value: '1', units: {in: m}}}"
    message = failure_of(folder, "bad_real", target=target)
    assert '"belt" sent a malformed signal (it is no aggsim.v1.Real)' in message


def test_the_test_host_is_sound_without_a_fault(folder):
    model = bare_hosts.line_through(folder, "command: [./faulty.py, none]")
    assert run(model)["statistics"]["exit.arrived"] == {"count": 48}
