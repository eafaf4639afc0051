"""Who is heard on the ports that nodes open for each other. Each test has a LAN of its own."""

import socket
import struct
import uuid
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from skerry.core.errors import DriverError
from skerry.host import namespaces, programs
from skerry.host.machine import Machine
from skerry.network.drivers.linux_bridge import fabric, host_links
from skerry.network.drivers.linux_bridge.fabric import Fabric
from skerry.network.drivers.linux_bridge.vxlan import Overlay
from skerry.network.drivers.protocol import SEGMENT_DIGITS, Attachment, Plug, PlugAddress
from skerry.volume.drivers.nbd_clients import FuseNbdClients
from skerry.volume.drivers.protocol import Connection, Disk
from skerry.volume.drivers.sparse_files.driver import SparseFiles
from tests.network.hosts import private_machine
from tests.support.machine import sweep

pytestmark = pytest.mark.root

PORT, ETHER_TYPE = 4789, 0x88B5  # The type is one for local experiments.
ADDRESSES = {"4": "10.99.0.{}/24", "6": "fd99::{}/64"}


class Lan:
    """The test's thread is a node at address 1, and another namespace has addresses 2 and 3."""

    def __init__(self, stack, tag, pattern):
        self._stack, self.far = stack, f"{tag}-lan"
        self.own, self.member, self.stranger = (pattern.format(n).split("/")[0] for n in (1, 2, 3))
        self._family = socket.AF_INET6 if ":" in pattern else socket.AF_INET
        add = f"address add {pattern} dev eth0{' nodad' if ':' in pattern else ''}".format
        namespaces.create(self.far)
        namespaces.configure(None, fabric.veth("eth0", "eth0", self.far, 1500))
        namespaces.configure(None, "link set dev eth0 up", add(1))
        namespaces.configure(self.far, "link set dev eth0 up", add(2), add(3))

    def socket(self, namespace, *kind):
        return self._stack.enter_context(
            namespaces.call_in(namespace, partial(socket.socket, *kind))
        )

    def listen_on(self, where, network_id):
        """Return a socket of a tenant's host."""
        where.connect_namespace(
            fabric.PORT, "host", host := where.namespace("host"), network_id, 1400
        )
        namespaces.configure(host, "link set dev eth0 up")
        tenant = self.socket(host, socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(ETHER_TYPE))
        tenant.settimeout(15)
        return tenant

    def send(self, source, network_id, text, namespace=None):
        header = struct.pack("!II", 0x08000000, int(network_id[:SEGMENT_DIGITS], 16) << 8)
        frame = b"\xff" * 6 + b"\x02" * 6 + ETHER_TYPE.to_bytes(2) + text.encode()
        sender = self.socket(namespace or self.far, self._family, socket.SOCK_DGRAM)
        sender.bind((source, 0))
        sender.sendto(header + frame, (self.own, PORT))


@pytest.mark.parametrize("version", ADDRESSES)
def test_vxlan_is_accepted_only_from_members(state_dir, version):
    tag, network_id = Machine(state_dir).tag, str(uuid.uuid4())
    with private_machine(), ExitStack() as stack:
        lan = Lan(stack, tag, ADDRESSES[version])
        members = [lan.member]
        where = Fabric(tag, Overlay(lan.own, PORT, lambda: members))
        tenant = lan.listen_on(where, network_id)

        def heard(*sources):
            """Return whose frames arrive, up to that of the last, which must."""
            for source in sources:
                lan.send(source, network_id, source)
            found = [tenant.recv(100).decode()]
            while found[-1] != sources[-1]:
                found.append(tenant.recv(100).decode())
            return found

        assert heard(lan.stranger, lan.member) == [lan.member]
        programs.run("nft", "flush", "ruleset")  # As a reload of the machine's firewall does.
        assert heard(lan.stranger, lan.member) == [lan.stranger, lan.member]
        where.connect_nodes()
        assert heard(lan.stranger, lan.member) == [lan.member]
        members[:] = [lan.stranger]  # One node is removed, and another joins.
        where.connect_nodes()
        assert heard(lan.member, lan.stranger) == [lan.stranger]

        where.delete_link(fabric.interface(fabric.PORT, "host"))
        where.remove_unused()
        where.connect_nodes()
        assert programs.run("nft", "list", "ruleset") == ""


def test_a_network_that_the_node_is_attached_to_cannot_pass_for_a_member(state_dir):
    tag, attached, other = Machine(state_dir).tag, str(uuid.uuid4()), str(uuid.uuid4())
    with private_machine(), ExitStack() as stack:
        lan = Lan(stack, tag, ADDRESSES["4"])
        where = Fabric(tag, Overlay(lan.own, PORT, lambda: [lan.member]))
        tenant = lan.listen_on(where, other)
        where.connect_namespace(
            fabric.PORT, "forger", forger := where.namespace("forger"), attached, 1400
        )
        address = PlugAddress(
            ip="10.0.0.9", cidr="10.0.0.0/24", gateway=None, dhcp=False, nameservers=[], routes=[]
        )
        plug = Plug("machine", attached, mac := "02:00:00:00:00:09", 1400, [address])
        host_links.build(where, Attachment("machine", plug))
        near = fabric.host_end(host_links.link_name("machine"))
        for card in ("all", near):  # Whatever the distribution sets.
            Path(f"/proc/sys/net/ipv4/conf/{card}/rp_filter").write_text("0")
        namespaces.configure(
            forger,
            "link set dev eth0 up",
            f"address add {lan.member}/24 dev eth0",
            f"neighbour add {lan.own} lladdr {mac} dev eth0",
        )
        lan.send(lan.member, other, "forged", forger)
        lan.send(lan.member, other, "true")
        assert tenant.recv(100) == b"true"
        programs.run("nft", "flush", "ruleset")
        lan.send(lan.member, other, "forged", forger)
        assert tenant.recv(100) == b"forged"


def test_nbd_between_nodes_needs_the_clusters_key(state_dir):
    holder, member, stranger = machines = [Machine(state_dir / name) for name in "abc"]
    for machine, key in zip(machines, ("ours", "ours", "another"), strict=True):
        machine.state_dir.mkdir(parents=True)
        machine.key_file.write_text(key)
    driver, disk = SparseFiles(holder, "alpha", state_dir / "pools"), Disk("pool1", "one")
    link = Connection(
        "link", "nbd", "127.0.0.1", 10809, "one", "", "word", False, False, {}, tls=True
    )
    with private_machine(), ExitStack() as stack:
        for machine in machines:
            stack.callback(sweep, machine.state_dir)
        driver.create(disk, 1)
        driver.open_connection(disk, link)
        with FuseNbdClients(member).open(link).open("r+b", buffering=0) as file:
            file.write(b"written")
        with driver.local_path(disk).open("rb") as file:
            assert file.read(7) == b"written"
        with pytest.raises(DriverError, match="TLS"):
            FuseNbdClients(stranger).open(link)
        with pytest.raises(DriverError, match="TLS"):
            FuseNbdClients(stranger).open(link._replace(tls=False))
