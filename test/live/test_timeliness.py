"""How soon lines appear and the run ends, and what waiting costs."""

import signal
import statistics
import time

import pytest
from crafted_link import CLIENT, SERVER, hosts_and_ports, samples_of
from live_daemon import GRACE, status

SIGNALS = [signal.SIGINT, signal.SIGTERM]


@pytest.mark.parametrize("how", SIGNALS)
def test_signal_ends_a_silent_run_with_its_open_rows(link, start, how):
    daemon = start(link.near, "-i", "wan0", "-a", format=None)
    ports = link.handshakes(3)
    daemon.wait_for_packets(9)
    assert daemon.lines() == []
    assert daemon.stop(how) < 0.5 + GRACE
    rows = [line.split() for line in daemon.lines()]
    assert sorted((row[3], max(int(row[4]), int(row[6]))) for row in rows) == samples_of(ports)
    assert {row[2] for row in rows} == {"1"}


def test_signal_needs_no_packet_or_timer_to_be_noticed(link, start):
    daemon = start(link.near, "-i", "wan0", "-i", "lo", "--workers", 2, "-q")
    assert daemon.stop() < 0.5 + GRACE
    assert "flows" not in daemon.messages()


def test_packets_of_the_last_moment_are_measured(link, start):
    daemon = start(link.near, "-i", "wan0")
    ports = link.handshakes(3)
    daemon.stop()
    assert hosts_and_ports(daemon.samples()) == samples_of(ports)
    assert daemon.capture_totals() == (9, 0)


@pytest.mark.parametrize("how", SIGNALS)
def test_signal_ends_a_run_whose_pipe_is_blocked(link, start, unread_pipe, how):
    reader, writer = unread_pipe
    daemon = start(link.near, "-i", "wan0", format="machine", stdout=writer)
    writer.close()
    link.handshakes(2000)
    daemon.wait_for_packets(6000)
    assert daemon.stop(how) < 0.5 + GRACE
    text = reader.read().decode()
    assert text.endswith("\n")
    assert text.count("\n") + daemon.sum_of(r"(\d+) records were lost") == 4000


def test_closed_pipe_ends_the_run_without_an_error(link, start, unread_pipe):
    reader, writer = unread_pipe
    daemon = start(link.near, "-i", "wan0", "-q", stdout=writer)
    reader.close()
    link.handshakes()
    daemon.wait()
    assert "pping:" not in daemon.messages()


def test_seconds_end_a_silent_run_on_time(link, start):
    launched = time.monotonic()
    daemon = start(link.near, "-i", "wan0", "-q", "-s", "700ms")
    ready = time.monotonic()
    ended = daemon.wait()
    assert launched + 0.7 <= ended < ready + 0.7 + 0.5 + GRACE


def test_lines_appear_within_250_ms_of_their_packet(link, start, unread_pipe):
    reader, writer = unread_pipe
    start(link.near, "-i", "wan0", "-q", "-s", 20, format="machine", stdout=writer)
    writer.close()
    delays = []
    for _ in range(7):
        link.handshakes()
        lines = [reader.readline().decode().split() for _ in range(2)]
        delays.append(time.time() - float(lines[0][0]))
        assert [line[2] for line in lines] == [SERVER, CLIENT]
    assert statistics.median(delays) < 0.25


def test_idle_flow_gets_its_row_on_a_silent_link(link, start):
    daemon = start(link.near, "-i", "wan0", "-q", "--flow-max-idle", "200ms", format="flows")
    link.handshakes()
    daemon.wait_for_lines(2)
    assert {line.split()[3] for line in daemon.lines()} == {CLIENT, SERVER}


def test_waiting_costs_next_to_no_cpu(link, start):
    def cost():
        wakeups = sum(int(status(task)["voluntary_ctxt_switches"]) for task in daemon.threads())
        return daemon.cpu_seconds(), wakeups

    link.near.ip("link add idle0 type veth peer idle1", "link set idle0 up")
    daemon = start(link.near, "-i", "wan0", "-i", "idle0", "-q")
    link.handshakes()
    link.near.ip("link set idle0 down")
    daemon.wait_for_message("idle0 is down")
    before = cost()
    time.sleep(1.5)
    seconds, wakeups = (now - then for now, then in zip(cost(), before, strict=True))
    assert seconds <= 0.05
    assert wakeups < 150
