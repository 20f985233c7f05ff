"""`aggsim conform` passes sound hosts, and catches each faulty one with the right explanation."""
import re

import pytest

import bare_hosts
from harness import aggsim

ANSWERS = "answers each message"
PAST = "sends nothing in the past"
HORIZON = "stays before its horizon"
NEXT = "reports the right next and last tags"
WINDOWS = "gives the same results wherever windows end"
BUDGETS = "keeps to budgets"
STEPS = "follows a fixed step"
GROUPS = "gives the same results in a group as apart"
GOODBYE = "exits on Goodbye"

# For each fault: the one check that it fails, and words of the explanation.
FINDINGS = {
    "sends_in_past": (PAST, "sent a signal in the past: at 0 s"),
    "serves_horizon": (HORIZON, "which is not before its horizon"),
    "runs_ahead": (HORIZON, "which is not before its horizon"),
    "breaks_promise": ("keeps its promises", "broke its promise to be quiet until 1000 s"),
    "no_next": (NEXT, "gave no next tag, but then served"),
    "late_next": (NEXT, "as its next tag, but then served"),
    "forgets_kept_inputs": (NEXT, "although it has yet to serve its input"),
    "stands_still": (NEXT, "makes no progress"),
    "differs_by_process": ("gives the same results in two processes", "where in the first run it had sent"),
    "slows_each_window": (WINDOWS, "(in windows of one tag)"),
    "counts_windows": (WINDOWS, 'gave the statistic {name: "busy"'),
    "slows_when_cut_short": (BUDGETS, "(with the least budget of output)"),
    "ignores_budget": (BUDGETS, "spent its budget of output"),
    "ignores_connect": ("reports only linked outputs", "which Connect did not ask for"),
    "ignores_stops": ("obeys stop links", "(with a stop link on each output)"),
    "remembers_runs": ("starts afresh at a new Setup", "(after another run in the same process)"),
    "fails_on_goodbye": (GOODBYE, "exited with status 4 on Goodbye"),
    "dies": (ANSWERS, "exited with status 3"),
    "ragged": (ANSWERS, "the columns of its signals differ in length"),
    "bad_payload": (ANSWERS, "that is no aggsim.v1.Entity"),
    "report_for_results": (ANSWERS, "answered Finish with Report"),
    "results_of_two": (ANSWERS, "its Results do not match its Setup"),
    "undefined_type": (ANSWERS, "which has no definition"),
    "other_version": ("introduces itself", "speaks version 2"),
}
# These also make a difference when a budget cuts a window short.
ALSO_BUDGETS = {"slows_each_window", "counts_windows"}

