"""--watch: the orders and the states of the live page. tests/browser looks at the page itself."""
import http.client
import json
import os
import random
import re
import shlex
import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from harness import CONFIGS, ROOT, aggsim, eventually, hosts_of, run, write
from spread import busy_host, line
from watching import Words, box_of, job_shop_with, watched

SHOP = CONFIGS / "barbershop.yaml"
# Customers come at 2, 4, 6 and so on, and leave at 7, 12, 17.
DESK = """
    clock: {until: 100}
    aggregates:
      door: {type: source, params: {interval: 2, attributes: {size: now / 2}}}
      desk: {type: station, params: {service: 5}}
      mark: {type: assign, params: {attributes: {done: now}}}
      exit: {type: sink}
      seen: {type: probe}
    links:
      - door.out -> desk.in
      - desk.out -> mark.in
      - {from: mark.out, to: exit.in, delay: 3}
      - desk.length -> seen.in
"""
ENDLESS = DESK.replace("until: 100", "until: 1e12").replace("service: 5", "service: 1")
KEEPER = """
    from aggsim import Aggregate, Entity, Input, Output, serve


    class Inspector(Aggregate):
        out = Output(Entity)

        @Input(Entity, name="in")
        def inspect(self, part):
            if part["product"] != "gear" or self.now / self.unit < 2000:
                self.out.send(part)


    serve(Inspector)
"""


def has_ended(state):
    return state["state"] == "ended"


def marked(state, mark):
    return [box["name"] for box in state["boxes"] if box["mark"] == mark]


def repeatable_part(output):
    results = json.loads(output)
    for timed in results["time"], *results["aggregates"].values():
        del timed["machine_seconds"]
    del results["time"]["coordinator_seconds"], results["work"]["round_trips"]
    results["warnings"] = [text for text in results["warnings"] if "machine time went to" not in text]
    return results


@pytest.mark.parametrize("model, words", [
    ("job_shop.yaml", ["--until", "2 week"]),
    ("job_shop.yaml", ["--until", "3 week", "--set", "buffer=1"]),
    ("factory.yaml", ["--group", "all"]),
    ("hybrid.yaml", []),
    ("quarter_car.yaml", []),
    ("bank.yaml", ["--step", "0.5", "--until", "200"]),
])
def test_watching_and_steering_change_no_result(tmp_path, model, words):
    def files_in(folder):
        return {path.name: path.read_bytes() for path in [*folder.glob("*.csv"), *folder.glob("*.jsonl")]}

    def options(name):
        (tmp_path / name).mkdir()
        return [CONFIGS / model, *words, "--json", "--out", tmp_path / name / "out",
                "--trace", tmp_path / name / "trace.jsonl"]

    plain = aggsim("run", *options("plain")).stdout
    names = sorted(json.loads(plain)["aggregates"])
    end = json.loads(plain)["time"]["model"]
    draw = random.Random(model)
    with watched(*options("watched"), "--watch", "--paused") as page:
        for share in sorted(draw.random() for _ in range(4)):
            state = page.stand("run-to", max(share * end, page.state()["time"] * 1.001))
            for chosen in page.panel(draw.choice(names), "Entities here").choices[:2]:
                page.state(chosen)
            if not has_ended(state):
                page.stand("step")
        page.order("resume")
        page.stand("pause")
        page.order("resume")
        output, _ = page.leave()
    assert repeatable_part(output) == repeatable_part(plain)
    for folder in ".", "out":
        assert files_in(tmp_path / "watched" / folder) == files_in(tmp_path / "plain" / folder)


def test_the_series_of_the_page_bring_no_warning(tmp_path):
    model = write(tmp_path, "model.yaml", DESK.replace("until: 100", "until: 5000"))
    plain = aggsim("run", model, "--json")
    assert "grows" in aggsim("run", model, "--out", tmp_path / "out").stderr
    with watched(model, "--json", "--watch") as page:
        output, errors = page.leave()
    assert repeatable_part(output) == repeatable_part(plain.stdout)
    assert errors == plain.stderr + "The run has ended. Its page stays until Ctrl-C.\n"


def test_the_round_trips_of_the_page_bring_no_warning_of_speed():
    ring = ROOT / "tools/bench/models/ring.yaml"
    with watched(ring, "--until", 3000, "--json", "--watch") as page:
        results = json.loads(page.leave()[0])
    assert results["work"]["round_trips"] > 1000 and results["warnings"] == []


