"""What a run may do to files that exist already."""

import pytest
from packets import MS, START, handshake, pcap
from product import run
from replays import saved

PACKETS = handshake(START, "10.0.0.1", "10.0.0.2", 30 * MS, 2 * MS)


@pytest.fixture
def capture(tmp_path):
    return saved(tmp_path, pcap(PACKETS))


@pytest.mark.parametrize("output", ["--report", "--logfile"])
def test_an_output_never_replaces_an_input(tmp_path, capture, output):
    groups = saved(tmp_path, b"10.0.0.0/8,Lab\n", "groups.csv")
    (tmp_path / "twin").hardlink_to(capture)
    for victim in (capture, groups, tmp_path / "twin"):
        before = victim.read_bytes()
        done = run("-r", capture, "--summary", "--groups", groups, output, victim, code=2)
        assert "both input and output" in done.stderr
        assert victim.read_bytes() == before


def test_the_report_and_the_log_are_two_files(tmp_path, capture):
    done = run("-r", capture, "--report", "new", "--logfile", "./new", code=2, cwd=tmp_path)
    assert "a file of its own" in done.stderr


def test_input_that_cannot_be_read_leaves_the_report(tmp_path):
    report = saved(tmp_path, b"old", "report.html")
    run("-r", saved(tmp_path, b"some notes, and no capture\n"), "--report", report, code=1)
    assert report.read_text() == "old"


@pytest.mark.parametrize("name", ["--summary", "-", ""])
def test_a_flag_is_no_name_for_a_log(tmp_path, capture, name):
    assert "--logfile" in run("-r", capture, "--logfile", name, code=2, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == [capture]


@pytest.mark.parametrize("second", ["machine", "csv", "jsonl", "binary"])
@pytest.mark.parametrize("first", ["machine", "csv", "jsonl", "binary"])
def test_a_log_takes_only_its_own_kind_of_record(tmp_path, capture, first, second):
    log = tmp_path / "log"
    run("-r", capture, "--logfile", log, "--format", first)
    before = log.read_bytes()
    run("-r", capture, "--logfile", log, "--format", second, code=int(first != second))
    assert log.read_bytes().startswith(before)
    assert (log.read_bytes() != before) == (first == second)


def test_the_last_line_of_a_foreign_text_stays(tmp_path, capture):
    log = saved(tmp_path, b"my notes\n2025 budget: 100", "notes")
    run("-r", capture, "-m", "--logfile", log)
    assert log.read_text().splitlines()[:2] == ["my notes", "2025 budget: 100"]
