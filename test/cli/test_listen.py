"""--listen, serving the results of a replay."""

import contextlib
import json
import os
import socket

import pytest
from product import run
from views import AWKWARD_NAME, CLIENT, get, listening, many_servers, write_capture, write_groups


@pytest.fixture
def capture(tmp_path):
    return write_capture(tmp_path, [("10.0.0.1", 50), ("10.0.0.1", 50.001), ("10.0.0.1", 300)])


@pytest.fixture
def daemon(tmp_path, capture):
    with listening(tmp_path, "-r", capture) as daemon:
        daemon.wait_for_samples(6)
        yield daemon


def buckets(metrics, name):
    """Counts by upper edge."""
    keys = (key for key in metrics if key.startswith(name + "_bucket"))
    return {float(key.split('le="')[1][:-2]): metrics[key] for key in keys}


def group_counts(metrics):
    keys = (key for key in metrics if key.startswith("pping_rtt_seconds_count"))
    return {json.loads(key.split("group=")[1][:-1]): metrics[key] for key in keys}


def connect(daemon):
    return socket.create_connection(("127.0.0.1", daemon.port), timeout=20)


def reply_to(daemon, request):
    """What comes back before the server hangs up."""
    reply = b""
    with connect(daemon) as client, contextlib.suppress(ConnectionError):
        client.sendall(request)
        while part := client.recv(1 << 16):
            reply += part
    return reply


def test_histograms_are_exact_at_the_default_edges(daemon):
    metrics = daemon.metrics()
    edges = [0.1, 0.5, 1, 2.5, 5, 10, 20, 35, 50, 75, 100, 150, 250, 500, 1000, 2500, 10000]
    for name, values in {
        "pping_rtt_seconds": [1, 1, 1, 50, 50.001, 300],
        "pping_added_delay_seconds": [0, 0, 0, 0, 0.001, 250],
    }.items():
        expected = {ms / 1000: sum(value <= ms for value in values) for ms in [*edges, 1e999]}
        assert buckets(metrics, name) == expected
        assert metrics[name + '_sum{interface=""}'] == pytest.approx(sum(values) / 1000)
    assert metrics['pping_packets_total{interface="",verdict="tcp"}'] == 9


def test_buckets_can_be_set(tmp_path, capture):
    with listening(tmp_path, "-r", capture, "--buckets", "500us, 0.06") as daemon:
        daemon.wait_for_samples(6)
        assert buckets(daemon.metrics(), "pping_rtt_seconds") == {0.0005: 0, 0.06: 5, 1e999: 6}


def test_names_label_series_and_the_rest_is_other(tmp_path, capture):
    groups = write_groups(tmp_path, {"10.0.0.0/8": AWKWARD_NAME})
    with listening(tmp_path, "-r", capture, "--groups", groups) as daemon:
        daemon.wait_for_samples(6)
        assert group_counts(daemon.metrics()) == {AWKWARD_NAME: 3, "other": 3}


def test_series_are_bounded(tmp_path):
    capture = write_capture(tmp_path, [(server, 50) for server in many_servers(1100)])
    with listening(tmp_path, "-r", capture, "--group-by", "host", "--buckets", "1s") as daemon:
        daemon.wait_for_samples(2200)
        counts = group_counts(daemon.metrics())
    assert (len(counts), counts[CLIENT], counts["other"]) == (1001, 1100, 101)


def test_paths_and_methods(daemon):
    assert get(daemon.url + "healthz") == (200, "ok\n")
    assert '"group":"10.0.0.1"' in get(daemon.url)[1]
    assert json.loads(get(daemon.url + "report.json")[1])["served"]
    assert get(daemon.url + "nothing")[0] == 404
    assert reply_to(daemon, b"HEAD /metrics HTTP/1.0\r\n\r\n").endswith(b"\r\n\r\n")
    upload = b"POST / HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n"
    assert reply_to(daemon, upload).startswith(b"HTTP/1.1 405")


def test_only_loopback_by_default(daemon):
    with open("/proc/net/tcp") as table:
        bound = [row[1] for row in map(str.split, table) if row[3] == "0A"]
    assert [each for each in bound if each.endswith(f":{daemon.port:04X}")] == [
        f"{socket.htonl(0x7F000001):08X}:{daemon.port:04X}"
    ]


def test_port_in_use_is_an_error(daemon, capture):
    errors = run("-r", capture, "--listen", daemon.port, code=1).stderr
    assert f"127.0.0.1:{daemon.port}: Address already in use" in errors


def test_oversized_requests_are_cut_off(daemon):
    for request in (
        b"GET /" + b"a" * 1_000_000 + b" HTTP/1.1\r\n\r\n",
        b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 200_000 + b"\r\n",
    ):
        assert b"200 OK" not in reply_to(daemon, request)
    ranges = b"GET /healthz HTTP/1.1\r\nRange: bytes=" + b"0-," * 2600 + b"0-\r\n\r\n"
    assert reply_to(daemon, ranges).endswith(b"\r\n\r\nok\n")


def test_slow_clients_hold_up_neither_others_nor_the_end(tmp_path, capture):
    with contextlib.ExitStack() as clients, listening(tmp_path, "-r", capture) as daemon:
        for start in [b""] * 20 + [b"GET /met"] * 20:
            clients.enter_context(connect(daemon)).sendall(start)
        daemon.wait_for_samples(6)
        clients.enter_context(connect(daemon)).sendall(b"GET /met")
        assert get(daemon.url + "healthz")[0] == 200


def test_it_serves_while_a_pipe_is_still_silent(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with listening(tmp_path, "-r", pipe) as daemon:
        assert reply_to(daemon, b"GET /healthz HTTP/1.0\r\n\r\n").startswith(b"HTTP/1.1 200")
