"""Runs pping on input that a test has made."""

import os
import select
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

from product import ENV, PPING, run


def replay(data, *args, **options):
    """Pipes `data` through pping. Gives `out` as bytes, its `lines`, and `err` as text."""
    done = run("-r", "-", *args, input=data, text=False, **options)
    out = done.stdout or b""
    return SimpleNamespace(
        out=out, lines=out.decode(errors="replace").splitlines(), err=done.stderr.decode()
    )


def saved(folder, data, name="input.pcap"):
    (folder / name).write_bytes(data)
    return folder / name


@contextmanager
def running(*args, **streams):
    """A pping with unbuffered pipes, which is killed if it outlives the block."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
    with subprocess.Popen([PPING, *map(str, args)], env=ENV, bufsize=0, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(fd, is_enough):
    """The time limit only ends a test that would hang."""
    data = b""
    while not is_enough(data):
        assert select.select([fd], [], [], 20)[0], f"gave up waiting after {data}"
        more = os.read(fd, 65536)
        assert more, f"the stream ended after {data}"
        data += more
    return data
