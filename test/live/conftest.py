"""Fixtures for tests of the real binary on live interfaces. There are two networks:

routed   client ~~ 10 ms ~~ [to-client] router [to-server] ~~ 40 ms ~~ server    real TCP
link     near [wan0] ---- veth ---- [peer0] far                                  crafted frames

pping runs in `router` or `near`. Every name above is a namespace with no way out.
"""

import fcntl
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from crafted_link import CraftedLink
from live_daemon import Daemon
from namespaces import why_unavailable
from product import PPING
from routed_network import RoutedNetwork


@pytest.fixture(scope="session", autouse=True)
def require_namespaces():
    if reason := why_unavailable():
        give_up = pytest.fail if os.environ.get("PPING_REQUIRE_LIVE") == "1" else pytest.skip
        give_up(f"the live tests cannot make network namespaces: {reason}")


@pytest.fixture
def routed():
    with RoutedNetwork() as network:
        yield network


@pytest.fixture
def link():
    with CraftedLink() as network:
        yield network


@pytest.fixture
def folder():
    """Unlike tmp_path, one that pping can still reach when it has become `nobody`."""
    with tempfile.TemporaryDirectory(prefix="pping-live-") as name:
        os.chmod(name, 0o755)
        shutil.chown(name, "nobody")
        yield Path(name)


@pytest.fixture
def unread_pipe():
    """(reading end, writing end) of a pipe that holds one page."""
    reading, writing = os.pipe()
    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    with open(reading, "rb") as reader, open(writing, "wb") as writer:
        yield reader, writer


@pytest.fixture
def launch(folder):
    """Runs a command line that becomes pping, and ends it with the test."""
    daemons = []

    def launch(namespace, command, **options):
        daemons.append(Daemon(namespace, command, folder, **options))
        return daemons[-1]

    yield launch
    for daemon in daemons:
        daemon.process.kill()
        daemon.process.wait()
        print(daemon.messages()[-4000:])  # which pytest shows if the test has failed
    for daemon in daemons:
        assert "Sanitizer" not in daemon.messages()


@pytest.fixture
def start(launch):
    """Starts pping and waits until it captures. Lines are jsonl unless `format` says otherwise."""

    def start(namespace, *args, format="jsonl", through=(), **options):
        # The time limit ends it even if the test run is killed.
        usual = ["-s", 120, "--sum-int", "50ms", *(["--format", format] if format else [])]
        daemon = launch(namespace, [*through, PPING, *usual, *args], **options)
        daemon.wait_until_ready()
        return daemon

    return start
