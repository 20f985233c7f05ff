"""Runs over TCP that need no root: --listen on loopback, attached hosts, and clients that are no hosts."""
import os
import random
import signal
import socket
import stat
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
import zmq
from bare_hosts import line_through, prepare
from harness import BIN, aggsim, alive, eventually, hosts_of, traced, write
from spread import ENDLESS, PYTHON_QUEUE, busy_host, environment_of, line, running, variables_in

LOOPBACK = ["--listen", "127.0.0.1:0"]
ATTACHED = "attach: true, type: station"
QUEUE = BIN / "aggsim-example-queue"


def tcp_sockets_of(pid):
    own = set()
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(OSError):
            own.add(os.readlink(link))
    rows = [row.split() for table in Path("/proc/net").glob("tcp*") for row in table.read_text().splitlines()]
    return [row for row in rows if f"socket:[{row[9]}]" in own]


def all_hosts(run, count=4):
    return eventually(lambda: len(hosts := hosts_of(run.process.pid)) == count and hosts, 30)


def plain_socket(variables):
    return socket.create_connection(("127.0.0.1", int(variables["AGGSIM_CONNECT"].rpartition(":")[2])), 10)


@contextmanager
def client(variables, keys):
    """A ZeroMQ client with that pair of keys or none, and a socket that hears how its connection fares."""
    with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
        dealer.linger, dealer.reconnect_ivl, dealer.sndtimeo = 0, -1, 1000
        if keys:
            dealer.curve_serverkey = variables["AGGSIM_SERVER_KEY"].encode()
            dealer.curve_publickey, dealer.curve_secretkey = keys
        with dealer.get_monitor_socket(zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED) as monitor:
            monitor.rcvtimeo = 30_000
            dealer.connect(variables["AGGSIM_CONNECT"])
            yield dealer, lambda: int.from_bytes(monitor.recv_multipart()[0][:2], "little")
            dealer.disable_monitor()


@contextmanager
def waiting_run(folder):
    """A run that waits for "second". Whatever happens meanwhile, it must then give the local trace."""
    trace = folder / "attached.jsonl"
    with running("run", line(folder, second=ATTACHED), *LOOPBACK, "--json", "--trace", trace) as run:
        ticket = run.ticket("second")
        yield ticket, variables_in(ticket)
        aggsim("attach", ticket)
        assert (run.statistics(), trace.read_bytes()) == traced(line(folder), folder)


def test_a_local_run_has_no_tcp_socket_and_one_with_listen_has_one_for_each_host(tmp_path):
    model = line(tmp_path, second=f"command: {busy_host(tmp_path)}")
    for options, count in (([], 0), (LOOPBACK, 1 + 4)):
        with running("run", model, *options) as run:
            run.says("working")
            assert len(tcp_sockets_of(run.process.pid)) == count


@pytest.mark.parametrize("address", ["127.0.0.1:0", "localhost:0", "tcp://127.0.0.1:0"])
def test_listen_gives_the_local_trace(tmp_path, address):
    model = line(tmp_path)
    assert traced(model, tmp_path, "--listen", address) == traced(model, tmp_path)


def test_a_host_written_from_the_protocol_page_connects_by_tcp(tmp_path):
    model = line_through(prepare(tmp_path), "command: ./delay.py")
    assert traced(model, tmp_path, *LOOPBACK) == traced(model, tmp_path)


def test_the_local_launcher_starts_every_host_here(tmp_path):
    expected = traced(line(tmp_path), tmp_path)
    assert traced(line(tmp_path, "type: station, host: node7"), tmp_path, "--launcher", "local") == expected


@pytest.mark.parametrize("options, words", [
    (["--listen", "5000"], "is not HOST:PORT"),
    (["--listen", "127.0.0.1:70000"], "is not HOST:PORT"),
    (["--listen", "::1:0"], "is not HOST:PORT"),
    (["--listen", "127.0.0.1:5000", "--jobs", "2", "--replications", "2"], "give --listen the port 0"),
    (["--launcher", "pbs"], "local, ssh or slurm"),
    (["--salloc", "mem=1G"], "goes with --launcher slurm"),
    (["--link-timeout", "0.1"], "from 1 to"),
])
def test_a_wrong_launch_option_is_explained(tmp_path, options, words):
    assert words in aggsim("run", line(tmp_path), *options, status=2).stderr


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        errors = aggsim("run", line(tmp_path), "--listen", address, status=1).stderr
    assert f"cannot listen at tcp://{address}" in errors


