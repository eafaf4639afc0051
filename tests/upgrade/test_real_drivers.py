"""Guests, mounts and daemons that the release started go on working under this checkout."""

import re

import pytest

from skerry.cli.client import until
from skerry.cli.demo.process import SkerryProcess
from skerry.host import namespaces, programs
from skerry.host.machine import Machine
from skerry.node.credentials import ADMIN_CLOUD
from tests.compute.consoles.client import open_console, read_until, reason_for_closing, serial_url
from tests.compute.factories import attach, await_console, console, make_server, shutdowns, take
from tests.image.factories import make_image
from tests.network.factories import make_router, make_subnet
from tests.share import factories as shares
from tests.support.clients import User
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume

pytestmark = [pytest.mark.slow, pytest.mark.root]

HOSTS = {"az1": "qemu", "az2": "libvirt"}
# The mount is soft, so that a share server that is away gives errors instead of a wait.
WRITER = """
exec >/dev/console 2>&1
mkdir -p /mnt/share
mount -t nfs4 -o vers=4.1,soft,timeo=100,retrans=1,addr={address} {export} /mnt/share || exit
beat=0
while beat=$((beat + 1)); sleep 0.5; do
  for file in /mnt/share/$(cat /proc/sys/kernel/random/boot_id) /beat; do
    echo $beat | dd of=$file conv=fsync 2>/dev/null || echo IO-ERROR
  done
  echo "BEAT $beat"
done &
"""
# It has the release's lease, with no route but the default one, and waits for the new services.
ASKER = """
url=http://169.254.169.254/latest/meta-data/hostname
(until name=$(timeout 2 wget -qO- $url); do sleep 1; done
 nslookup "$name.skerry.internal" 169.254.169.253 && echo "RESOLVED $name") 2>/dev/null &
"""
COUNTER = """
exec >/dev/console 2>&1
beat=0
while beat=$((beat + 1)); sleep 0.5; do
  echo $beat | dd of=/beat conv=fsync 2>/dev/null && echo "BEAT $beat" || echo IO-ERROR
done &
"""


@pytest.fixture
def skerry(release, state_dir):
    settings = [
        *(f"compute.hosts.host{n}.driver={each}" for n, each in enumerate(HOSTS.values(), 1)),
        *(f"compute.hosts.host{n}.ram_mib=2048" for n in (1, 2)),
    ]
    arguments = ["--profile", "lab", *(word for each in settings for word in ("--set", each))]
    process = SkerryProcess(state_dir, arguments)
    try:
        with release.installed_for(process):
            process.start()
        yield process
    finally:
        process.stop()


def await_beats(user, server):
    """Wait for two more writes, and check that none since the guest's one boot has failed."""
    seen = len(console(user, server))
    until(lambda: console(user, server)[seen:].count("BEAT") >= 2, "the guest to write")
    printed = console(user, server)
    beats = [int(each) for each in re.findall(r"BEAT (\d+)\s", printed)]
    assert beats == list(range(1, len(beats) + 1))
    assert "IO-ERROR" not in printed
    assert printed.count("GUEST-READY") == 1


def test_guests_and_their_mounts_go_through_the_upgrade(skerry, guest_image):
    user = User(User.auth_of(skerry.state, ADMIN_CLOUD))
    router = make_router(user, subnet := make_subnet(user))
    share = shares.make_share(user, **shares.isolated(user, subnet))
    shares.allow(user, share, subnet["cidr"])
    export = shares.export_of(user, share)
    common = {
        "imageRef": id_in(make_image(user, guest_image.read_bytes())),
        "networks": [{"uuid": subnet["network_id"]}],
    }
    writer = WRITER.format(address=export.partition(":")[0], export=export) + ASKER
    suspended = [make_server(user, COUNTER, availability_zone=zone, **common) for zone in HOSTS]
    for server in suspended:
        await_console(user, server, "GUEST-READY")
        assert take(user, server, "suspend") == "SUSPENDED"
    running = [make_server(user, writer, availability_zone=zone, **common) for zone in HOSTS]
    for server in running:
        await_console(user, server, "GUEST-READY")
        await_beats(user, server)

    skerry.stop()
    skerry.start()  # Now it runs this checkout's code.

    shares.allow(user, share, "192.0.2.0/24")  # The release's Ganesha takes a change.
    in_router = namespaces.enter(f"{Machine(skerry.state.path).tag}-{router['id']}")
    assert "169.254.0.0/16 drop" in programs.run(*in_router, "nft", "list", "ruleset")
    screen = {"os-getVNCConsole": {"type": "novnc"}}
    assert "no video device" in user.refused(400, "POST", f"{running[0]}/action", **screen)
    for server in running:
        await_console(user, server, "RESOLVED guest")
        attach(user, server, make_volume(user))
        await_beats(user, server)
    # After the beats have been counted, since opening the console can cost the log a line.
    with open_console(serial_url(user, running[0])) as under_qemu:
        read_until(under_qemu, b"BEAT")
    with open_console(serial_url(user, running[1])) as under_libvirt:
        assert "stopped and started" in reason_for_closing(under_libvirt)
    for server in running:
        assert take(user, server, "os-stop") == "SHUTOFF"
        assert shutdowns(user, server)[0]["outcome"] == "clean"
    for server in suspended:
        assert take(user, server, "resume") == "ACTIVE"
        await_beats(user, server)
        user.remove(server)
    # Each driver starts a server of the release anew, which gets its address and its mount again.
    seen = {server: len(console(user, server)) for server in running}
    for server in running:
        assert take(user, server, "os-start") == "ACTIVE"
    for server in running:
        assert "GUEST-IP 10.0.0." in await_console(user, server, "BEAT 2", after=seen[server])
    assert "Findings: none" in skerry.run("check")
