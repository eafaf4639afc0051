"""Servers of the cloud image, and a host on their network that signs in to them."""

import subprocess
from contextlib import contextmanager

import pytest

from skerry.cli.client import Refused, until
from skerry.host import namespaces
from skerry.network.local_ports.exec import exec_namespace
from tests.compute.factories import console, make_server
from tests.image.factories import make_image
from tests.network.factories import make_port, make_subnet
from tests.support.scenarios import id_in

_OPTIONS = (
    *("BatchMode=yes", "StrictHostKeyChecking=no", "LogLevel=ERROR"),
    *("ConnectTimeout=20", "ServerAliveInterval=30"),  # A guest may shut down under a connection.
)


class Workstation:
    def __init__(self, user, subnet, namespace, key_file):
        self.subnet, self.namespace, self._user, self._key_file = subnet, namespace, user, key_file

    def boot(self, image_file, properties, **fields):
        image = id_in(make_image(self._user, image_file.read_bytes(), **properties))
        usual = {"flavorRef": "1", "key_name": "mine"}
        networks = [{"uuid": self.subnet["network_id"]}]
        return make_server(self._user, imageRef=image, networks=networks, **usual | fields)

    def await_ssh(self, server, check="true"):
        try:
            until(lambda: self._ssh(server, check).returncode == 0, "ssh to be let in", 900)
        except Refused as error:
            pytest.fail(f"{error} The guest printed last:\n{console(self._user, server)[-5000:]}")

    def run(self, server, script, timeout=300):
        done = self._ssh(server, script, timeout)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def address_of(self, server):
        ((address,),) = self._user.get(f"{server}/ips").values()
        return address["addr"]

    def ssh_command(self, server):
        command = [*namespaces.enter(self.namespace), "ssh", "-F", "none", "-i", self._key_file]
        command += [f"-o{option}" for option in (*_OPTIONS, "UserKnownHostsFile=/dev/null")]
        return [*command, f"debian@{self.address_of(server)}"]

    def _ssh(self, server, script, timeout=300):
        command = [*self.ssh_command(server), "sh -e"]
        return subprocess.run(
            command, input=script, capture_output=True, text=True, timeout=timeout
        )


@contextmanager
def workstation(cloud, directory):
    """It shares the project's default security group with the servers."""
    user, key_file = cloud.demo, directory / "key"
    key_file.touch(mode=0o600)
    pair = user.post("/compute/v2.1/os-keypairs", keypair={"name": "mine"})
    key_file.write_text(pair["private_key"])
    subnet = make_subnet(user)
    port = make_port(user, subnet)["id"]
    with exec_namespace(cloud.node.network, subnet["network_id"], None, port) as namespace:
        yield Workstation(user, subnet, namespace, key_file)
