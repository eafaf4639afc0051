"""Letting Ganesha and smbd look up the users and groups of a server's security services."""

from pathlib import Path

from skerry.core import files
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.security.workspace import Etc, Workspace, text_of
from skerry.share.drivers.joining import ACTIVE_DIRECTORY, LDAP

# For each type of service that has users, its module in nsswitch.conf and where that finds its
# daemon's sockets.
_SOURCES = {ACTIVE_DIRECTORY: ("winbind", "/run/samba"), LDAP: ("ldap", "/var/run/nslcd")}


def binds(local: LocalServer, directory: Path, etc: Etc) -> dict[Path, Path]:
    """Write nsswitch.conf and a file server's other files for /etc into its own `directory`.

    Return what its sandbox must have of those and of the services' sockets.
    """
    sources = {kind: each for kind, each in _SOURCES.items() if kind in local.record.memberships}
    modules = " ".join(["files", *(module for module, _ in sources.values())])
    found = {Path(inside): Workspace.of(local, kind).run for kind, (_, inside) in sources.items()}
    for name, lines in {
        "nsswitch.conf": [f"passwd: {modules}", f"group: {modules}"],
        **etc,
    }.items():
        with files.building(directory / "etc" / name) as new:
            new.write_bytes(text_of(lines))
            new.chmod(0o644)
        found[Path("/etc", name)] = directory / "etc" / name
    return found
