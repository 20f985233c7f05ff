"""`--capture` keeps what one aggregate got and sent, and `aggsim replay` runs it alone."""
import json
import re
import resource
import shutil
import signal
import subprocess

import pytest

import bare_hosts
from harness import AGGSIM, BUILD, CONFIGS, ROOT, aggsim, eventually, peak_mib_of, run, started, traced, write
from replays import CRASH, HANG, RAISE, capture, office, paste, replay, write_desk

LINE = ROOT / "tools/bench/models/line.yaml"


@pytest.mark.parametrize("model, words, names", [
    ("job_shop.yaml", ["--until", "8 day"], ["machine[3]", "forklift", "orders"]),
    ("factory.yaml", ["--group", "all", "--until", "30 h"], None),
    ("hybrid.yaml", ["--group", "all"], None),
    ("bank.yaml", [], None),
    ("barbershop.yaml", ["--step", "7", "--listen", "127.0.0.1:0"], None),
    ("weather.yaml", [], None),
    ("quarter_car.yaml", [], None),
])
def test_capturing_changes_no_result_and_each_capture_replays(tmp_path, model, words, names):
    expected = traced(CONFIGS / model, tmp_path, *words)
    names = names or list(run(CONFIGS / model, *words)["aggregates"])[:6]
    captures = [f"--capture={name}" for name in names]
    assert traced(CONFIGS / model, tmp_path, *words, *captures, "--out", tmp_path / "out") == expected
    signals = 0
    for name in names:
        text = replay(tmp_path / "out" / f"{name}.capture")
        signals += int(re.search(r"agrees with the capture up to .*: ([\d,]+) ", text)[1].replace(",", ""))
    assert signals > 10


def test_a_member_of_a_solver_is_captured_with_that_solver_and_without_its_group(tmp_path):
    text = (CONFIGS / "quarter_car.yaml").read_text().replace("{type:", "{group: all, type:")
    model = write(tmp_path, "car.yaml", text)
    done = aggsim("run", model, "--json", "--capture=wheel", "--out", tmp_path / "o")
    assert '"wheel" is a member of the solver "car", so its capture holds that whole solver' in done.stderr
    assert json.loads(done.stdout)["work"]["processes"] == 2
    assert "and the rest of its solver" in aggsim("replay", tmp_path / "o/wheel.capture").stderr


def test_an_ssp_system_is_unpacked_again(tmp_path):
    (tmp_path / "old").mkdir()
    capture(shutil.copy(BUILD / "lib/aggsim/ovens.ssp", tmp_path / "old"), "first", tmp_path / "old")
    assert "agrees" in replay((tmp_path / "old").rename(tmp_path / "new") / "out/first.capture")


def test_a_loop_through_itself_and_its_own_stop_link_are_replayed(tmp_path):
    model = write(tmp_path, "loop.yaml", """
        aggregates:
          door: {type: source, params: {interval: 2}}
          turn: {type: router, params: {by: turn, routes: [again, out]}}
          exit: {type: sink, params: {goal: 5}}
        links:
          - door.out -> turn.in
          - {from: turn.again, to: turn.in, delay: 0.5}
          - turn.out -> exit.in
          - exit.reached -> run.stop
        """)
    assert "up to 10.5 s: 10 signals" in replay(capture(model, "turn", tmp_path, "--capture", "exit"))
    assert "up to 10.5 s: 1 signal " in replay(tmp_path / "out/exit.capture")


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    capture(office(folder), "desk", folder)
    return folder


@pytest.fixture
def project(sound, tmp_path):
    """A copy of the office with its capture. The original is still there."""
    return shutil.copytree(sound, tmp_path / "project")


def trace_line(seconds, port, serial):
    return json.dumps({"time": seconds, "ns": seconds * 10**9, "microstep": 0, "from": port,
                       "value": {"id": 2 * 10**12 + serial, "created": 2 * serial, "attributes": {}}})


