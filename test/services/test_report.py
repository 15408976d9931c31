"""The report page, in Chromium. With UPDATE_PICTURE=1 it also redraws the README's picture."""

import os

import pytest
from browser import Browser
from product import CAPTURES, ROOT, run, wait_until
from views import AWKWARD_NAME, CLIENT, listening, many_servers, write_capture, write_groups

GROUPS = "tbody td:first-child"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens the report of a capture. Afterwards, it must have asked for nothing and not failed."""
    report = tmp_path / "report.html"

    def show(capture, *args):
        run("-r", capture, "--report", report, *args)
        browser.open(report.as_uri())

    yield show
    assert browser.errors == []
    assert [url for url in browser.requests if url != "data:,"] == [report.as_uri()]


def plotted(browser, series):
    column = ["time", "min", "median", "p95"].index(series)
    rows = "[...Array(charts.timeline.numRows()).keys()]"
    values = browser.value(f"{rows}.map((row) => charts.timeline.getValue(row, {column}))")
    return [value for value in values if value is not None]


def test_opens_on_the_queue_of_the_bufferbloat_capture(browser, show):
    show(CAPTURES / "bufferbloat.pcap.gz", "--node", "lab")
    assert browser.texts("#chosen") == ["198.18.2.1"]
    assert min(plotted(browser, "min")) == pytest.approx(60, abs=2)
    assert max(plotted(browser, "median")) > 2 * 60
    if os.environ.get("UPDATE_PICTURE"):
        browser.screenshot(ROOT / "docs/images/report.png")


def test_dragging_zooms_and_the_button_undoes_it(browser, show):
    show(CAPTURES / "bufferbloat.pcap.gz")
    span = "charts.timeline.xAxisRange().reduce((from, to) => to - from)"
    whole = browser.value(span)
    browser.drag("#timeline", 0.4, 0.6)
    assert browser.value(span) < whole / 3
    browser.click("#unzoom")
    assert browser.value(span) == whole


def test_table_sorts_and_picks_what_is_plotted(browser, show, tmp_path):
    show(write_capture(tmp_path, [("10.0.0.9", 20), ("10.0.0.10", 300), ("10.0.0.9", 100)]))
    assert browser.texts(GROUPS) == [CLIENT, "10.0.0.9", "10.0.0.10", "all"]
    assert plotted(browser, "median") == pytest.approx([20, 100], rel=0.02)
    browser.click("#sort-p95")
    assert browser.texts(GROUPS)[:3] == ["10.0.0.10", "10.0.0.9", CLIENT]
    browser.click("tbody tr")
    assert browser.texts("#chosen") == ["10.0.0.10"]
    assert plotted(browser, "p95") == [300]
    assert browser.value("charts.distribution.getValue(1, 0)") == 300
    browser.click("#sort-p95")
    assert browser.texts(GROUPS)[:3] == [CLIENT, "10.0.0.9", "10.0.0.10"]


def test_a_slow_but_quiet_host_is_among_the_rows(browser, show, tmp_path):
    visits = [(server, 20) for server in many_servers(300)] * 2 + [("11.0.0.1", 900)]
    show(write_capture(tmp_path, visits))
    groups = browser.texts(GROUPS)
    assert "11.0.0.1" in groups
    assert f"left out: {302 - (len(groups) - 1)}." in browser.texts("#left-out")[0]


def test_names_stay_text(browser, show, tmp_path):
    capture = write_capture(tmp_path, [("10.0.0.1", 20), ("10.0.0.1", 90)])
    show(capture, "--groups", write_groups(tmp_path, {"10.0.0.1": AWKWARD_NAME}), "--node", "<img>")
    assert AWKWARD_NAME in browser.texts(GROUPS)
    assert browser.texts("#chosen") == [AWKWARD_NAME]
    assert browser.texts("img") == []


def test_says_when_there_are_no_samples(browser, show, tmp_path):
    show(write_capture(tmp_path, []))
    assert browser.texts("body")[0].split("\n")[-1] == "No samples."


def test_served_page_refreshes_itself_and_tells_when_it_cannot(browser, tmp_path):
    capture = write_capture(tmp_path, [("10.0.0.1", 20), ("10.0.0.2", 20)]).read_bytes()
    second = (len(capture) + 24) // 2
    with listening(tmp_path, "-r", "-", first_input=capture[:second]) as daemon:
        browser.open(daemon.url)
        assert "10.0.0.2" not in browser.texts(GROUPS)
        daemon.process.stdin.write(capture[second:])
        daemon.process.stdin.close()
        wait_until(lambda: "10.0.0.2" in browser.texts(GROUPS))
        assert browser.errors == []
    wait_until(lambda: "does not answer" in browser.texts("#status")[0])