@pytest.mark.parametrize("command", [[QUEUE], [PYTHON_QUEUE], ["/usr/bin/python3", PYTHON_QUEUE]])
def test_an_attached_host_gives_the_local_trace(tmp_path, command):
    expected = traced(line(tmp_path, second=f"command: {QUEUE}"), tmp_path)[1]
    trace = tmp_path / "attached.jsonl"
    with running("run", line(tmp_path, second="attach: true"), *LOOPBACK, "--trace", trace) as run:
        aggsim("attach", run.ticket("second"), "--", *command)
        run.ends(0)
    assert trace.read_bytes() == expected


def test_a_ticket_is_private_goes_with_its_run_and_its_secrets_are_not_shown(tmp_path):
    with running("run", line(tmp_path, second=ATTACHED), *LOOPBACK, "--out", tmp_path / "out") as run:
        ticket = run.ticket("second")
        assert stat.S_IMODE(ticket.stat().st_mode) == 0o600
        secrets = [value for name, value in variables_in(ticket).items() if name.endswith(("_KEY", "_TOKEN"))]
        copy = tmp_path / "as saved by an editor"
        copy.write_bytes(b"\xef\xbb\xbf" + ticket.read_bytes().replace(b"\n", b"\r\n"))
        subprocess.run([BIN / "aggsim-host"], env={"AGGSIM_TICKET": str(copy)}, check=True, timeout=60)
        shown = run.ends(0) + run.output
    shown += "".join(file.read_text(errors="replace") for file in (tmp_path / "out").glob("*.*"))
    assert len(secrets) == 4 and not any(secret in shown for secret in secrets)
    assert "lasts as long as its run" in aggsim("attach", ticket, status=2).stderr
    assert "is not a whole ticket" in aggsim("attach", tmp_path / "line.yaml", status=2).stderr


def test_one_attached_host_serves_every_replication(tmp_path):
    expected = aggsim("run", line(tmp_path), "--replications", 3, "--json").stdout
    with running("run", line(tmp_path, second=ATTACHED), *LOOPBACK, "--replications", 3, "--json") as run:
        aggsim("attach", run.ticket("second"))
        run.ends(0)
        assert run.output == expected


def test_check_says_that_it_left_an_attached_aggregate_out(tmp_path):
    assert '"second" were left unchecked' in aggsim("check", line(tmp_path, second=ATTACHED)).stderr


@pytest.mark.parametrize("first", ["type: staton", "type: sink", "command: no-such-program", "colour: red"])
def test_a_model_with_a_mistake_waits_for_no_one(tmp_path, first):
    assert "aggsim attach" not in aggsim("run", line(tmp_path, first, ATTACHED), *LOOPBACK, status=2).stderr


def test_the_wait_for_an_attached_host_has_no_limit_and_can_be_interrupted(tmp_path):
    with running("run", line(tmp_path, second=ATTACHED), *LOOPBACK, "--connect-timeout", 5) as run:
        ticket = run.ticket("second")
        run.says(r'waiting for "second" to be attached \(\d+ s\)')
        run.process.send_signal(signal.SIGINT)
        run.ends(130)
    assert not ticket.exists()


def test_a_client_with_no_key_or_a_wrong_one_gets_nowhere(tmp_path):
    with waiting_run(tmp_path) as (ticket, variables):
        for keys in (None, zmq.curve_keypair()):
            with client(variables, keys) as (_, next_event):
                assert next_event() == zmq.EVENT_DISCONNECTED
        public, secret = (key.decode() for key in zmq.curve_keypair())
        for change, words in (({"AGGSIM_PUBLIC_KEY": public, "AGGSIM_SECRET_KEY": secret}, "did not accept"),
                              ({"AGGSIM_SERVER_KEY": public}, "did not accept"),
                              ({"AGGSIM_TOKEN": "guessed"}, "token in Hello")):
            wrong = write(tmp_path, "wrong", "".join(f"{k}={v}\n" for k, v in (variables | change).items()))
            assert words in aggsim("attach", wrong, status=1).stderr


