"""Every sample of the lab recordings against the delay that their wires had."""

import bisect
import functools
import gzip
import json
import statistics

import pytest
from product import CAPTURES, lines

TRUTH = json.loads((CAPTURES / "truth.json").read_text())
CLIENT = {"198.18.1.1", "2001:db8:1::1"}


def queue_waits(truth):
    """The time that a packet spent in the server's queue, by when it reached the capture point."""
    rows = gzip.decompress((CAPTURES / truth["queue"]).read_bytes()).split()
    departures, waits = list(map(float, rows[::2])), list(map(float, rows[1::2]))

    def wait_ms(timestamp):
        left = timestamp / 1e9 - truth["server_ms"] / 2e3
        after = bisect.bisect(departures, left)
        near = [i for i in (after - 1, after) if 0 <= i < len(departures)]
        return 1e3 * waits[min(near, key=lambda i: abs(departures[i] - left))]

    return wait_ms


@functools.cache
def samples_of(name):
    truth = TRUTH[name]
    wait_ms = queue_waits(truth) if "queue" in truth else lambda _: 0
    samples = list(map(json.loads, lines("--format", "jsonl", "-r", CAPTURES / name)))
    for sample in samples:
        side = sample["side"] = "client" if sample["src_ip"] in CLIENT else "server"
        queued = wait_ms(sample["timestamp"]) if side == "server" else 0
        sample["true_ms"] = truth[f"{side}_ms"] + queued
        sample["error_ms"] = sample["rtt"] / 1e6 - sample["true_ms"]
    return samples


@pytest.mark.parametrize("side", ["client", "server"])
@pytest.mark.parametrize("name", TRUTH)
def test_samples_are_right_and_plenty(name, side):
    errors = [sample["error_ms"] for sample in samples_of(name) if sample["side"] == side]
    assert len(errors) >= TRUTH[name][f"{side}_floor"]
    assert min(errors) >= -1
    assert max(errors) <= 50  # a delayed ACK adds up to 45 ms


def test_prompt_samples_are_within_5_ms():
    calm = [name for name, truth in TRUTH.items() if "queue" not in truth]
    errors = [s["error_ms"] for name in calm for s in samples_of(name) if s["prompt"]]
    assert len(errors) > 3000
    assert sum(abs(error) <= 5 for error in errors) >= 0.99 * len(errors)


def test_the_server_series_follows_the_queue_up_and_down():
    series = [s for s in samples_of("bufferbloat.pcap.gz") if s["side"] == "server"]
    measured = [s["rtt"] / 1e6 for s in series]
    peak = measured.index(max(measured))
    assert measured[0] < 65 and measured[peak] > 200 and min(measured[peak:]) < 80
    assert statistics.correlation(measured, [s["true_ms"] for s in series]) > 0.99
