"""One machine as a piece of work sees it: its addresses, its daemons and its mounts."""

import re
from collections.abc import Iterator
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path

from skerry.core.errors import Refusal
from skerry.host.shell import Editor
from skerry.host.ssh import SshShell
from skerry.share.drivers.export_locations import export_path_of
from skerry.share.drivers.foreign import ForeignDaemon, ForeignExport
from skerry.share.drivers.joining import ACTIVE_DIRECTORY, KERBEROS
from skerry.share.drivers.linux.nfs.daemon import KernelNfs
from skerry.share.drivers.linux.paths import MountTable
from skerry.share.drivers.protocol import ServerInfo
from skerry.share.drivers.samba.daemon import ForeignSamba

_FACTS = r"""
for program in exportfs smbd rsync btrfs xfs_quota setquota chattr; do
  if command -v $program >/dev/null; then echo "program $program"; fi
done
cat /etc/machine-id 2>/dev/null | sed 's/^/machine-id /'
cat /proc/fs/nfsd/threads 2>/dev/null | sed 's/^/nfs-threads /'
cat /proc/fs/nfsd/versions 2>/dev/null | sed 's/^/nfs-versions /'
ip -o address show up scope global | sed 's/^/address /'
"""
# Clients cannot count on these addresses: they are of containers and guests, or soon change.
_NOT_FOR_CLIENTS = re.compile(r"^\d+: (docker|virbr|br-|cni|lx[cd]br|podman)|temporary|deprecated")


class FileServer:
    """It asks the machine for each fact once, so make one for each piece of work."""

    def __init__(self, shell: SshShell, originals: Path) -> None:
        self.shell, self.host = shell, shell.host
        self._editor = Editor(shell, originals)
        self._facts: dict[str, list[str]] = {}
        for line in shell.script("Looking at the file server", _FACTS).splitlines():
            key, _, value = line.partition(" ")
            self._facts.setdefault(key, []).append(value)

    def has(self, program: str) -> bool:
        return program in self._facts.get("program", ())

    @property
    def machine_id(self) -> str:
        return "".join(self._facts.get("machine-id", ()))

    @cached_property
    def addresses(self) -> list[str]:
        """The one that Skerry connects to comes first, and IPv4 before IPv6."""
        lines = (x for x in self._facts.get("address", ()) if not _NOT_FOR_CLIENTS.search(x))
        found = dict.fromkeys(line.split()[3].partition("/")[0] for line in lines)
        if not found:
            raise Refusal(f"The file server {self.host} has no address that clients could use.")
        return sorted(found, key=lambda ip: (ip != self.shell.host_name, ip_address(ip).version))

    @cached_property
    def mounts(self) -> MountTable:
        return MountTable(self.shell)

    @cached_property
    def nfs(self) -> KernelNfs | None:
        return KernelNfs(self.shell, self._editor) if self.has("exportfs") else None

    @cached_property
    def samba(self) -> ForeignSamba | None:
        return ForeignSamba(self.shell, self._editor) if self.has("smbd") else None

    def daemon(self, protocol: str) -> ForeignDaemon:
        if (daemon := self.nfs if protocol == "NFS" else self.samba) is None:
            raise Refusal(self.outage(protocol))
        return daemon

    def outage(self, protocol: str) -> str | None:
        """Say why the machine does not serve a protocol now, if it does not."""
        if protocol == "NFS":
            is_running = self.nfs and self._facts.get("nfs-threads", ["0"]) != ["0"]
        else:
            is_running = self._is_samba_running
        program = "The kernel's NFS server" if protocol == "NFS" else "Samba"
        return None if is_running else f"{program} does not run on the file server {self.host}."

    def exports(self) -> Iterator[tuple[str, ForeignExport]]:
        """Yield every export with its protocol, even those of a daemon that is stopped."""
        for protocol, daemon in (("NFS", self.nfs), ("CIFS", self.samba)):
            yield from ((protocol, each) for each in (daemon.exports() if daemon else {}).values())

    def export_paths(self, protocol: str, name: str) -> list[str]:
        names = self.nfs_paths(name) if protocol == "NFS" else [name]
        return [
            export_path_of(ip, protocol, each.removeprefix("/"))
            for ip in self.addresses
            for each in names or [name]
        ]

    def nfs_paths(self, name: str) -> list[str]:
        """Return what clients ask for. With an `fsid=0` export, NFSv3 and NFSv4 differ in that."""
        versions = "".join(self._facts.get("nfs-versions", ())).split()
        by_version = {"3": name, "4": self.nfs.version_4_path(name) if self.nfs else None}
        usable = (path for number, path in by_version.items() if f"-{number}" not in versions)
        return list(dict.fromkeys(filter(None, usable)))

    def describe(self) -> ServerInfo:
        domain = self.samba.domain if self.samba else None
        services = [ACTIVE_DIRECTORY] if domain else []
        services += [KERBEROS] if self.nfs and self.nfs.uses_kerberos else []
        details = {"ssh_host": self.host, "addresses": ",".join(self.addresses)}
        return ServerInfo(details, self.addresses, services, domain=domain)

    @cached_property
    def _is_samba_running(self) -> bool:
        ping = ["smbcontrol", "--timeout", "30", "smbd", "ping"]
        return self.has("smbd") and not self.shell.capture(ping, b"", 60).returncode
