"""Live capture against tcpdump. It runs inside a network namespace of its own, with no way out:

    load-tool --> veth "out" ==== veth "in" --> pping or tcpdump

usage: live.py BUILD ROUNDS; prints its figures as JSON.
"""

import json
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from runs import cpu_seconds_of
from truth import true_ms

PACKETS, SPEED = 2_000_000, 3


def make_wire():
    for command in [
        "link add out type veth peer name in",
        *(f"link set {device} up" for device in ("lo", "out", "in")),
        # The namespace owns the workload's addresses. No frame has its MAC, so it answers none.
        "route add local 198.18.0.0/15 dev lo",
        "-6 route add local 2001:db8::/32 dev lo",
    ]:
        subprocess.run(["ip", *command.split()], check=True)


def watch(command, sender):
    """The command's CPU time, stdout and stderr while the load passes, and the load's rate."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        process = subprocess.Popen(command, stdout=out, stderr=err)
        try:
            time.sleep(1)
            print(file=sender.stdin, flush=True)
            rate = PACKETS / float(sender.stdout.readline())
            time.sleep(1.2)
            process.send_signal(signal.SIGINT)
            seconds = cpu_seconds_of(process)
        finally:
            if process.returncode is None:
                process.kill()
        out.seek(0)
        err.seek(0)
        return seconds, out.read(), err.read().decode(), rate


def count_right(lines):
    """Within 5 ms of the sped-up truth, since the sender cannot keep time exactly."""
    rows = map(bytes.split, lines.splitlines())
    return sum(abs(float(row[1]) * 1e3 - true_ms(row[2]) / SPEED) < 5 for row in rows)


def main(build, rounds):
    make_wire()
    load = [Path(build) / "bench/load-tool", "send", "small", str(PACKETS), "out", str(SPEED)]
    ratios, drops, right, samples = [], 0, 0, 0
    with subprocess.Popen(load, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as sender:
        sender.stdout.readline()
        for _ in range(int(rounds)):
            floor, *_ = watch("tcpdump -Z root -i in -s 128 -w /dev/null".split(), sender)
            ours, lines, messages, rate = watch([Path(build) / "pping", "-m", "-i", "in"], sender)
            ratios.append(ours / floor)
            drops += int(re.search(r"recv, (\d+) drop", messages)[1])
            drops += sum(map(int, re.findall(r"(\d+) records were dropped", messages)))
            right += count_right(lines)
            samples += lines.count(b"\n")
    if right < 0.9 * samples or samples < 0.28 * PACKETS * int(rounds):
        sys.exit(f"live capture gave {samples} samples, of which {right} were right")
    print(
        json.dumps(
            {
                "ratio": statistics.median(ratios),
                "drops": drops,
                "rate": rate,
                "right": right / samples,
            }
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
