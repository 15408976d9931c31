"""Interfaces and addresses that come and go under a running daemon."""

import re

import pytest
from crafted_link import CLIENT, CLIENT6, SERVER, SERVER6, hosts_and_ports, samples_of


def news(daemon):
    return re.findall(r"pping: wan0 is (\w+)", daemon.messages())


def assert_measures(link, daemon):
    """Every worker is at it again, and none sees another's packets."""

    def measured(ports):
        return [sample for sample in hosts_and_ports(daemon.samples()) if sample[1] in ports]

    ports = link.handshakes(20)
    daemon.wait_until(lambda: len(measured(ports)) >= 40)
    assert measured(ports) == samples_of(ports)


@pytest.mark.parametrize("workers", [1, 2])
def test_down_is_logged_once_and_capture_resumes(link, start, workers):
    daemon = start(link.near, "-i", "wan0", "--workers", workers)
    assert_measures(link, daemon)
    link.near.ip("link set wan0 down")
    daemon.wait_for_message("wan0 is down")
    daemon.wait_for_counter_lines(6)
    link.set_up()
    daemon.wait_for_message("wan0 is back")
    assert_measures(link, daemon)
    daemon.stop()
    assert news(daemon) == ["down", "back"]


@pytest.mark.parametrize("workers", [1, 2])
def test_interface_is_followed_through_reconnects(link, start, workers):
    daemon = start(link.near, "-i", "wan0", "--workers", workers, "--buffer-size", 4)
    for outage in range(1, 4):
        assert_measures(link, daemon)
        if outage == 2:  # deleting one that is down raises no event
            link.near.ip("link set wan0 down")
            daemon.wait_for_message("wan0 is down")
        link.near.ip("link delete wan0")
        if outage != 3:  # the last one is back before the daemon may have looked
            daemon.wait_for_counter_lines(6)
        link.create()
        daemon.wait_until(lambda count=outage: news(daemon).count("back") == count)
        # Only the first worker tells.
        daemon.wait_until(lambda: daemon.captures() == [link.index()] * workers)
        daemon.wait_for_counter_lines(2)
    assert_measures(link, daemon)
    daemon.stop()
    assert len(news(daemon)) == 6 and news(daemon)[1::2] == ["back"] * 3
    assert daemon.capture_totals() == (3 * len(link.ports), 0)


def test_interface_that_is_down_at_the_start_is_waited_for(link, start):
    link.near.ip("link set wan0 down")
    daemon = start(link.near, "-i", "wan0")
    link.set_up()
    daemon.wait_for_message("wan0 is back")
    assert_measures(link, daemon)
    assert news(daemon) == ["down", "back"]


@pytest.mark.parametrize("hosts", [(CLIENT, SERVER), (CLIENT6, SERVER6)])
def test_local_addresses_are_followed(link, start, hosts):
    daemon = start(link.near, "-i", "wan0")
    expected = []
    for change, answering in ("add", hosts[1:]), ("delete", hosts), ("add", hosts[1:]):
        link.near.ip(f"address {change} {hosts[0]}/{128 if ':' in hosts[0] else 32} dev lo")
        daemon.wait_for_counter_lines(2)
        [port] = link.handshakes(hosts=hosts)
        expected += [(host, port) for host in answering]
        daemon.wait_for_packets(3 * len(link.ports))
    daemon.stop()
    assert hosts_and_ports(daemon.samples()) == sorted(expected)


def test_rows_of_a_local_address_stay_hidden_when_it_has_gone(link, start):
    link.near.ip(f"address add {CLIENT}/32 dev lo")
    daemon = start(link.near, "-i", "wan0", format="flows")
    link.handshakes()
    daemon.wait_for_packets(3)
    for change in f"delete {CLIENT}/32", "add 198.18.0.2/32":
        link.near.ip(f"address {change} dev lo")
        daemon.wait_for_counter_lines(2)
    daemon.stop()
    assert [line.split()[3] for line in daemon.lines()] == [SERVER]