@pytest.mark.parametrize("change, lines", [
    ({"at_fifth": "await self.hold(0.5); await self.hold(0.5)"},
     ['"desk" differs from the capture at 11 s (microstep 0), after 4 equal signals:',
      f"  captured: {trace_line(11, 'desk.out', 5)}", f"  replayed: {trace_line(12, 'desk.out', 5)}"]),
    ({"at_fifth": "await self.hold(1); self.spare.send(entity); return"},
     [f"  replayed: {trace_line(11, 'desk.spare', 5)}"]),
    ({"at_end": "self.served.add()"},
     ["  captured: desk.served.count = 9", "  replayed: desk.served.count = 10"]),
    ({"at_fifth": RAISE}, ["The captured run did not fail here. Before that, 4 signals were the same."]),
])
def test_a_change_is_shown_at_its_first_difference(project, change, lines):
    write_desk(project, **change)
    printed = replay(project / "out/desk.capture", status=1).splitlines()
    assert [line for line in lines if line not in printed] == []


def test_a_signal_that_is_no_longer_sent_is_a_difference(project):
    write_desk(project, at_fifth="self.seen = 4; return")
    assert "  replayed: no such signal\n" in replay(project / "out/desk.capture", status=1)


def test_further_ports_and_statistics_are_no_difference_but_a_lost_port_is(project):
    write_desk(project, ports="early = Output(Entity); other = Input(Entity)(print); extra = Count()")
    assert replay(project / "out/desk.capture") == (
        '"desk" agrees with the capture up to 20 s: 9 signals and 1 statistic are the same.\n')
    script = project / "desk.py"
    script.write_text(script.read_text().replace('name="in"', 'name="door"'))
    assert 'has no input "desk.in"' in replay(project / "out/desk.capture", status=1)


def test_a_crash_that_the_capture_lacks_is_found_by_single_steps(project):
    write_desk(project, at_fifth=CRASH)
    assert "or later; --single-step finds the tag" in replay(project / "out/desk.capture", status=1)
    assert "at 10 s (microstep 1)" in replay(project / "out/desk.capture", "--single-step", status=1)


def test_a_capture_finds_its_project_after_both_have_moved(project, tmp_path):
    (project / "tests/captures").mkdir(parents=True)
    stored = (project / "out/desk.capture").rename(project / "tests/captures/desk.capture")
    (project / "office.yaml").unlink()
    assert f"by {project}/desk.py, in {project}\n" in aggsim("replay", stored, cwd="/").stderr
    away = stored.rename(tmp_path / "desk.capture")
    assert f"by {project}/desk.py" in aggsim("replay", away, "--folder", project).stderr
    assert "--folder DIR" in aggsim("replay", away, "--folder", project / "tests", status=2).stderr
    assert "agrees" in replay(away, "--", "./desk.py", cwd=project)


def test_a_table_is_read_from_where_its_project_is_now(tmp_path):
    for name in "bank.yaml", "bank-arrivals.csv":
        write(tmp_path, f"old/{name}", (CONFIGS / name).read_text())
    source, = (name for name, one in run(CONFIGS / "bank.yaml")["aggregates"].items()
               if one["type"] == "source")
    capture(tmp_path / "old/bank.yaml", source, tmp_path / "old")
    new = (tmp_path / "old").rename(tmp_path / "new")
    assert "agrees" in replay(new / "out" / f"{source}.capture")
    (new / "bank-arrivals.csv").unlink()
    assert "cannot be set up as it was" in replay(new / "out" / f"{source}.capture", status=1)


