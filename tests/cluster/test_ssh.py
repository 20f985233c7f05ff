"""Hosts on other machines, started by a real sshd or attached."""
import json
import os
import pty
import shutil

import pytest
from bare_hosts import line_through, prepare
from harness import BIN, eventually, traced, write
from spread import PYTHON_QUEUE, busy_host, command_line_of, environment_of, line, running

LEFT, RIGHT = "type: station, host: left", "type: station, host: root@right"


def fails(cluster, model, *options):
    with cluster.aggsim("run", model, *options) as run:
        return run.ends(1, 25)


@pytest.mark.parametrize("options", [[], ["--listen", "head:0"], ["--listen", "*:5000"], ["--group", "all"]])
def test_three_machines_give_the_local_trace(cluster, tmp_path, options):
    assert cluster.traced(line(tmp_path, LEFT, RIGHT), *options) == traced(line(tmp_path), tmp_path)


def test_three_machines_give_the_local_trace_through_attach(cluster, tmp_path):
    expected = traced(line(tmp_path, second="command: aggsim-example-queue"), tmp_path)[1]
    model, trace = line(tmp_path, "attach: true, type: station", "attach: true"), tmp_path / "attached.jsonl"
    with cluster.aggsim("run", model, "--trace", trace) as run:
        copy = shutil.copy(run.ticket("second"), tmp_path)
        with cluster.aggsim("attach", run.ticket("first"), on=cluster.left) as first, \
                cluster.aggsim("attach", copy, "--", PYTHON_QUEUE, on=cluster.right) as second:
            assert f'"second" has been attached, from {cluster.right.address}' in run.ends(0)
            first.ends(0)
            second.ends(0)
    assert trace.read_bytes() == expected


def test_python_and_the_users_own_ssh_configuration_are_used(cluster, tmp_path):
    model = line(tmp_path, f"command: {PYTHON_QUEUE}, host: alias",
                 "command: aggsim-example-queue, host: right")
    assert cluster.traced(model) == traced(model, tmp_path, "--launcher", "local")


def test_scripts_and_standard_types_share_a_process_on_another_machine(cluster, tmp_path):
    by_process = PYTHON_QUEUE.with_name("queue_by_process.py")
    model = line(tmp_path, f"command: {PYTHON_QUEUE}, host: left", f"command: {by_process}, host: left")
    model.write_text(model.read_text().replace("type: sink", "type: sink, host: left"))
    assert cluster.traced(model, "--group", "all") == traced(model, tmp_path, "--launcher", "local")
    with cluster.aggsim("run", model, "--group", "all") as run:
        run.ends(0)
        assert "2 processes" in run.output


def test_a_host_written_from_the_protocol_page_works_by_ssh(cluster, tmp_path):
    model = line_through(prepare(tmp_path), "command: ./delay.py, host: left")
    assert cluster.traced(model) == traced(model, tmp_path, "--launcher", "local")


def test_more_hosts_than_sshd_lets_log_in_at_once_all_start(cluster, tmp_path):
    model = write(tmp_path, "many.yaml", """
        clock: {until: 10}
        aggregates:
          door: {type: source, count: 30, host: left, params: {interval: 1}}
          exit: {type: sink}
        links: ["door[*].out -> exit.in"]
        """)
    assert cluster.traced(model)[0]["exit.arrived"]["count"] == 300


def test_arguments_folders_and_names_stay_text_and_output_comes_back(cluster, tmp_path):
    folder = tmp_path / "it's a \"folder\" `id`; -x"
    words = ["two words", "it's", '"quoted"', "-n", "`touch hit`; touch hit", "a\\b\nc", "*", "{0}", "ü"]
    write(folder, "show.sh", f"""
        #!/bin/sh
        printf '%s\\0' "$AGGSIM_HOST" "$@" >seen
        echo "said on $(hostname)" >&2
        exec {BIN}/aggsim-host
        """, executable=True)
    keys = f"type: station, host: left, command: {json.dumps(['./show.sh', *words], ensure_ascii=False)}"
    with cluster.aggsim("run", line(folder, keys, keys), "--group", "all") as run:
        assert run.ends(0).startswith("[first+1 more] said on left\n")
    assert (folder / "seen").read_text().split("\0") == ["first+1 more", *words, ""]
    assert not (folder / "hit").exists()


def test_a_machines_name_is_never_an_option_or_a_command(cluster, tmp_path):
    with cluster.aggsim("run", line(tmp_path, "type: station, host: -oProxyCommand=id")) as run:
        assert "is not a machine's name" in run.ends(2)
    assert "did not start" in fails(cluster, line(tmp_path, f"type: station, host: \"x';>{tmp_path}/hit;'\""))
    assert not (tmp_path / "hit").exists()


def test_no_secret_is_in_a_command_line(cluster, tmp_path):
    with cluster.aggsim("run", line(tmp_path, LEFT, f"command: {busy_host(tmp_path)}, host: right")) as run:
        run.says("working")
        variables = environment_of(cluster.hosts(cluster.left)["first"])
        shown = run.errors + "".join(command_line_of(pid) for machine in cluster.network.machines
                                     for pid in machine.processes())
    for name in ("AGGSIM_TOKEN", "AGGSIM_SERVER_KEY", "AGGSIM_PUBLIC_KEY", "AGGSIM_SECRET_KEY"):
        assert variables[name] not in shown


