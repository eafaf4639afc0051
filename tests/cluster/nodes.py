"""Several `skerry up` processes around one database. Node N is "nN", in the zone "azN"."""

import signal
from functools import cached_property

from skerry.cli import loading
from skerry.cli.client import until
from skerry.cli.demo.process import SkerryProcess
from skerry.host import programs
from skerry.node import audit
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from tests.support.clients import User

TIMEOUT = 6  # Seconds of silence. Less would fail healthy nodes on a busy machine.

_ZONES = (
    "compute.hosts.host1.availability_zone",
    "volume.backends.alpha.storage_availability_zone",
    "share.backends.alpha.storage_availability_zone",
    "share.backends.gamma.storage_availability_zone",
)


class Node(SkerryProcess):
    def __init__(self, state_dir, number, database, address, settings, *flags):
        self.name, self.zone, self.address = f"n{number}", f"az{number}", address
        zones = [f"{key}={self.zone}" for key in _ZONES]
        assignments = [f"cluster.node_timeout={TIMEOUT}", *zones, *settings]
        joining = ["--database", database, "--node", self.name, "--advertise", address]
        words = [word for each in assignments for word in ("--set", each)]
        super().__init__(state_dir, [*joining, *flags, *words])

    @cached_property
    def demo(self):
        return User(User.auth_of(self.state, MEMBER_CLOUD))

    @cached_property
    def admin(self):
        return User(User.auth_of(self.state, ADMIN_CLOUD))

    def drain(self, name, *flags):
        """Return what `skerry node drain` prints, also if something stays."""
        command = self._command("node", "drain", name, *flags)
        return programs.run(*command, timeout=600, accept=(0, 1))

    def audit(self):
        """Do what `skerry check` does, which takes less time than to start it."""
        with loading.opened(self.state, self.state.settings()) as cloud:
            cloud.cluster.refresh()
            assert audit.run(cloud).findings == []

    def freeze(self):
        self._child.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._child.send_signal(signal.SIGCONT)

    def sees(self, **states):
        """Wait until this node has other nodes as "up" or "down"."""

        def agrees():
            seen = {each["name"]: each["state"] for each in self.status()["nodes"]}
            return all(seen.get(name) == state for name, state in states.items())

        until(agrees, f"{self.name} to see {states}")

    def status(self):
        return self.admin.get("/skerry/v1/status")


def start_together(nodes):
    for node in nodes:
        node.launch()
    for node in nodes:
        node.await_serving()
    for node in nodes:
        node.sees(**{each.name: "up" for each in nodes})


def settle_and_audit(nodes):
    until(lambda: not nodes[0].status()["operation_count"], "the operations to end")
    for node in nodes:
        node.audit()


def slow_down(node, call, seconds, **how):
    node.admin.post("/skerry/v1/faults", call=call, delay=seconds, **how)


def await_fault(node):
    until(lambda: not node.admin.get("/skerry/v1/faults"), "the driver to be called")
