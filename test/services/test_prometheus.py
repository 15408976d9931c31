"""/metrics and the alert rules, judged by Prometheus's own programs."""

import contextlib
import json
import re
import socket
import subprocess
import urllib.parse

import pytest
from packets import MS
from product import ROOT, wait_until
from views import AWKWARD_NAME, get, listening, write_capture, write_groups

RULES = ROOT / "packaging/prometheus"
MANUAL = (ROOT / "docs/metrics.md").read_text()
QUERIES = re.findall(r"```promql\n(.*?)```", MANUAL, re.DOTALL)


@contextlib.contextmanager
def prometheus(folder, target_port):
    """Runs it with the manual's settings, and gives a function that queries it."""
    settings = re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1]
    settings = settings.replace(":9925", f":{target_port}")
    settings = settings.replace("pping-alerts.yml", str(RULES / "alerts.yml"))
    (folder / "prometheus.yml").write_text("global: {scrape_interval: 1s}\n" + settings)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"

    def ask(query):
        with contextlib.suppress(OSError):
            status, text = get(f"http://{address}/api/v1/query?query={urllib.parse.quote(query)}")
            assert status in (200, 503), text
            if status == 200:
                rows = json.loads(text)["data"]["result"]
                return {row["metric"].get("group"): float(row["value"][1]) for row in rows}
        return {}

    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    server = subprocess.Popen(["prometheus", *flags, f"--web.listen-address={address}"], cwd=folder)
    try:
        yield ask
    finally:
        server.kill()
        server.wait()


@pytest.mark.parametrize("flags", [[], ["--group-by", "flow"], ["--groups", "groups.csv"]])
def test_promtool_accepts_the_metrics(tmp_path, flags):
    capture = write_capture(tmp_path, [("10.0.0.1", 50), ("2001:db8::1", 20)])
    write_groups(tmp_path, {"10.0.0.1": AWKWARD_NAME})
    with listening(tmp_path, "-r", capture, *flags, cwd=tmp_path) as daemon:
        daemon.wait_for_samples(4)
        text = get(daemon.url + "metrics")[1]
    subprocess.run(["promtool", "check", "metrics"], input=text.encode(), check=True)


def test_alert_rules_pass_their_cases():
    subprocess.run(["promtool", "test", "rules", RULES / "alerts_test.yml"], check=True)


def test_rules_and_manual_name_the_metrics_that_exist(tmp_path):
    with listening(tmp_path, "-r", write_capture(tmp_path, [("10.0.0.1", 50)])) as daemon:
        daemon.wait_for_samples(2)
        text = get(daemon.url + "metrics")[1]

    def names(text):
        return {re.sub("_(bucket|sum|count)$", "", name) for name in re.findall(r"pping_\w+", text)}

    assert names(MANUAL) == names(text)
    assert names((RULES / "alerts.yml").read_text()) <= names(text)


def test_documented_queries_return_the_known_rtt(tmp_path):
    capture = write_capture(tmp_path, [("10.0.0.1", 60)] * 1200, spacing=100 * MS)
    groups = write_groups(tmp_path, {"10.0.0.1": AWKWARD_NAME})
    with (
        listening(tmp_path, "-r", capture, "--speed", 1, "--groups", groups) as daemon,
        prometheus(tmp_path, daemon.port) as ask,
    ):
        wait_until(lambda: ask(QUERIES[0]).get(AWKWARD_NAME, 0) > 0, seconds=60)
        mean, median, added, slow_share = (ask(query)[AWKWARD_NAME] for query in QUERIES)
    assert mean == pytest.approx(0.060)
    assert 0.050 < median <= 0.075
    assert added <= 0.0001
    assert slow_share == 0
