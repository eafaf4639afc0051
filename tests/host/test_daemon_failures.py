"""A daemon that fails to start is reported with the line of its log that says why."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from skerry.cli.client import Refused
from skerry.core.errors import DriverError
from skerry.host import namespaces, programs
from skerry.host.machine import Machine
from skerry.share.drivers.btrfs.nfs import ganesha
from tests.share.factories import make_share

_LISTEN = """\
import socket, sys
held = socket.create_server(("", int(sys.argv[1])), family=socket.AF_INET6, dualstack_ipv6=True)
print(flush=True)
sys.stdin.read()
"""


@contextmanager
def port_taken(namespace, port):
    command = [*namespaces.enter(namespace), sys.executable, "-c", _LISTEN, str(port)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as listener:
        assert listener.stdout.readline()
        yield


@pytest.fixture
def failure_of(tmp_path):
    """Start a daemon that is never ready, and return the message."""
    daemons = Machine(tmp_path).daemons()

    def start(*command, timeout=30):
        with pytest.raises(DriverError) as raised:
            daemons.start("one", command, tmp_path / "daemon.log", lambda: False, timeout)
        assert not daemons.running()
        return str(raised.value)

    return start


@pytest.mark.parametrize(
    ("running", "failing", "port"), [("CIFS", "NFS", 2049), ("NFS", "CIFS", 445)]
)
def test_a_file_server_whose_port_is_taken(real_cloud, running, failing, port):
    place = {"availability_zone": "az2"}
    make_share(real_cloud.demo, share_proto=running, **place)
    (namespace,) = namespaces.names(f"{Machine(real_cloud.state.path).tag}@delta@")
    with port_taken(namespace, port), pytest.raises(Refused) as raised:
        make_share(real_cloud.demo, share_proto=failing, **place)
    assert raised.match("did not start: .*Address already in use")
    assert not re.search(r"libc\.so|corepath", str(raised.value))
    real_cloud.run_periodic()  # It starts what is missing, now that the port is free.


@pytest.mark.root
def test_ganesha_with_a_bad_setting_and_a_log_file_of_its_own(failure_of, tmp_path):
    (config := tmp_path / "ganesha.conf").write_text("NFS_CORE_PARAM { NFS_Port = many; }\n")
    files = ("-f", config, "-L", tmp_path / "daemon.log", "-p", tmp_path / "pid")
    told = failure_of("unshare", "--net", ganesha.PROGRAM, "-F", *files)
    assert "ganesha.conf:1): Expected a number" in told
    assert "epoch" not in told


@pytest.mark.root
@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("dnsmasq --keep-in-foreground --conf-file=absent", "cannot read absent: No such file"),
        ("env TGT_IPC_SOCKET=absent/too/control tgtd --foreground", "failed to open lock file"),
        (  # Under emulation, a warning for each feature of this processor comes first.
            "qemu-system-x86_64 -nodefaults -display none -cpu Skylake-Server -device virtio-blk",
            "virtio-blk: drive property not set",
        ),
        ("qemu-storage-daemon --blockdev file,node-name=a,filename=b", "Could not open 'b'"),
        ("libvirtd --config absent --pid-file pid", "Can't load config file: .*No such file"),
        ("dbus-daemon --nofork --config-file=absent", 'Failed to open "absent": No such file'),
    ],
    ids=["dnsmasq", "tgtd", "qemu", "qemu-storage-daemon", "libvirtd", "dbus-daemon"],
)
def test_the_other_daemons(failure_of, command, reason):
    told = failure_of("unshare", "--net", *command.split())
    assert re.match(f"daemon did not start: .*{reason}", told), told


def test_a_daemon_that_hangs_is_reported_with_its_log(failure_of):
    told = failure_of("sh", "-c", "echo waiting for the lock; exec sleep 60", timeout=3)
    assert told.endswith("for daemon to start. From its log: waiting for the lock.")


def test_a_daemon_that_is_killed_in_silence(failure_of):
    assert failure_of("sh", "-c", "kill -KILL $$").endswith("It was ended by signal 9.")


def test_the_cause_outlasts_the_lines_that_follow_it():
    errors = [f"step {number} failed" for number in range(100)]
    log = ["starting", "/data: No space left on device", *errors, *["bye"] * 9, "x" * 9999]
    told = programs.gist("\n".join(log))
    assert told.startswith("/data: No space left on device; step 0 failed;")
    assert "step 99 failed" in told
    assert len(told) < 500
