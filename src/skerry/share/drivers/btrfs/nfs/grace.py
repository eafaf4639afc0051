"""The grace period, in which clients take their locks back after Ganesha has restarted.

Ganesha keeps a directory for each client. At its start it opens and locks nothing new until all of
those have reclaimed, or the period is over. With no such directory, there is no wait.
"""

import fnmatch
import os
import shutil
from contextlib import suppress
from pathlib import Path

from skerry.core import files
from skerry.share.drivers.btrfs.nfs.syntax import Block

# An idle client notices a restart only when it renews its lease, so the others may wait that long.
# The period must also cover the lease of 60 seconds that the first release gave.
PARAMETERS = {"Lease_Lifetime": "30", "Grace_Period": "60"}

_DEFAULT_ROOT, _RECORDS = "/var/lib/nfs/ganesha", ("v4recov", "v4old")


def turn_on(version4: Block, server_scope: str) -> bool:
    """Amend the NFSv4 block that the first release wrote, and return whether this was one.

    A copy of an administrator's configuration has another scope, and stays as they chose.
    """
    if version4.value("Server_Scope") != server_scope or version4.raw("Graceless") is None:
        return False
    version4.parameters = version4.without("Graceless") | PARAMETERS
    return True


def binds(version4: Block, server_scope: str, recovery: Path) -> dict[Path, Path]:
    """Return where Ganesha finds its clients, which at first are an administrator's Ganesha's."""
    root = Path(version4.value("RecoveryRoot") or _DEFAULT_ROOT)
    if not recovery.exists() and version4.value("Server_Scope") != server_scope:
        for name in _RECORDS:
            with suppress(FileNotFoundError):
                shutil.copytree(root / name, recovery / name, symlinks=True)
    recovery.mkdir(exist_ok=True)
    _forget_clients_that_cannot_reclaim(recovery)
    return {root: recovery}


def _forget_clients_that_cannot_reclaim(recovery: Path) -> None:
    """Spare the others a wait for libnfs, which neither signs off nor ever reclaims.

    A directory's name is the client's address, then the length and the text of its own name.
    """
    for parent, names, _ in os.walk(recovery):  # With `Clustered`, they are one level deeper.
        for client in (Path(parent, name) for name in fnmatch.filter(names, "*-(*:Libnfs *")):
            if not client.is_symlink():
                files.remove_tree(client)