@pytest.mark.parametrize("machine, words", [("keyless", "Permission denied"),
                                            ("unknown", "Host key verification failed"),
                                            ("behind-unknown", "Host key verification failed")])
def test_ssh_never_waits_at_a_prompt(cluster, tmp_path, machine, words):
    terminal, device = pty.openpty()
    name = os.ttyname(device)
    with cluster.aggsim("run", line(tmp_path, f"type: station, host: {machine}"), start_new_session=True,
                        preexec_fn=lambda: os.open(name, os.O_RDWR)) as run:
        errors = run.ends(1, 20)
    os.close(terminal)
    os.close(device)
    assert f'"first" on "{machine}" did not start' in errors and words in errors


@pytest.mark.parametrize("command, words", [("./absent", "is missing"), ("absent", "nor on PATH")])
def test_a_missing_executable_is_reported_with_the_machine(cluster, tmp_path, command, words):
    errors = fails(cluster, line(tmp_path, f"command: {command}, host: left"))
    assert '"first" on "left" did not start' in errors and words in errors


def test_a_missing_folder_is_reported_with_the_machine(cluster, tmp_path):
    model = line(tmp_path / "only here", LEFT)
    cluster.left.run("mount", "-t", "tmpfs", "none", tmp_path)
    errors = fails(cluster, model)
    assert '"first" on "left" did not start' in errors and f'"{model.parent}" does not exist' in errors


def test_another_protocol_version_is_reported_with_the_machine(cluster, tmp_path):
    script = prepare(tmp_path) / "delay.py"
    script.write_text(script.read_text().replace("version=1", "version=2"))
    model = line_through(tmp_path, "command: ./delay.py, host: left")
    assert '"belt" on "left" speaks version 2' in fails(cluster, model)


def test_an_address_that_cannot_be_reached_is_named_with_the_remedy(cluster, tmp_path):
    errors = fails(cluster, line(tmp_path, LEFT), "--listen", "127.0.0.1:5000")
    assert '"first" on "left"' in errors and "tcp://127.0.0.1:5000" in errors and "--listen" in errors
    with cluster.dropping(cluster.left, "tcp flags == syn tcp dport != 22"):
        errors = fails(cluster, line(tmp_path, LEFT), "--link-timeout", 3)
    assert f"tcp://{cluster.head.address}:" in errors and "--listen" in errors


def test_ipv6_works_by_listen_and_by_the_address_that_ssh_came_from(cluster, tmp_path):
    for number, machine in enumerate((cluster.head, cluster.left), 1):
        machine.run("ip", "address", "add", f"fd77::{number}/64", "dev", "eth0", "nodad")
    expected = traced(line(tmp_path), tmp_path)
    assert cluster.traced(line(tmp_path, LEFT), "--listen", "[fd77::1]:0") == expected
    options = ["--ssh", "HostName=fd77::2", "--ssh", "HostKeyAlias=left"]
    assert cluster.traced(line(tmp_path, LEFT), *options) == expected


def test_an_attached_host_may_rest_at_a_breakpoint(cluster, tmp_path):
    """It stays there for twice the link timeout."""
    model = line(tmp_path, second="attach: true")
    steps = ["break Queue::arrive", "run", "shell sleep 6", "delete",
             "continue"]
    gdb = ["gdb", "-nx", "-batch", *(f"-ex={step}" for step in steps), BIN / "aggsim-example-queue"]
    with cluster.aggsim("run", model, "--link-timeout", 3) as run:
        with running("attach", run.ticket("second"), "--", *gdb, on=cluster.left) as host:
            eventually(lambda: "hit Breakpoint 1" in host.output, 60)
            run.ends(0)
            host.ends(0)


def test_env_travels_over_ssh_and_upsets_no_shell(cluster, tmp_path):
    write(tmp_path, "show", f"""
        #!/bin/sh
        echo "got $program and $NOTE"
        exec {BIN}/aggsim-host
        """, executable=True)
    keys = ("type: station, command: ./show, host: left, "
            """env: {program: x, PATH: /none, NOTE: "it's `$$(a)`"}""")
    with cluster.aggsim("run", line(tmp_path, keys)) as run:
        assert "got x and it's `$(a)`" in run.ends(0)


def test_listening_at_the_machines_own_name_works_where_that_is_loopback(cluster, tmp_path):
    hosts = write(tmp_path, "hosts",
                  (cluster.folder / "hosts").read_text().replace(cluster.head.address, "127.0.1.1"))
    cluster.head.run("mount", "--bind", hosts, "/etc/hosts")
    try:
        traces = cluster.traced(line(tmp_path, LEFT, RIGHT), "--listen", "head:0")
    finally:
        cluster.head.run("umount", "/etc/hosts")
    assert traces == traced(line(tmp_path), tmp_path)