SETTINGS = {
    "source": ["interval=exponential(3)"],
    "station": ["service=uniform(1, 5)", "discipline=priority", "preempt=true", "patience=4"],
    "delay": ["time=0"],
    "router": ["by=least", "routes=[left, right]"],
    "assign": ["attributes={size: 'uniform(1, 2)'}"],
    "tally": ["value=age", "by=priority"],
    "pool": ["size=30", "patience=5"],
    "batch": ["size=3", "timeout=4"],
    "split": ["copies=2"],
    "sink": ["goal=10"],
    "table": ["points={0: 1, 2: 3}", "repeat=7"],
    "formula": ["inputs=[a, b]", "value=a * b"],
    "watch": ["inputs=[a]", "when=a > 2"],
    "ode": ["inputs=[u]", "states={x: 0}", "rates={x: u - x}", "period=0.5"],
    "probe": [],
    "fmu": ["file=example:oven", "period=1"],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return bare_hosts.prepare(tmp_path_factory.mktemp("hosts"))


def conform(folder, *words, status=0):
    return aggsim("conform", *words, cwd=folder, status=status).stdout


def failures(text):
    """The claim and the explanation of each check that failed."""
    return re.findall(r"^  FAIL  (.*)\n +(.*)", text, re.MULTILINE)


@pytest.mark.parametrize("kind", SETTINGS)
def test_a_standard_type_conforms(folder, kind):
    text = conform(folder, "--type", kind, *(f"--set={one}" for one in SETTINGS[kind]), "--", "aggsim-host")
    assert text.endswith(f"Conforms: {kind}\n")
    assert "it sent nothing, so" not in text
    assert text.count("\n  ok  ") == (13 if kind == "probe" else 14)


def test_without_parameters_it_checks_what_it_can_and_names_the_rest(folder):
    text = conform(folder, "--", "aggsim-host")
    assert "required parameters were made up: service=2; give your own with --set" in text
    assert 'the parameter "routes" is missing' in text
    conforming, skipped = (set(re.split(", | and ", re.search(f"^{heading}: (.*)", text, re.MULTILINE)[1]))
                           for heading in ("Conforms", "Not checked"))
    assert conforming >= {"station", "delay", "pool", "batch", "sink", "probe"}
    assert conforming | skipped >= set(SETTINGS)


def test_inputs_of_a_hosts_own_message_are_made_up(folder):
    text = conform(folder, "--type", "logbook", "--", "aggsim-example-weather")
    assert text.endswith("Conforms: logbook\n")


def test_the_example_conforms(folder):
    text = conform(folder, "--set", "time=3", "--", "./delay.py")
    assert text.count("\n  ok  ") == 11
    assert "skip  obeys stop links (it does not offer STOP_LINKS)" in text
    assert f"skip  {STEPS} (it does not offer STEPS)" in text
    assert f"skip  {GROUPS} (it does not offer GROUPS)" in text


def test_a_host_of_plain_protocol_can_keep_the_rules_of_steps_and_groups(folder):
    text = conform(folder, "--", "./capable.py", "none")
    assert f"ok    {STEPS}\n  ok    {GROUPS}\n" in text


@pytest.mark.parametrize("fault, claim, words", [
    ("ignores_steps", STEPS, "which is no whole step"),
    ("delays_from_true_time", STEPS, "where with each input moved to its step it had sent"),
    ("latest_input_first", STEPS, "where with each input moved to its step it had sent"),
    ("ignores_ranks", GROUPS, "where by itself it had sent"),
    ("ignores_link_delays", GROUPS, 'on "c.out"'),
    ("reports_inner_links", GROUPS, "which Connect did not ask for"),
])
def test_a_fault_in_steps_or_groups_is_caught(folder, fault, claim, words):
    (failed, explanation), = failures(conform(folder, "--", "./capable.py", fault, status=1))
    assert failed == claim
    assert words in explanation


@pytest.mark.parametrize("fault", FINDINGS)
def test_a_fault_is_caught_and_explained(folder, fault):
    claim, words = FINDINGS[fault]
    (failed, explanation), *others = failures(conform(folder, "--", "./faulty.py", fault, status=1))
    assert failed.startswith(claim)
    assert words in explanation
    assert [other.startswith(BUDGETS) for other, _ in others] == ([True] if fault in ALSO_BUDGETS else [])


@pytest.mark.parametrize("fault, claim, words", [
    ("no_report", ANSWERS, "did not answer Advance within 3 s"),
    ("stays_after_goodbye", GOODBYE, "was still running 3 s after Goodbye"),
])
def test_no_wait_is_without_a_bound(folder, fault, claim, words):
    (failed, explanation), = failures(conform(folder, "--timeout", "3", "--", "./faulty.py", fault, status=1))
    assert failed.startswith(claim)
    assert words in explanation


def test_a_host_that_leaves_before_goodbye_is_caught(folder):
    # Its exit may be seen before its Results are, or after.
    (_, explanation), = failures(conform(folder, "--", "./faulty.py", "exits_after_results", status=1))
    assert "exited with status 0" in explanation


def test_a_type_that_cannot_be_checked_does_not_pass(folder):
    assert "Give its parameters with --set" in conform(folder, "--type", "ode", "--", "aggsim-host", status=1)
    assert "it wants gold" in conform(folder, "--", "./faulty.py", "refuses_inputs", status=1)


def test_entities_get_the_attributes_that_a_type_needs(folder):
    words = ["--type", "delay", "--set", "time=weight", "--", "aggsim-host"]
    assert "--attribute" in conform(folder, *words, status=1)
    assert conform(folder, "--attribute", "weight", *words).endswith("Conforms: delay\n")


def test_a_run_that_is_too_long_is_given_up(folder):
    words = ["--type", "source", "--set", "interval=10 us", "--", "aggsim-host"]
    assert "Give an earlier --until" in conform(folder, *words, status=1)
    assert conform(folder, "--until", "20 ms", *words).endswith("Conforms: source\n")


def test_a_program_that_is_no_host_does_not_conform(folder):
    assert "exited with status 0 before it connected" in conform(folder, "--", "true", status=1)


@pytest.mark.parametrize("words, message", [
    ([], 'goes after "--"'),
    (["./delay.py"], 'goes after "--"'),
    (["--", "./missing"], "does not exist"),
    (["--type", "staton", "--", "aggsim-host"], 'did you mean "station"?'),
    (["--set", "time=1", "--", "aggsim-host"], "say with --type"),
    (["--set", "time=[1", "--", "./delay.py"], "--set time"),
    (["--until", "0", "--", "./delay.py"], "at least 1 ms"),
])
def test_a_wrong_command_line_is_refused(folder, words, message):
    assert message in aggsim("conform", *words, cwd=folder, status=2).stderr
