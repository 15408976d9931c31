"""The flags of live capture, what they refuse, and why a run had no samples."""

import pytest
from crafted_link import CLIENT, SERVER, handshake_packets, hosts_and_ports, samples_of
from packets import ethernet
from product import PPING, run
from routed_network import converse


def test_count_stops_after_that_many_tcp_packets(link, start):
    daemon = start(link.near, "-i", "wan0", "-c", 8)
    ports = link.handshakes(5)
    daemon.wait()
    expected = sorted([*samples_of(ports[:2]), (SERVER, ports[2])])
    assert hosts_and_ports(daemon.samples()) == expected
    assert "total: 3 flows, 8 packets, 5 samples" in daemon.messages()


def test_list_shows_state_and_every_address(link):
    link.near.sysctl("net.ipv6.conf.wan0.disable_ipv6", 0)
    addresses = ["198.18.0.8", "198.18.0.9", "2001:db8::8"]
    link.near.ip(*(f"address add {address} dev wan0" for address in addresses))
    link.near.ip("link add idle0 type veth peer idle1")
    with link.near.entered():
        listed = {name: rest for name, *rest in map(str.split, run("-D").stdout.splitlines())}
    assert listed.keys() == {"lo", "wan0", "idle0", "idle1", "any"}
    assert listed["wan0"][0] == "up" and set(addresses) <= set(listed["wan0"])
    assert listed["idle0"] == ["down"]


@pytest.mark.parametrize("flags, promiscuity", [([], 0), (["--promisc"], 1)])
def test_promisc_lasts_as_long_as_the_run(link, start, flags, promiscuity):
    def is_at(count):
        return f"promiscuity {count} " in link.near.ip("link show wan0", details=True)

    daemon = start(link.near, "-i", "wan0", *flags)
    assert is_at(promiscuity)
    daemon.stop()
    assert is_at(0)


@pytest.mark.parametrize(
    "flags, megabytes", [([], [32]), (["--buffer-size", 3, "--workers", 2], [3, 3])]
)
def test_buffer_size_is_the_ring_of_each_thread(link, start, flags, megabytes):
    daemon = start(link.near, "-i", "wan0", *flags)
    maps = (daemon.proc / "maps").read_text().splitlines()
    rings = [line.split()[0].split("-") for line in maps if "socket:" in line]
    assert [(int(end, 16) - int(begin, 16)) / 2**20 for begin, end in rings] == megabytes


@pytest.mark.parametrize(
    "flags, code, words",
    [
        (["-i", "wan9"], 1, ["no interface 'wan9'", "pping -D"]),
        (["-i", "w" * 40], 1, ["no interface", "pping -D"]),
        (["-i", "default"], 1, ["no default route", "pping -D"]),
        (["-i", "wan0", "-i", "wan0"], 2, ["wan0 twice", "--workers"]),
        (["-i", "wan0", "-f", "tcp prot 1"], 2, ["bad filter 'tcp prot 1'", "pcap-filter"]),
        (["-i", "any", "-f", "ether broadcast"], 2, ["bad filter 'ether broadcast'"]),
        (["-i", "wan0", "--user", "no-such-user"], 2, ["no user 'no-such-user'", "--user"]),
    ],
)
def test_refusal_names_the_cause_and_the_fix(link, launch, flags, code, words):
    daemon = launch(link.near, [PPING, *flags])
    daemon.wait(code)
    assert all(word in daemon.messages() for word in words)
    assert daemon.lines() == []
    assert daemon.notification(0) is None


def reason_of(daemon):
    daemon.stop()
    assert daemon.lines() == []
    return daemon.wait_for_message("pping: no samples: (.*)")[1]


def test_no_samples_on_a_silent_link(link, start):
    daemon = start(link.near, "-i", "wan0")
    assert "no TCP" in reason_of(daemon)
    assert daemon.capture_totals() == (0, 0)


def test_no_samples_for_the_filter(link, start):
    daemon = start(link.near, "-i", "wan0", "-f", "port 22")
    link.handshakes()
    assert "the filter 'port 22' matched nothing" in reason_of(daemon)


def test_no_samples_from_one_direction(link, start):
    daemon = start(link.near, "-i", "wan0")
    for packet in handshake_packets(5000, CLIENT, SERVER)[::2]:
        link.send(ethernet(packet))
    reason = reason_of(daemon)
    assert "one direction only" in reason and "-i any" in reason


def test_no_samples_but_local_ones(link, start):
    daemon = start(link.near, "-i", "any")
    converse(link.near, link.near, "127.0.0.2")
    assert "only local answers" in reason_of(daemon)


def test_no_samples_without_timestamps(link, start):
    link.near.sysctl("net.ipv4.tcp_timestamps", 0)
    daemon = start(link.near, "-i", "lo", "--mode", "ts")
    converse(link.near, link.near, "127.0.0.1")
    assert "no timestamps; leave out --mode ts" in reason_of(daemon)
