"""Network namespaces with no way out. They have no names, and vanish with their last user."""

import contextlib
import ctypes
import fcntl
import os
import socket
import struct
import subprocess
from pathlib import Path

CLONE_NEWNET = 0x40000000
TUN, TAP = 0x1001, 0x1002  # both without a packet information header
libc = ctypes.CDLL(None, use_errno=True)


def checked(result):
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def open_current():
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


@contextlib.contextmanager
def coming_back():
    home = open_current()
    try:
        yield
    finally:
        if os.fstat(home).st_ino != os.stat("/proc/thread-self/ns/net").st_ino:
            checked(libc.setns(home, CLONE_NEWNET))
        os.close(home)


class Namespace(contextlib.ExitStack):
    """Closing it also closes the sockets and devices that were opened through it."""

    def __init__(self):
        super().__init__()
        with coming_back():
            checked(libc.unshare(CLONE_NEWNET))
            self.fd = open_current()
        self.callback(os.close, self.fd)
        self.path = f"/proc/{os.getpid()}/fd/{self.fd}"
        self.ip("link set lo up")

    @contextlib.contextmanager
    def entered(self):
        """Sockets and processes made meanwhile belong to the namespace for good."""
        with coming_back():
            checked(libc.setns(self.fd, CLONE_NEWNET))
            yield

    def ip(self, *commands, details=False):
        with self.entered():
            script = "\n".join(commands) + "\n"
            command = ["ip", *(["-details"] if details else []), "-batch", "-"]
            return subprocess.check_output(command, input=script, text=True)

    def sysctl(self, name, value):
        with self.entered():
            Path("/proc/sys", *name.split(".")).write_text(str(value))

    def socket(self, *args):
        with self.entered():
            return self.enter_context(socket.socket(*args))

    def open_device(self, name, kind):
        """Creates a TUN or TAP device, and returns the descriptor of its other side."""
        with self.entered():
            fd = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
        self.callback(os.close, fd)
        fcntl.ioctl(fd, 0x400454CA, struct.pack("16sH22x", name.encode(), kind))  # TUNSETIFF
        return fd


def why_unavailable():
    """None if this process can build the tests' networks."""
    if os.geteuid() != 0:
        return "they need root"
    try:
        with Namespace() as probe:
            probe.ip("link add probe0 type veth peer name probe1")
            probe.open_device("probe2", TAP)
    except (OSError, subprocess.CalledProcessError) as error:
        return str(error)
    return None
