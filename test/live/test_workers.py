"""--workers, which leaves it to the kernel to share out connections."""

import pytest
from crafted_link import CLIENT, CLIENT6, SERVER, SERVER6, handshake_packets, samples_of
from live_daemon import frozen
from packets import ethernet
from wrappings import pppoe

ONE_WAY = "wan0: the workers see mostly one-way flows.*--workers 1"


def without_times(samples):
    """Each socket may read the clock for itself."""
    times = {"timestamp", "rtt", "min_rtt"}
    return sorted([value for name, value in s.items() if name not in times] for s in samples)


@pytest.mark.parametrize("frame", [ethernet, pppoe])
def test_two_workers_give_the_samples_of_one(link, start, frame):
    one = start(link.near, "-i", "wan0")
    two = start(link.near, "-i", "wan0", "--workers", 2)
    other_two = start(link.near, "-i", "wan0", "--workers", 2)
    link.handshakes(200, frame, (CLIENT, SERVER))
    link.handshakes(200, frame, (CLIENT6, SERVER6))
    two.wait_for_counter_lines(22)  # two rounds of its warnings
    for daemon in one, two, other_two:
        daemon.stop()
        assert daemon.capture_totals() == (1200, 0)
        assert "warning" not in daemon.messages()
    assert len(one.samples()) == len(samples_of(link.ports))
    assert without_times(two.samples()) == without_times(one.samples())
    assert without_times(other_two.samples()) == without_times(one.samples())


@pytest.mark.parametrize("frame", [ethernet, pppoe])
def test_each_worker_gets_a_share(link, start, frame):
    daemon = start(link.near, "-i", "wan0", "--workers", 2)
    with frozen(daemon.threads("capture")[0]):
        link.handshakes(400, frame)
        daemon.wait_for_packets(300)
        daemon.wait_for_counter_lines(4)
        assert daemon.sum_of(r"flows, (\d+) packets") < 900
    daemon.wait_for_packets(1200)


def test_mostly_one_way_flows_are_warned_of_once(link, start):
    one = start(link.near, "-i", "wan0")
    two = start(link.near, "-i", "wan0", "--workers", 2)
    for port in range(5000, 5050):
        link.send(ethernet(handshake_packets(port)[2]))
    two.wait_for_message(ONE_WAY)
    one.stop()
    two.stop()
    assert two.messages().count("one-way flows") == 1
    assert "one-way flows" not in one.messages()
