"""What the daemon keeps of root, and what it needs without."""

import pwd
import shutil
import stat

import pytest
from crafted_link import hosts_and_ports, samples_of
from live_daemon import WITH_NET_RAW, as_nobody, status, whole_lines
from product import PPING, SANITIZER

NET_RAW = 1 << 13


def assert_only_net_raw(daemon, user):
    account = pwd.getpwnam(user)
    threads = daemon.threads()
    if SANITIZER == "thread":
        del threads[1]  # the sanitizer's own, which is older than main()
    assert len(threads) >= 3
    for fields in map(status, threads):
        assert fields["Uid"].split() == [str(account.pw_uid)] * 4
        assert fields["Gid"].split() == [str(account.pw_gid)] * 4
        sets = [int(fields[name], 16) for name in ("CapPrm", "CapEff", "CapInh", "CapAmb")]
        assert sets == [NET_RAW, NET_RAW, 0, 0]
        assert fields["NoNewPrivs"] == "1"
        assert fields["Groups"] == "" or user == "root"


@pytest.mark.parametrize("user", [None, "daemon", "root"])
def test_root_becomes_the_user_in_every_thread(link, start, user):
    flags = ["--workers", 2, "--listen", "127.0.0.1:80", *(["--user", user] if user else [])]
    daemon = start(link.near, "-i", "wan0", *flags, through=["setpriv", "--groups", "4,6"])
    assert_only_net_raw(daemon, user or "nobody")
    ports = link.handshakes()
    daemon.stop()
    assert hosts_and_ports(daemon.samples()) == samples_of(ports)


def test_net_raw_alone_is_enough(link, launch, folder):
    command = [*as_nobody(*WITH_NET_RAW), shutil.copy(PPING, folder), "--format", "jsonl"]
    daemon = launch(link.near, [*command, "-i", "wan0", "-c", 3, "--workers", 2, "--promisc"])
    daemon.wait_until_ready()
    assert_only_net_raw(daemon, "nobody")
    ports = link.handshakes()
    daemon.wait()
    assert hosts_and_ports(daemon.samples()) == samples_of(ports)


@pytest.mark.parametrize("state", ["up", "down"])
def test_missing_permission_names_the_fix(link, launch, folder, state):
    link.near.ip(f"link set wan0 {state}")
    daemon = launch(link.near, [*as_nobody(), shutil.copy(PPING, folder), "-i", "wan0"])
    daemon.wait(code=1)
    assert all(word in daemon.messages() for word in ("no permission", "sudo", "CAP_NET_RAW"))


def test_only_root_can_become_another_user(link, launch, folder):
    command = [*as_nobody(*WITH_NET_RAW), shutil.copy(PPING, folder)]
    daemon = launch(link.near, [*command, "-i", "wan0", "--user", "daemon"])
    daemon.wait(code=2)
    assert "only root can become 'daemon'" in daemon.messages()


def test_logs_are_not_world_readable_whatever_the_umask(link, start, folder):
    log = folder / "rtt.log"
    through = ["sh", "-c", 'umask 0 && exec "$@"', "sh"]
    daemon = start(link.near, "-i", "wan0", "--logfile", log, through=through)
    old = log.rename(folder / "old.log")
    daemon.hang_up()
    daemon.wait_until(log.exists)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (old, log)] == [0o640, 0o640]
    assert "warning" not in daemon.messages()


def test_log_is_not_opened_through_a_symlink(link, launch, folder):
    log, target = folder / "rtt.log", folder / "target"
    target.write_text("precious")
    log.symlink_to(target)
    daemon = launch(link.near, [PPING, "-i", "wan0", "--logfile", log])
    daemon.wait(code=1)
    assert f"{log}: it is a symlink" in daemon.messages()
    assert target.read_text() == "precious"


def test_log_in_a_folder_of_roots_works_and_warns_of_rotation(link, start, folder):
    log = folder / "private/rtt.log"
    log.parent.mkdir(mode=0o700)
    daemon = start(link.near, "-i", "wan0", "--logfile", log)
    assert f"rotation will fail: SIGHUP cannot reopen {log} as nobody" in daemon.messages()
    old = log.rename(log.with_name("old.log"))
    daemon.hang_up()
    daemon.wait_for_message("keeps the old file: .*Permission denied")
    link.handshakes()
    daemon.stop()
    assert len(whole_lines(old)) == 2
