"""NFS and SMB clients, each in a namespace on one of the cloud's networks."""

import itertools
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from skerry.core.errors import DriverError
from skerry.host import interfaces, namespaces, programs
from skerry.host.machine import Machine
from skerry.network.local_ports.exec import exec_namespace
from skerry.share.drivers.ledger.store import Ledger

_numbers = itertools.count()


@contextmanager
def client_on_network(cloud, network="public", ip=None):
    with exec_namespace(cloud.node.network, network, ip) as namespace:
        yield FileClient(namespace)


class FileClient:
    """An export is an NFS path or a CIFS one. `login` is a user and a password, for CIFS."""

    def __init__(self, namespace, ip=None):
        self.namespace = namespace
        self.enter = namespaces.enter(namespace)
        self.ip = ip or interfaces.read(namespace).ips[0]

    def write(self, export, name, text, login=None):
        """libnfs cannot write 4 kB or more."""
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(text)
            file.flush()
            if export.startswith("\\"):
                self._run(*smbclient(export, login), "--command", f"put {file.name} {name}")
            else:
                self._run_libnfs("nfs-cp", file.name, export=export, name=name)

    def read(self, export, name, login=None):
        if not export.startswith("\\"):
            return self._run_libnfs("nfs-cat", export=export, name=name)
        with tempfile.NamedTemporaryFile("r") as file:
            self._run(*smbclient(export, login), "--command", f"get {name} {file.name}")
            return file.read()

    def access(self, export, login=None):
        """Return what the server lets this host do: "rw", "ro" or None."""
        try:
            if export.startswith("\\"):
                self._run(*smbclient(export, login), "--command", "ls")
            else:
                self._run_libnfs("nfs-ls", export=export, name="")
        except DriverError:
            return None
        try:
            self.write(export, f"probe{next(_numbers)}", "x", login)
        except DriverError:
            return "ro"
        return "rw"

    def _run_libnfs(self, *command, export, name):
        """libnfs 5 cannot parse an IPv6 address in a URL, so such a server is given a name."""
        if not export.startswith("["):
            return self._run(*command, nfs_url(export, name))
        address, _, path = export.removeprefix("[").partition("]")
        with tempfile.NamedTemporaryFile("w") as hosts:
            print(address, "share-server", file=hosts, flush=True)
            named = ("bwrap", "--dev-bind", "/", "/", "--ro-bind", hosts.name, "/etc/hosts")
            return self._run(*named, *command, nfs_url(f"share-server{path}", name))

    def _run(self, *command):
        return programs.run(*self.enter, *command)


def smbclient(export, login):
    user = ["--user", "%".join(login)] if login else ["--no-pass"]
    return ["smbclient", "--configfile", "/dev/null", export, *user]


def nfs_url(export, name):
    address, _, path = export.rpartition(":/")
    return f"nfs://{address}/{path}/{name}?version=4"


def server_processes(cloud, name):
    found = []
    for process in itertools.chain(*Machine(cloud.state.path).daemons().running().values()):
        with suppress(psutil.NoSuchProcess):  # It has ended since it was listed.
            found += [process] if process.name() == name else []
    return found


def subvolume_of(cloud, share):
    """Return where the files of a share's active instance are on this machine."""
    instance_id = cloud.admin.get(f"{share}/instances")[0]["id"]
    for backend in Path(cloud.state.path, "shares").iterdir():
        for record in Ledger(backend / "ledger").all():
            if entry := record.find(instance_id):
                disks = backend / "servers" / record.key / "disks"
                return disks / entry.subvolume.disk / entry.subvolume.path
    raise LookupError(share)
