"""A guest that the release gave another node's volume goes on writing to it."""

import re

import pytest

from skerry.core.errors import DriverError
from skerry.host import programs
from tests.cluster import machines, nodes
from tests.compute.factories import await_console, console, make_server, take
from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.upgrade.test_real_drivers import COUNTER, await_beats
from tests.volume.factories import make_volume

pytestmark = [pytest.mark.slow, pytest.mark.root, pytest.mark.timeout(900)]


def served_by(node):
    """Return the process that serves the node's one volume, and its URL without TLS."""
    listed = node.execute("pgrep", "--list-full", "--full", "^qemu-storage-daemon.*nbd-server")
    port, name = re.search(r'"port": "(\d+)".*"name": "(volume-[^"]+)"', listed).groups()
    return listed.split()[0], f"nbd://{node.address}:{port}/{name}"


def read(url):
    return programs.run("qemu-io", "-r", "-f", "raw", "-c", "read 0 512", url)


def test_a_link_works_through_the_upgrade_and_then_gains_tls(release, tmp_path, guest_image):
    with machines.on_a_lan(tmp_path, 2, []) as both:
        n1, n2 = both
        with n1.running(release), n2.running(release):
            nodes.start_together(both)
        user = n1.demo
        volume = make_volume(user, availability_zone=n2.zone)
        mapping = {"source_type": "volume", "destination_type": "volume", "uuid": id_in(volume)}
        server = make_server(
            user,
            COUNTER.replace("of=/beat", "of=/dev/vdb"),
            imageRef=id_in(make_image(user, guest_image.read_bytes())),
            availability_zone=n1.zone,
            block_device_mapping_v2=[mapping],
        )
        await_console(user, server, "GUEST-READY")
        await_beats(user, server)

        for node in both:
            node.stop()
        nodes.start_together(both)
        await_beats(user, server)
        assert f"ip saddr {n2.address} " in n1.execute("nft", "list", "ruleset")
        assert [line for line in n1.status()["warnings"] if id_in(volume) in line]
        process, url = served_by(n2)
        assert "read 512/512" in read(url)
        n2.execute("kill", "-KILL", process)  # It must come back as the guest's end expects it.
        await_beats(user, server)

        assert take(user, server, "os-stop") == "SHUTOFF"
        seen = len(console(user, server))
        assert take(user, server, "os-start") == "ACTIVE"
        assert "IO-ERROR" not in await_console(user, server, "BEAT 2", after=seen)
        with pytest.raises(DriverError, match="TLS"):
            read(served_by(n2)[1])
        assert not [line for line in n1.status()["warnings"] if id_in(volume) in line]
        nodes.settle_and_audit(both)
