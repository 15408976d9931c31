"""Builds pcapng files. Times are nanoseconds."""

import struct


def padded(data):
    return data + bytes(-len(data) % 4)


class Section:
    """A section's blocks, in the order in which its methods are called."""

    def __init__(self, order="<", version=1):
        self.order = order
        self.blocks = []
        self.clocks = []
        self.block(0x0A0D0D0A, self.pack("IHHq", 0x1A2B3C4D, version, 0, -1))

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def option(self, code, value):
        return self.pack("HH", code, len(value)) + padded(value)

    def block(self, kind, body):
        length = self.pack("I", len(padded(body)) + 12)
        self.blocks.append(self.pack("I", kind) + length + padded(body) + length)

    def interface(self, link=1, name=None, resolution=None, offset=0, snap=0):
        body = self.pack("HHI", link, 0, snap)
        if name is not None:
            body += self.option(2, name)
        if resolution is not None:
            body += self.option(9, bytes([resolution]))
        if offset:
            body += self.option(14, self.pack("q", offset))
        self.block(1, body + self.option(0, b""))
        self.clocks.append((6 if resolution is None else resolution, offset))

    def packet(self, interface, time, frame, wire=None, obsolete=False, comment=None):
        resolution, offset = self.clocks[interface]
        per_second = 2 ** (resolution - 0x80) if resolution >= 0x80 else 10**resolution
        ticks = ((time - offset * 10**9) * per_second + 10**9 // 2) // 10**9
        body = self.pack("HH", interface, 0) if obsolete else self.pack("I", interface)
        body += self.pack("4I", *divmod(ticks, 2**32), len(frame), wire or len(frame))
        options = self.option(1, comment) if comment else b""
        self.block(2 if obsolete else 6, body + padded(frame) + options)

    def bytes(self):
        return b"".join(self.blocks)


def pcapng(packets, order="<", **interface):
    """A file of one interface, from (time, frame) or (time, frame, length on the wire)."""
    section = Section(order)
    section.interface(**interface)
    for packet in packets:
        section.packet(0, *packet)
    return section.bytes()
