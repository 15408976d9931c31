"""Runs the binary under test."""

import os
import subprocess
import time
from pathlib import Path

TEST_DIR = Path(__file__).resolve().parent.parent
ROOT = TEST_DIR.parent
CAPTURES = TEST_DIR / "captures"
PPING = os.environ.get("PPING", str(ROOT / "build/pping"))
SANITIZER = os.environ.get("PPING_SANITIZER")
ENV = {k: v for k, v in os.environ.items() if k != "PPING_FILTER"} | {"TZ": "UTC"}


def run(*args, code=0, text=True, env=None, **options):
    """Runs pping to its end and checks the exit code."""
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        [PPING, *map(str, args)],
        stderr=subprocess.PIPE,
        text=text,
        env=ENV | (env or {}),
        timeout=120,
        **options,
    )
    assert done.returncode == code, done.stderr
    return done


def lines(*args, **options):
    return run(*args, **options).stdout.splitlines()


def wait_until(condition, seconds=20):
    """Returns the condition's first true value. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value
