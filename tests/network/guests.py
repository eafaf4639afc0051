"""Servers on real networks whose guests are namespaces, so that the test holds their sockets."""

import socket
from http.client import HTTPConnection

import httpx

from skerry.compute.drivers.simulated import SimulatedHypervisor
from skerry.core.faults import Faults
from skerry.host import namespaces
from skerry.network.ports import bindings
from skerry.node import backends
from tests.compute.factories import SERVERS, make_server
from tests.network.factories import make_port
from tests.network.hosts import Host
from tests.support.scenarios import id_in

RESOLVER, METADATA = ("169.254.169.253", 53), ("169.254.169.254", 80)


def simulate_hypervisors(monkeypatch):
    def simulated(machine, name, *_):
        return SimulatedHypervisor(machine.state_dir / "guests" / name, name, Faults())

    monkeypatch.setitem(backends._HYPERVISORS, "qemu", simulated)


class Guest(Host):
    server: str  # Its path in the API.

    @classmethod
    def boot(cls, stack, cloud, subnet, user=None, port=None, **fields):
        """`port` holds the fields of the server's port, and `fields` those of the server."""
        user, service = user or cloud.demo, cloud.node.network
        port = make_port(user, subnet, **(port or {}))
        server = make_server(user, networks=[{"port": port["id"]}], **fields)
        with service.db.read() as tx:
            (plug,) = bindings.plugs(tx, id_in(server))
        # A link to a namespace takes the place of the tap device, under the same name.
        driver = service.backend.driver
        tap = driver.plug_guest(plug)
        namespaces.configure(tap.namespace, f"link delete dev {tap.name}")
        guest = cls(stack, driver.plug_host(plug), plug.addresses[0].ip, port)
        driver.plug_guest(plug)
        guest.server = server
        guest.configure("route add 169.254.169.252/30 dev eth0")  # What DHCP would give it.
        return guest

    def fetch(self, path, method="GET", body=None):
        """Return the metadata service's response."""
        with self.socket(family=socket.AF_INET) as line:
            line.connect(METADATA)
            connection = HTTPConnection(*METADATA)
            connection.sock = line
            connection.request(method, path, body)
            response = connection.getresponse()
            return httpx.Response(
                response.status, headers=response.getheaders(), content=response.read()
            )

    def identity(self):
        """Return the path of the server that the metadata service takes this guest for."""
        return f"{SERVERS}/{self.fetch('/openstack/latest/meta_data.json').json()['uuid']}"
