"""Machines on a LAN, each a set of namespaces that shares no file or process with the others.

They all keep their state at the same path, as real ones do. So a node that took another's path for
its own would find the wrong data there.
"""

import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import psutil

from skerry.host import daemons, namespaces, programs
from tests.cluster.nodes import Node
from tests.network.hosts import private_machine
from tests.support import postgresql

_SWITCH = "10.99.0.254"
_INIT = """
set -e
mount --bind "$1" "$2" && mount -t tmpfs tmpfs "$1/.."
mkdir -p /run/netns && mount -t tmpfs tmpfs /run/netns
echo ready
while :; do sleep 3600 & wait; done
"""


class Machine(Node):
    def __init__(self, directory, number, database, settings):
        disk, self._state_dir = directory / "disks" / str(number), directory / "state"
        for each in (disk, self._state_dir):
            each.mkdir(parents=True, exist_ok=True)
        super().__init__(
            disk, number, database, f"10.99.0.{number}", settings, "--allow-plain-http"
        )
        self.log = directory / f"{self.name}.log"
        self._listen = f"{self.address}:5000"
        self._power = None

    def audit(self):
        assert "Findings: none" in self.run("check")  # Only its namespaces show what it has.

    def power_on(self):
        own = ("--net", "--mount", "--pid", "--ipc", "--mount-proc", "--kill-child")
        init = ("sh", "-c", _INIT, "init", self.state.path, self._state_dir)
        command = programs.tied_to_skerry(["unshare", *own, *init])
        self._power = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert self._power.stdout.readline() == b"ready\n"
        (self._init,) = psutil.Process(self._power.pid).children()
        namespaces.configure(
            None,
            f"link add name {self.name} type veth peer name eth0 netns {self._init.pid}",
            f"link set dev {self.name} master lan up",
        )
        card = f"link set lo up\nlink set eth0 up\naddress add {self.address}/24 dev eth0\n"
        self.execute("ip", "-batch", "-", stdin=card)

    def power_off(self):
        """End all its processes at once. Its mounts and namespaces go with them."""
        if self._power:
            if self.name in {link["ifname"] for link in namespaces.describe(None, "link")}:
                namespaces.configure(None, f"link delete dev {self.name}")
            self._init.kill()
            self._power.communicate(timeout=120)
            self._power = None
        if self._child:
            self._child.wait(timeout=60)

    @contextmanager
    def cut_off(self):
        """Drop all that it sends and receives, with nftables."""
        drop = 'type filter hook {0} priority 0; {1} "eth0" drop;'.format
        chains = (
            f"chain a {{ {drop('input', 'iifname')} }}; chain b {{ {drop('output', 'oifname')} }};"
        )
        self.execute("nft", f"table inet cut {{ {chains} }}")
        try:
            yield
        finally:
            self.execute("nft", "delete table inet cut")

    def stop(self, *, kill=False):
        (skerry,) = psutil.Process(self._child.pid).children()
        skerry.kill() if kill else daemons.terminate([skerry])
        self._child.wait(timeout=60)

    def running(self, release):
        """Return a context in which it starts the code of the first release."""

        def command(*arguments):
            return [*self._inside(), *release.skerry(self._state_dir, *arguments)]

        return patch.object(self, "_command", command)

    def execute(self, *command, **options):
        return programs.run(*self._inside(), *command, **options)

    @property
    def state_seen_from_outside(self):
        root = psutil.Process(self._init.pid)
        return type(self._state_dir)(f"/proc/{root.pid}/root{self._state_dir}")

    def subvolume_of(self, replica_id):
        """Return where the test can reach the files of a share instance that is here."""
        pattern = f"shares/*/servers/*/disks/*/shares/share-{replica_id}"
        (path,) = self.state_seen_from_outside.glob(pattern)
        return path

    def _inside(self):
        return ["nsenter", "--target", str(self._init.pid), "--net", "--mount", "--pid", "--ipc"]

    def _command(self, *arguments):
        skerry = ["env", f"SKERRY_STATE_DIR={self._state_dir}", sys.executable, "-m", "skerry"]
        return [*self._inside(), *skerry, *arguments]


@contextmanager
def on_a_lan(directory, count, settings):
    """Yield machines that are on, with this thread and PostgreSQL on their LAN."""
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, directory / "disks", ignore_errors=True)
        stack.enter_context(private_machine())
        namespaces.configure(
            None,
            "link add name lan address 02:00:00:00:00:fe type bridge",
            f"address add {_SWITCH}/24 dev lan",
            "link set dev lan up",
        )
        database = stack.enter_context(postgresql.running(_SWITCH)).new_database()
        machines = [Machine(directory, n, database, settings) for n in range(1, count + 1)]
        for machine in machines:
            stack.callback(machine.power_off)
            machine.power_on()
        yield machines
