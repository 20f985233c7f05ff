"""Runs with full or stalled streams, little memory, their own environment, and a choice of cores."""
import json
import os
import re
import resource
import select
import signal
import subprocess

import pytest
from bare_hosts import line_through, prepare
from harness import AGGSIM, CONFIGS, ROOT, aggsim, eventually, hosts_of, run, started, write

SHOP = CONFIGS / "barbershop.yaml"


@pytest.mark.parametrize("words", [[], ["--replications", "3"]])
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", ">&- 2>&- <&-"])
def test_out_gets_its_results_whatever_becomes_of_standard_output(tmp_path, redirection, words):
    done = subprocess.run(["sh", "-c", f'exec "$@" {redirection}', "sh", AGGSIM, "run", SHOP, *words,
                           "--out", tmp_path / "out"], stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and ("cannot write to standard output" in done.stderr or "2>" in redirection)
    aggsim("run", SHOP, *words, "--out", tmp_path / "other")
    aggsim("diff", tmp_path / "out", tmp_path / "other")
    assert "damaged" not in aggsim("run", SHOP, *words, "--out", tmp_path / "out").stderr


@pytest.mark.parametrize("mebibytes", [90, 120, 160, 200, 300, 500, 1000])
def test_little_address_space_gives_a_result_or_a_word_of_ours(mebibytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))
    done = subprocess.run([AGGSIM, "run", SHOP, "--replications", "40", "--jobs", "8"], preexec_fn=limit,
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 or (done.returncode == 1 and "ulimit -v" in done.stderr), done.stderr
    assert done.returncode == {90: 1, 1000: 0}.get(mebibytes, done.returncode)


def talker(folder):
    write(folder, "talker.py", """
        from aggsim import Aggregate, serve

        class Talker(Aggregate):
            def on_start(self):
                for _ in range(3000):
                    print("a line that takes some room in a pipe" * 3)

        serve(Talker)
        """)
    return write(folder, "talker.yaml", "aggregates: {talker: {command: ./talker.py}}")


@pytest.mark.parametrize("stream", ["stderr", "stdout", "trace"])
def test_sigterm_ends_a_run_whose_reader_has_stalled(tmp_path, stream):
    reading, writing = os.pipe()
    words = {"stderr": [talker(tmp_path)], "stdout": [SHOP, "--sweep", "barbers=1..60", "--json"],
             "trace": [SHOP, "--set", "barbers=2", "--until", "1000 d", "--trace", "/dev/stdout"]}[stream]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL,
               "stderr" if stream == "stderr" else "stdout": writing}
    with subprocess.Popen([AGGSIM, "run", *words], **streams) as process:
        try:
            eventually(lambda: not select.select([], [writing], [], 0)[1], 30)
            process.terminate()
            assert process.wait(20) == 130
        finally:
            process.kill()
            os.close(reading)
            os.close(writing)


