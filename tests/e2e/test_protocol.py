"""The example of docs/protocol.md is as good as a standard type."""
import subprocess

import pytest
import zmq

import bare_hosts
from harness import ROOT, aggsim, run, traced, write

EXAMPLE = "command: ./delay.py"
STANDARD = "type: delay"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return bare_hosts.prepare(tmp_path_factory.mktemp("hosts"))


def rework_loop(folder, kind, time):
    return write(folder, "loop.yaml", f"""
        clock: {{unit: 1 min, until: 300}}
        aggregates:
          door: {{type: source, params: {{interval: exponential(1), attributes: {{size: "uniform(1, 2)"}}}}}}
          side: {{type: source, params: {{times: [0, 0, 7, 7]}}}}
          belt: {{{kind}, params: {{time: {time}}}}}
          idle: {{{kind}, params: {{time: {time}}}}}
          test: {{type: router, params: {{by: chance, routes: {{good: 3, bad: 1}}}}}}
          exit: {{type: sink}}
        links:
          - door.out -> belt.in
          - side.out -> belt.in
          - side.out -> idle.in
          - belt.out -> test.in
          - test.bad -> belt.in
          - test.good -> exit.in
        """)


def assert_same_as_standard(folder, time, *words):
    statistics, trace = traced(rework_loop(folder, EXAMPLE, time), folder, *words)
    standard_statistics, standard_trace = traced(rework_loop(folder, STANDARD, time), folder)
    assert trace.count(b'"from": "belt.out"') > 300
    assert trace == standard_trace
    assert statistics["exit.age"] == standard_statistics["exit.age"]


@pytest.mark.parametrize("time", [0, 1.7, 7])
def test_the_example_gives_the_trace_of_the_standard_delay(folder, time):
    assert_same_as_standard(folder, time)


def test_the_example_gives_the_same_trace_over_encrypted_tcp(folder):
    assert_same_as_standard(folder, 1.7, "--listen", "127.0.0.1:0")


def test_a_host_without_groups_gets_a_process_for_each_aggregate_under_group_all(folder):
    assert_same_as_standard(folder, 1.7, "--group", "all")
    # The sources share one, which is not the router's: their links would then lie on a loop of processes.
    assert run(rework_loop(folder, EXAMPLE, 1.7), "--group", "all")["work"]["processes"] == 4


def test_the_example_passes_windows_that_spend_its_budget(folder):
    def trace_with(kind):
        model = bare_hosts.line_through(folder, kind)
        model.write_text(model.read_text().replace("interval: 2", "interval: 5 ms"))
        return traced(model, folder)[1]
    assert trace_with(EXAMPLE) == trace_with(STANDARD)


def test_the_example_also_runs_where_it_lies(tmp_path):
    model = bare_hosts.line_through(tmp_path, f"command: '{ROOT}/aggregates/examples/protocol/delay.py'")
    assert run(model)["statistics"]["exit.arrived"] == {"count": 48}


def test_a_mistake_in_ready_is_a_mistake_in_the_model(folder):
    errors = aggsim("check", bare_hosts.line_through(folder, EXAMPLE, time="soon"), status=2).stderr
    assert 'line.yaml:4: delay "belt": it takes one parameter' in errors


def test_a_run_asks_only_what_hello_offers(folder):
    errors = aggsim("check", bare_hosts.line_through(folder, EXAMPLE), "--step", "1", status=2).stderr
    assert '"belt" has a fixed step, which its command cannot follow' in errors


def test_the_example_connects_with_curve_and_exits_once_the_coordinator_is_gone(folder):
    (server_key, server_secret), (public_key, secret_key) = zmq.curve_keypair(), zmq.curve_keypair()
    with zmq.Context() as context, context.socket(zmq.ROUTER) as router:
        router.curve_server, router.curve_secretkey, router.rcvtimeo = True, server_secret, 30_000
        router.bind("tcp://127.0.0.1:*")
        environment = {"AGGSIM_CONNECT": router.last_endpoint, "AGGSIM_HOST": "belt",
                       "AGGSIM_TOKEN": "the token", "AGGSIM_SERVER_KEY": server_key,
                       "AGGSIM_PUBLIC_KEY": public_key, "AGGSIM_SECRET_KEY": secret_key}
        with subprocess.Popen([folder / "delay.py"], env=environment, stderr=subprocess.PIPE) as host:
            try:
                assert b"the token" in router.recv_multipart()[1]
                router.close()
                assert host.communicate(timeout=30)[1] == b"the coordinator is gone\n"
            finally:
                host.kill()