@pytest.mark.parametrize("grouping", [[], ["--group", "all"]])
def test_a_paused_run_goes_by_steps_and_to_a_time(tmp_path, grouping):
    with watched("--watch", write(tmp_path, "model.yaml", DESK), "--paused", *grouping) as page:
        assert (page.state()["state"], page.state()["time"]) == ("paused", 0)
        assert [page.stand("step")["time"] for _ in range(7)] == [0, 2, 4, 6, 7, 8, 10]
        state = page.stand("run-to", "12.5 s")
        assert (state["state"], state["modelTime"]) == ("paused", "12.5 s")
        assert box_of(state, "desk")["lines"] == ["3 waiting, 1 busy", ""]
        assert [arrow["label"] for arrow in state["arrows"]] == ["= 3", "2", "6", "2"]

        desk = page.panel("desk", "Entities here")
        assert [name for name in desk.choices if "#" in name][:2] == ["door #3", "door #4"]
        assert "door #3 is in progress size=3" in desk.text and "served 2" in desk.text
        assert "waits for desk (channel) since 8 s; held by door #3" in page.panel("door #4", "waits").text
        second = page.panel("door #2", "Its path").text
        assert "on its way to exit, and arrives at 15 s" in second
        assert "12 s mark → exit done=12" in second and "4 s door → desk size=2" in second

        status, text = page.request("run-to", b"value=5")
        assert status == 400 and "cannot go back" in text
        assert page.request("run-to", b"value=soon")[0] == page.request("speed", b"value=-1")[0] == 400
        assert page.stand("run-to", 1000)["ending"] == "until"
        assert "desk" in page.leave()[0]


