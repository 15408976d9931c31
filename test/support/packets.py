"""Builds packets and classic pcap files, and takes the latter apart. Times are nanoseconds."""

import gzip
import ipaddress
import struct

FIN, SYN, RST, ACK = 1, 2, 4, 16
MS = 1_000_000
START = 1_700_000_000 * 10**9


def tcp(sport, dport, seq, ack, flags, payload=0, timestamps=None):
    options = struct.pack("!IIL", 0x0101080A, *timestamps) if timestamps else b""
    offset = (20 + len(options)) << 2
    header = struct.pack("!HHIIBBHI", sport, dport, seq, ack, offset, flags, 60000, 0)
    return header + options + bytes(payload)


def ip(src, dst, payload, protocol=6):
    """IPv4 or IPv6, as the addresses are."""
    addresses = ipaddress.ip_address(src).packed + ipaddress.ip_address(dst).packed
    if ":" in src:
        return struct.pack("!IHBB", 6 << 28, len(payload), protocol, 64) + addresses + payload
    header = struct.pack("!BBHHHBBH", 0x45, 0, 20 + len(payload), 0, 0, 64, protocol, 0)
    return header + addresses + payload


def ethertype_of(packet):
    return 0x0800 if packet[0] >> 4 == 4 else 0x86DD


def ethernet(payload, ethertype=None):
    hosts = bytes.fromhex("020000000901020000000902")
    return hosts + struct.pack("!H", ethertype or ethertype_of(payload)) + payload


def handshake(time, client, server, server_rtt, client_rtt, ports=(5000, 443)):
    """(time, frame) three times, which give one sample for each host."""
    cport, sport = ports
    return [
        (time, ethernet(ip(client, server, tcp(cport, sport, 100, 0, SYN)))),
        (time + server_rtt, ethernet(ip(server, client, tcp(sport, cport, 900, 101, SYN | ACK)))),
        (
            time + server_rtt + client_rtt,
            ethernet(ip(client, server, tcp(cport, sport, 101, 901, ACK))),
        ),
    ]


def pcap(packets, link=1, order="<", nanos=True, minor=4):
    """A file of (time, frame) or (time, frame, length on the wire)."""
    magic = 0xA1B23C4D if nanos else 0xA1B2C3D4
    parts = [struct.pack(order + "IHHIIII", magic, 2, minor, 0, 0, 262144, link)]
    for time, frame, *wire in packets:
        lengths = [len(frame), wire[0] if wire else len(frame)]
        if minor < 3:
            lengths.reverse()
        seconds, fraction = divmod(time, 10**9)
        parts += [
            struct.pack(order + "IIII", seconds, fraction // (1 if nanos else 1000), *lengths),
            frame,
        ]
    return b"".join(parts)


def read_recording(path):
    """(time, frame, length on the wire) for each packet of a file in test/captures."""
    data = gzip.decompress(path.read_bytes())
    packets, at = [], 24
    while at < len(data):
        seconds, micros, kept, wire = struct.unpack_from("<IIII", data, at)
        packets.append((seconds * 10**9 + micros * 1000, data[at + 16 : at + 16 + kept], wire))
        at += 16 + kept
    return packets