def test_sigterm_ends_a_run_whose_trace_has_no_reader(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with started("run", SHOP, "--trace", tmp_path / "pipe") as process:
        eventually(lambda: len(hosts_of(process.pid)) == 3)
        process.send_signal(signal.SIGTERM)
        assert process.wait(20) == 130


def test_a_paced_run_writes_its_trace_as_it_goes_and_its_progress_to_a_log(tmp_path):
    model = write(tmp_path, "slow.yaml", """
        clock: {until: 600}
        aggregates: {door: {type: source, params: {times: [0.1, 500]}}, exit: {type: sink}}
        links: [door.out -> exit.in]
        """)
    trace = tmp_path / "trace.jsonl"
    with started("run", model, "--realtime", 1, "--trace", trace) as process:
        assert json.loads(eventually(lambda: trace.exists() and trace.read_text()))["time"] == 0.1
        assert re.fullmatch(r"slow: [\d.]+ s, \d+%, \d+ s left\n", process.stderr.readline())


FORKER = """
    import os, subprocess, threading, time
    from aggsim import Aggregate, Entity, Input, Output, serve

    class Forker(Aggregate):
        "Starts a thread, a child and a daemon once it finds itself on one core, and then asks to stop."
        out, stop = Output(Entity), Output(Entity)
        cores, thread = os.sched_getaffinity(0), None

        def on_start(self):
            self.out.send(self.create_entity())
            self.deadline = time.time() + float(os.environ["PATIENCE"])

        @Input(Entity, name="in")
        def arrive(self, entity):
            if os.sched_getaffinity(0) != self.cores:
                self.thread = threading.Thread(target=time.sleep, args=[20], daemon=True)
                self.thread.start()
                self.child = subprocess.Popen(["sleep", "20"])
                self.daemon = int(subprocess.check_output("setsid sleep 20 >&- 2>&- & echo $!", shell=True))
            (self.stop if self.thread or time.time() > self.deadline else self.out).send(entity)

        def on_end(self):
            if self.thread:
                others = [0, self.thread.native_id, self.child.pid, self.daemon]
                print("free:", [os.sched_getaffinity(one) == self.cores for one in others])
                os.kill(self.daemon, 9)

    serve(Forker)
    """


def loop(folder, patience):
    write(folder, "forker.py", FORKER)
    return write(folder, "loop.yaml", f"""
        aggregates:
          forker: {{command: ./forker.py, env: {{PATIENCE: {patience}}}}}
          back: {{type: delay, params: {{time: 1}}}}
        links: [forker.out -> back.in, back.out -> forker.in, forker.stop -> run.stop]
        """)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core is all there is")
def test_what_a_host_starts_during_a_trial_of_one_core_is_set_free(tmp_path):
    assert "free: [True, True, True, True]" in aggsim("run", loop(tmp_path, 60)).stderr


def test_pin_off_never_changes_the_cores(tmp_path):
    assert "free:" not in aggsim("run", loop(tmp_path, 0.7), "--pin", "off").stderr
    assert "--pin takes auto or off" in aggsim("run", SHOP, "--pin", "on", status=2).stderr


def test_env_reaches_an_aggregate_and_all_of_a_submodel(tmp_path):
    write(tmp_path, "modules/colours.py", "usual = 'grey'\n")
    write(tmp_path, "shower.py", """
        import os, colours
        from aggsim import Aggregate, serve

        class Shower(Aggregate):
            def on_start(self):
                print(self.name, os.environ.get("COLOUR", colours.usual), os.environ["SIZE"])

        serve(Shower)
        """)
    write(tmp_path, "pair.yaml", """
        aggregates: {a: {command: ./shower.py}, b: {command: ./shower.py, env: {COLOUR: "it's $$red"}}}
        """)
    model = write(tmp_path, "m.yaml", """
        parameters: {size: 3}
        aggregates: {pair: {model: pair.yaml, env: {SIZE: $size, PYTHONPATH: modules}}}
        """)
    errors = aggsim("run", model, "--group", "all").stderr
    assert "pair.a grey 3" in errors and "pair.b it's $red 3" in errors


@pytest.mark.parametrize("keys, message", [
    ("env: [A]", "`env` must be a map"), ("env: {a-b: 1}", "cannot name an environment variable"),
    ("env: {AGGSIM_HOST: x}", "sets AGGSIM_HOST"), ("env: {A: [1]}", "takes one text"),
    ("env: {A: 1}, group: g", '"b" is a standard type on this machine with its own `env` for A')])
def test_a_wrong_env_is_a_mistake(tmp_path, keys, message):
    model = write(tmp_path, "m.yaml",
                  f"aggregates: {{a: {{type: sink, group: g}}, b: {{type: sink, {keys}}}}}")
    assert message in aggsim("check", model, status=2).stderr


@pytest.mark.parametrize("version, words, refused", [
    ("slurm 21.08.5", [], True), ("slurm-wlm 20.11.4", ["--srun", "mem=10M"], False),
    ("slurm 23.02.1", [], False)])
def test_a_slurm_whose_steps_could_wait_for_ever_is_refused(tmp_path, version, words, refused):
    write(tmp_path, "bin/srun", f"#!/bin/sh\necho {version}\n", executable=True)
    for name in "sinfo", "salloc":
        write(tmp_path, f"bin/{name}", "#!/bin/sh\nexit 1\n", executable=True)
    environment = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    errors = aggsim("run", SHOP, "--launcher", "slurm", "--listen", "127.0.0.1:0", *words, env=environment,
                    status=1).stderr
    assert ("salloc" not in errors) == refused and ("before 22.05" in errors) == ("23.02" not in version)


def test_the_heartbeat_of_the_protocol_page_keeps_a_sound_link(tmp_path):
    model = line_through(prepare(tmp_path), "command: ./delay.py")
    assert "heartbeat_timeout" in (ROOT / "docs/protocol.md").read_text()
    words = ["--listen", "127.0.0.1:0", "--link-timeout", 1, "--realtime", 40]
    assert run(model, *words)["ended"] == "until"