def test_a_host_does_not_speak_tcp_without_keys():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        done = subprocess.run([BIN / "aggsim-host", "--connect", address],
                              env={}, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "always encrypted" in done.stderr


def test_stray_bytes_and_idle_connections_do_not_stop_a_run(tmp_path):
    with ExitStack() as open_to_the_end, waiting_run(tmp_path) as (_, variables):
        for stray in (b"GET / HTTP/1.1\r\n\r\n", b"\xff" * 9, b"\x01\x00", random.Random(1).randbytes(9999)):
            with plain_socket(variables) as connection, suppress(ConnectionError):
                connection.sendall(stray)
        idle = [open_to_the_end.enter_context(plain_socket(variables)) for _ in range(200)]
        while idle[0].recv(100):  # The oldest is turned out, long before its handshake would time out.
            pass


def test_a_stranger_is_cut_off_before_it_has_sent_much(tmp_path):
    greeting = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"CURVE".ljust(52, b"\0")
    with waiting_run(tmp_path) as (_, variables), plain_socket(variables) as connection:
        connection.sendall(greeting + b"\x06" + (500 << 20).to_bytes(8, "big") + bytes(20 << 20))
        with suppress(ConnectionError):
            while connection.recv(100):
                pass


def test_a_message_over_the_limit_gets_nowhere_even_with_the_keys(tmp_path):
    with waiting_run(tmp_path) as (_, variables):
        keys = variables["AGGSIM_PUBLIC_KEY"].encode(), variables["AGGSIM_SECRET_KEY"].encode()
        with client(variables, keys) as (dealer, next_event):
            assert next_event() == zmq.EVENT_HANDSHAKE_SUCCEEDED
            dealer.send(bytes((512 << 20) + 1), copy=False)
            assert next_event() == zmq.EVENT_DISCONNECTED


def test_a_second_claim_to_a_name_is_turned_away(tmp_path):
    with running("run", line(tmp_path, ATTACHED, ATTACHED), *LOOPBACK) as run:
        with running("attach", run.ticket("first")) as host:
            run.says('"first" has been attached')
            assert "has one joined already?" in aggsim("attach", run.ticket("first"), status=1).stderr
            aggsim("attach", run.ticket("second"))
            run.ends(0)
            host.ends(0)


def test_keys_are_new_for_each_run(tmp_path):
    keys = []
    for _ in range(2):
        with running("run", line(tmp_path), *LOOPBACK, *ENDLESS) as run:
            variables = environment_of(all_hosts(run)["door"])
            keys += [variables["AGGSIM_SERVER_KEY"], variables["AGGSIM_SECRET_KEY"]]
    assert len(set(keys)) == 4


def test_a_started_host_that_falls_silent_ends_the_run(tmp_path):
    model = line(tmp_path, second=f"command: {busy_host(tmp_path)}")
    with running("run", model, *LOOPBACK, "--link-timeout", 3) as run:
        run.says("working")
        hosts = all_hosts(run)
        os.kill(hosts["first"], signal.SIGSTOP)
        assert 'station "first" has not answered for 3 s' in run.ends(1, 15)
    eventually(lambda: not any(map(alive, hosts.values())))


def test_a_host_that_is_busy_for_longer_than_the_link_timeout_is_waited_for(tmp_path):
    model = line(tmp_path, second=f"command: {busy_host(tmp_path)}")
    with running("run", model, *LOOPBACK, "--link-timeout", 3) as run:
        run.says('waiting for "second", which is busy')
        (tmp_path / "go").touch()
        run.ends(0)


def test_a_killed_attached_host_is_named_with_its_machine(tmp_path):
    with running("run", line(tmp_path, second="attach: true"), *LOOPBACK) as run:
        with running("attach", run.ticket("second"), "--", busy_host(tmp_path)) as host:
            eventually(lambda: "working" in host.output, 30)
        assert '"second" on "127.0.0.1" lost its connection' in run.ends(1, 15)
