"""Files from `tcpdump -i any`, where Linux announces IP but leaves a frame's inner tags in it."""

import struct

import pytest
from packets import MS, START, ethernet, handshake, ip, pcap
from product import lines
from wrappings import OUTER_IPV4, is_ipv4, pppoe, with_u16

HOSTS = [("198.18.0.1", "198.19.0.1"), ("2001:db8::1", "2001:db8::2")]


def sll(kind, payload):
    """libpcap puts the first tag back."""
    return struct.pack("!HHH8sHHH", 0, 1, 6, b"", 0x88A8, 10, kind) + payload


def sll2(kind, payload):
    return struct.pack("!HHIHBB8s", kind, 0, 2, 1, 0, 6, b"") + payload


def replay(tmp_path, link, wrap, hosts):
    packets = [(t, wrap(frame[14:])) for t, frame in handshake(START, *hosts, 30 * MS, 5 * MS)]
    (tmp_path / "any.pcap").write_bytes(pcap(packets, link))
    return [line.split()[1:3] for line in lines("-r", tmp_path / "any.pcap", "-m")]


@pytest.mark.parametrize("link, header", [(113, sll), (276, sll2)])
@pytest.mark.parametrize("hosts", HOSTS)
@pytest.mark.parametrize("frame", [ethernet, pppoe])
@pytest.mark.parametrize("tags", ["000b", "4500", "6000", "1100", "000b 8100 000c"])
def test_unannounced_tags_are_passed(tmp_path, link, header, hosts, frame, tags):
    def wrap(packet):
        typed = frame(packet)[12:]
        return header(int.from_bytes(typed[:2], "big"), bytes.fromhex(tags) + typed)

    assert replay(tmp_path, link, wrap, hosts) == [["0.030000", hosts[1]], ["0.005000", hosts[0]]]


@pytest.mark.parametrize("link, header", [(113, sll), (276, sll2)])
@pytest.mark.parametrize("hosts", HOSTS)
def test_length_or_flow_label_that_equals_the_type_is_no_tag(tmp_path, link, header, hosts):
    def wrap(packet):
        if is_ipv4(packet):
            return header(0x0800, ip(*OUTER_IPV4, packet.ljust(0x0800 - 20, b"\0"), 4))
        return header(0x86DD, with_u16(packet, 2, 0x86DD))

    assert replay(tmp_path, link, wrap, hosts) == [["0.030000", hosts[1]], ["0.005000", hosts[0]]]
