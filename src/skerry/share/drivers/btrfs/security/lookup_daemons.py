"""The daemons that answer a share server's questions about users: winbindd and nslcd."""

from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.security import active_directory, ldap
from skerry.share.drivers.btrfs.security.workspace import Workspace
from skerry.share.drivers.joining import ACTIVE_DIRECTORY, LDAP

PROGRAMS = {ACTIVE_DIRECTORY: active_directory.DAEMON, LDAP: ldap.DAEMON}
_STARTS = {ACTIVE_DIRECTORY: active_directory.start, LDAP: ldap.start}


def start(local: LocalServer) -> None:
    """Start those that the server needs. Neither waits for its directory server."""
    for kind in _STARTS.keys() & local.record.memberships.keys():
        _STARTS[kind](Workspace.of(local, kind))


def are_running(local: LocalServer) -> bool:
    return all(local.daemon(PROGRAMS[kind]) for kind in PROGRAMS.keys() & local.record.memberships)