@pytest.mark.parametrize("grouping", [[], ["--group", "all"]])
def test_after_a_pause_at_full_speed_all_stand_at_one_time(tmp_path, grouping):
    with watched(write(tmp_path, "model.yaml", ENDLESS), "--json", "--watch", 0, *grouping) as page:
        time = 20_000
        for _ in range(5):
            page.order("resume")
            page.state(until=lambda state: state["time"] > time)
            state = page.stand("pause")
            time = state["time"]
            assert [int(arrow["signals"]) for arrow in state["arrows"][1:3]] == [(time - 1) // 2, time // 2]
        page.process.send_signal(signal.SIGINT)
        results = json.loads(page.process.stdout.read())
        assert page.process.wait(10) == 130
    assert results["time"]["model"] == time and results["statistics"]["door.created"]["count"] == time // 2


def test_a_speed_holds_the_run_back_until_it_is_lifted(tmp_path):
    with watched(write(tmp_path, "model.yaml", DESK), "--watch", "--realtime", 0.01, "--json") as page:
        state = page.state(until=lambda state: state["time"] > 0)
        assert (state["state"], state["speed"]) == ("running", 0.01)
        assert state["time"] <= 0.01 * state["machineSeconds"]
        page.order("speed", "full")
        assert "worst_lag_seconds" in json.loads(page.leave()[0])["time"]


def test_clients_that_stall_do_not_stall_the_run(tmp_path):
    with watched(write(tmp_path, "model.yaml", DESK), "--watch", "--paused") as page:
        place = urlsplit(page.address)
        page.order("speed", 200)
        page.order("resume")
        clients = [socket.create_connection((place.hostname, place.port)) for _ in range(4)]
        for client, ending in zip(clients, ["", "\r\n"] * 2):
            client.sendall(f"GET {place.path}chart.js HTTP/1.1\r\nHost: {place.netloc}\r\n{ending}".encode())
        assert "desk" in page.process.stdout.read()
        assert has_ended(page.state())
        page.leave()
        for client in clients:
            client.close()


def test_a_request_needs_the_token_and_the_pages_own_name():
    with watched(SHOP, "--watch", "--paused") as page, watched(SHOP, "--watch") as other:
        place = urlsplit(page.address)
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", page.address)
        for path in "/", "/state", "/chart.js", place.path[:-2] + "/state", urlsplit(other.address).path:
            assert page.request(path)[0] == 403
        assert page.request("/resume", b"")[0] == 403
        for headers in ({"Host": "example.com"}, {"Host": f"example.com:{place.port}"}, {"Origin": "null"},
                        {"Origin": "http://example.com"}, {"Origin": f"http://127.0.0.1:{place.port + 1}"}):
            assert page.request("state", **headers)[0] == page.request("resume", b"", **headers)[0] == 403
        connection = http.client.HTTPConnection(place.hostname, place.port, timeout=10)
        connection.putrequest("GET", place.path, skip_host=True)
        connection.endheaders()
        assert connection.getresponse().status == 403
        assert page.request("resume")[0] == 404
        assert page.state()["state"] == "paused"
        local = f"localhost:{place.port}"
        assert page.request("state", Host=local, Origin=f"http://{local}")[0] == 200
        sockets = [line.split() for table in Path("/proc/net").glob("tcp*")
                   for line in table.read_text().splitlines()]
        port = f":{place.port:04X}"
        assert [row[1] for row in sockets if row[1].endswith(port) and row[3] == "0A"] == ["0100007F" + port]


def test_a_port_is_taken_only_if_it_is_free():
    with watched(SHOP, "--watch") as first:
        port = urlsplit(first.address).port
        assert f"cannot listen on port {port}" in aggsim("run", SHOP, "--watch", port, status=2).stderr
        first.leave()
    with watched(f"--watch={port}", SHOP) as second:
        assert urlsplit(second.address).port == port


@pytest.mark.parametrize("words, message", [
    (["--paused"], "--paused goes with --watch"),
    (["--watch", "65536"], "from 0 to 65535"),
    (["--watch=all"], "from 0 to 65535"),
    (["--watch", "--replications", "3"], "not an experiment"),
    (["--watch", "--sweep", "barbers=1,2"], "not an experiment"),
    (["--watch", "--set", "barbers=-1"], "channels"),
])
def test_what_cannot_be_watched_is_refused_and_gets_no_address(words, message):
    errors = aggsim("run", SHOP, *words, status=2).stderr
    assert message in errors and "http://" not in errors


def test_a_deadlock_is_marked_while_the_run_goes_on():
    since = run(CONFIGS / "job_shop.yaml", "--set", "buffer=1")["deadlock"]["since"]
    with watched(CONFIGS / "job_shop.yaml", "--set", "buffer=1", "--watch", "--paused") as page:
        assert page.stand("run-to", since - 1)["alerts"] == ""
        state = page.stand("run-to", since + 1)
        assert marked(state, "deadlock") == ["machine[*]", "room[*]"]
        member = page.panel(Words(state["alerts"]).choices[0], "waits for")
        assert "It holds machine[" in member.text and "held by" in member.text
        assert "deadlock" in page.panel("machine[*]", "10 members").text


@pytest.mark.parametrize("words", [[], ["--json"]])
def test_a_failure_leads_to_its_aggregate_and_to_the_move_that_spoilt_its_entity(tmp_path, words):
    model = job_shop_with(tmp_path, ("'shaft'\", step: 0", "'shaft'\", step: 0.5 * (now > 3000)"),
                          ("'machine', product, part, step)", "'machine', product, part, floor(step))"))
    message = aggsim("run", model, *words, status=1).stderr
    with watched(model, "--watch", *words) as page:
        state = page.state(until=has_ended)
        assert marked(state, "failed") == ["machine[*]"]
        alert = Words(state["alerts"])
        machine, entity = alert.choices
        assert f'station "{machine}" failed' in alert.text and f'station "{machine}" failed' in message
        assert f"--capture '{machine}'" in page.panel(machine, "Statistics").text
        assert re.search(r"shaft → next .*step=0.5", page.panel(entity, "Its path").text)
        assert message.splitlines()[0] in page.leave(status=1)[1]


def test_an_entity_that_a_python_aggregate_keeps_is_found_from_the_one_that_waits_for_it(tmp_path):
    write(tmp_path, "inspector.py", KEEPER, executable=True)
    model = job_shop_with(
        tmp_path, ("  shipped:", "  inspector: {command: ./inspector.py, group: shop}\n  shipped:"),
        ("send.body -> pair.body", "send.body -> inspector.in\n  - inspector.out -> pair.body"))
    with watched(model, "--watch") as page:
        state = page.state(until=has_ended)
        assert state["ending"] == "until", state["alerts"]
        assert box_of(state, "pair")["waiting"] == 7
        assert box_of(state, "inspector")["lines"][0] == "7 not passed on"
        shaft = page.panel(page.panel("pair", "Entities here").choices[0], "waits for an entity at pair.body")
        body = page.panel(next(name for name in shaft.choices if name.startswith("orders #")), "Its path")
        assert re.search(r"At inspector, it came at .*, and has not been seen to leave", body.text)
        assert "product gear" in body.text
        advice = page.panel("inspector", "Run it alone").text
    capture, replay = re.search(r"aggsim (run .*) aggsim (replay .*)", advice).groups()
    with watched(*shlex.split(capture)[1:], "--watch", cwd=tmp_path) as page:
        page.leave()
    aggsim(*shlex.split(replay), cwd=tmp_path)
    write(tmp_path, "inspector.py", KEEPER.replace("< 2000", ">= 0"), executable=True)
    difference = aggsim(*shlex.split(replay), cwd=tmp_path, status=1)
    assert "gear" in difference.stdout + difference.stderr


def test_a_host_of_the_first_release_is_shown_by_its_signals(tmp_path):
    plain = f"{{command: {ROOT}/tests/released/0.1.0/delay.py, params: {{time: 5}}}}"
    model = write(tmp_path, "model.yaml", DESK.replace("{type: station, params: {service: 5}}", plain)
                  .replace("- desk.length -> seen.in", ""))
    with watched(model, "--watch", "--paused", "--json") as page:
        assert [arrow["label"] for arrow in page.stand("run-to", 9.5)["arrows"]] == ["2", "4", "2"]
        desk = page.panel("desk", "door #3 came at 6 s")
        assert "cannot give a snapshot" in desk.text and "door #2 at 9 s to mark size=2" in desk.text
        page.order("resume")
        assert json.loads(page.leave()[0])["statistics"] == run(model)["statistics"]


def test_a_host_that_dies_while_the_run_is_paused_is_marked(tmp_path):
    with watched(write(tmp_path, "model.yaml", DESK), "--watch", "--paused") as page:
        page.stand("run-to", 9)
        os.kill(hosts_of(page.process.pid)["desk"], signal.SIGKILL)
        state = page.state(until=has_ended)
        assert (state["ending"], state["time"]) == ("failed", 9)
        assert (box_of(state, "desk")["mark"], box_of(state, "desk")["waiting"]) == ("failed", 2)
        eventually(lambda: hosts_of(page.process.pid) == {})
        assert 'station "desk" was killed' in page.leave(status=1)[1]


def test_the_graph_of_a_large_model_is_drawn_around_what_is_chosen(tmp_path):
    aggregates = {f"s{index}": {"type": "delay", "params": {"time": 1}} for index in range(100)}
    links = [f"s{index}.out -> s{index + 1}.in" for index in range(99)]
    model = write(tmp_path, "model.yaml", json.dumps({"aggregates": aggregates, "links": links}))
    with watched(model, "--group", "all", "--watch") as page:
        assert {box["name"] for box in page.state()["boxes"]} == {f"s{index}" for index in range(40)}
        assert box_of(page.state("s77"), "s77")["chosen"]
        assert "Nothing is named “s100”" in Words(page.state("s100")["panel"]).text


def test_a_watched_run_survives_a_crash(tmp_path):
    model = write(tmp_path, "model.yaml", DESK)
    with watched(model, "--watch", "--paused", "--restarts", 1, "--json") as page:
        page.stand("run-to", 9)
        os.kill(hosts_of(page.process.pid)["desk"], signal.SIGKILL)
        assert box_of(page.stand("run-to", 12.5), "desk")["lines"][0] == "3 waiting, 1 busy"
        page.order("resume")
        results = json.loads(page.leave()[0])
    assert results["statistics"] == run(model)["statistics"] and results["work"]["restarts"] == 1


def test_a_busy_process_is_named_and_a_restart_brings_back_its_moves(tmp_path):
    model = line(tmp_path, second=f"command: {busy_host(tmp_path)}")
    with watched(model, "--watch", "--paused", "--restarts", 1) as page:
        page.order("run-to", 20)
        alert = Words(page.state(until=lambda state: state["alerts"])["alerts"])
        assert "is busy, at 2.06" in alert.text and alert.choices == ["second"]
        (tmp_path / "go").touch()
        page.state(until=lambda state: state["state"] == "paused" and not state["alerts"])
        page.stand("run-to", 21)
        before = page.panel("second", "Last to leave").choices
        os.kill(hosts_of(page.process.pid)["second"], signal.SIGKILL)
        page.stand("run-to", 21.000001)
        assert page.panel("second", "Last to leave").choices == before and "door #14" in before