@pytest.mark.parametrize("fault, cause, closing", [
    ({"at_fifth": RAISE}, "failed at 10 s (microstep 1): ", "here too. Before that, 4 signals"),
    ({"at_fifth": CRASH}, 'at 10 s (microstep 1). Its last input was:\n  {"time": 10, ', "window too"),
    ({"at_setup": CRASH}, "(Segmentation fault) while it was set up", "failed here too."),
    ({"at_end": CRASH}, "while it gave its results", "here too. Before that, 9 signals were the same."),
])
def test_a_failure_is_captured_and_replayed_by_the_commands_of_its_messages(tmp_path, fault, cause, closing):
    office(tmp_path, **fault)
    words = ["--group", "all", "--set", "label=it's; *", "--seed", 7, "--json"]
    failed = aggsim("run", "office.yaml", *words, cwd=tmp_path, status=1)
    assert "--capture" not in failed.stdout and "--seed 7" in failed.stderr
    captured = paste(failed.stderr, "To capture it", tmp_path, status=1)
    text = paste(captured.stderr, "To replay it", tmp_path, status=1).stdout
    assert cause in text and closing in text.splitlines()[-1]
    write_desk(tmp_path)
    assert "It no longer fails as the captured run did" in replay(tmp_path / "capture/desk.capture")


def test_a_failed_replication_gives_the_command_that_captures_it(tmp_path):
    office(tmp_path, at_fifth=RAISE)
    (tmp_path / "capture").mkdir()
    errors = aggsim("run", "office.yaml", "--sweep", "gap=9,3", cwd=tmp_path, status=1).stderr
    assert "--set gap=3 --replication 1 --capture desk --out capture-2\n" in errors
    paste(errors, "To capture it", tmp_path, status=1)
    assert "failed at 15 s" in replay(tmp_path / "capture-2/desk.capture", status=1)


def test_when_a_shared_process_dies_each_script_in_it_is_captured(tmp_path):
    model = office(tmp_path, at_fifth=CRASH)
    model.write_text(model.read_text().replace("./desk.py", "./desk.py, count: 2").replace(
        "[door.out -> desk.in, desk.out -> exit.in]", '["door.out -> desk[1].in"]'))
    errors = aggsim("run", model, "--group", "all", cwd=tmp_path, status=1).stderr
    assert "--group all --capture 'desk[0]' --capture 'desk[1]' --out capture\n" in errors
    errors = paste(errors, "To capture those", tmp_path, status=1).stderr
    assert '"desk[1]" was killed by signal 11' in paste(errors, "To replay it", tmp_path, status=1).stdout


def test_a_restart_leaves_no_trace_in_a_capture(tmp_path):
    once = f"os.path.exists('died') or (open('died', 'w').close(), {CRASH})"
    path = capture(office(tmp_path, at_fifth=once), "desk", tmp_path, "--restarts", 1)
    assert (tmp_path / "died").exists()
    assert replay(path).endswith("up to 20 s: 9 signals and 1 statistic are the same.\n")


def test_the_others_in_a_failed_run_can_be_replayed_as_far_as_they_came(tmp_path):
    text = replay(capture(office(tmp_path, at_fifth=RAISE), "exit", tmp_path, status=1))
    assert "agrees with the capture up to 9 s" in text and "failed elsewhere" in text


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_capture_holds_the_window_in_which_its_aggregate_hung(tmp_path, number):
    path = tmp_path / "out/desk.capture"
    with started("run", office(tmp_path, at_fifth=HANG), "--capture=desk", "--out", path.parent) as process:
        eventually((tmp_path / "hangs").exists)
        write_desk(tmp_path / "new", at_fifth=RAISE)
        again = ["replay", path, "--partial", "--folder", tmp_path / "new"]
        eventually(lambda: b"no fifth" in subprocess.run([AGGSIM, *again], capture_output=True).stdout)
        process.send_signal(number)
        process.wait(timeout=30)
    assert "no fifth" in aggsim(*again, status=1).stdout
    if number == signal.SIGKILL:
        assert "is cut short" in aggsim("replay", path, status=2).stderr
    else:
        write_desk(tmp_path)
        assert "was interrupted there" in replay(path)


def test_a_full_disk_costs_the_rest_of_the_capture_and_not_the_results(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    words = [LINE, "--set", "customers=60000", "--group", "all"]
    done = aggsim("run", *words, "--json", "--capture=second", "--out", tmp_path, status=1, preexec_fn=limit)
    assert "cannot write the capture" in done.stderr and "--partial" in done.stderr
    assert json.loads(done.stdout)["statistics"] == run(*words)["statistics"]
    assert "The capture is cut short there" in replay(tmp_path / "second.capture", "--partial")


def test_memory_does_not_grow_with_the_length_of_a_capture(tmp_path):
    peaks = []
    for customers in 60_000, 400_000:
        out = tmp_path / str(customers)
        peaks.append([peak_mib_of("run", LINE, "--set", f"customers={customers}", "--group", "all",
                                  "--capture=exit", "--out", out),
                      peak_mib_of("replay", out / "exit.capture")])
    assert all(long < short + 8 for short, long in zip(*peaks))


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return bare_hosts.prepare(tmp_path_factory.mktemp("bare"))


def test_a_host_in_plain_protocol_and_the_standard_type_can_replay_each_other(bare, tmp_path):
    path = capture(bare_hosts.line_through(bare, "command: ./delay.py"), "belt", tmp_path)
    assert replay(path) == replay(path, "--", "aggsim-host")
    assert "48 signals" in replay(path)


@pytest.mark.parametrize("fault, words", [("sends_in_past", "sent a signal in the past"),
                                          ("ragged", "sent a malformed message")])
def test_a_breach_of_the_protocol_is_captured_too(bare, tmp_path, fault, words):
    model = bare_hosts.line_through(bare, f"command: [./faulty.py, {fault}]")
    path = capture(model, "belt", tmp_path, status=1)
    assert words in replay(path, status=1)
    assert "no longer fails" in replay(path, "--", "./delay.py", cwd=bare)


def test_an_attached_aggregate_is_replayed_by_a_given_command(tmp_path):
    model = bare_hosts.line_through(tmp_path, "attach: true, type: delay")
    words = ["--capture=belt", "--out", tmp_path / "out", "--listen", "127.0.0.1:0"]
    with started("run", model, *words) as process:
        line = next(line for line in process.stderr if "aggsim attach" in line)
        aggsim("attach", line.split()[2])
        assert process.wait(timeout=30) == 0
    assert "-- COMMAND" in aggsim("replay", tmp_path / "out/belt.capture", status=2).stderr
    assert "48 signals" in replay(tmp_path / "out/belt.capture", "--", "aggsim-host")


@pytest.mark.parametrize("words, message", [
    (["--capture", "barber"], "goes with --out DIR"),
    (["--capture", "barbr", "--out", "out"], 'did you mean "barber"?'),
    (["--capture", "barber", "--out", "out", "--replications", 2], "give --replication K"),
])
def test_a_wrong_option_is_refused_before_anything_is_written(tmp_path, words, message):
    assert message in aggsim("run", CONFIGS / "barbershop.yaml", *words, cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_saved_run_is_captured_again_and_only_a_capture_is_replaced(tmp_path):
    words = ["run", CONFIGS / "barbershop.yaml", "--out", tmp_path]
    aggsim(*words)
    path = write(tmp_path, "barber.capture", "my notes")
    assert "which is no capture" in aggsim(*words, "--capture=barber", status=2).stderr
    assert path.read_text() == "my notes"
    path.unlink()
    assert "which --out writes" in aggsim(*words, "--capture=barber", "--trace", path, status=2).stderr
    for more in ["--capture=barber", "--capture=barber"], ["--capture=barber"], ["--overwrite"]:
        aggsim(*words, *more)
        assert "agrees" in replay(path)


def test_a_name_that_is_too_long_for_a_file_is_cut_short(tmp_path):
    name = "é" * 125
    model = write(tmp_path, "long.yaml", f"aggregates: {{{name}: {{type: sink}}}}")
    aggsim("run", model, "--capture", name, "--out", tmp_path / "out")
    assert "agrees" in replay(tmp_path / "out" / f"{name[:115]}-0.capture")
