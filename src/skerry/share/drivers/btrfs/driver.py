"""The btrfs driver, which the entry point names."""

from skerry.share.drivers.btrfs.access import BtrfsAccess
from skerry.share.drivers.btrfs.backups import BtrfsBackups
from skerry.share.drivers.btrfs.joining import BtrfsJoining
from skerry.share.drivers.btrfs.manage import BtrfsManage
from skerry.share.drivers.btrfs.server_migration import BtrfsServerMigration


class BtrfsDriver(BtrfsAccess, BtrfsManage, BtrfsBackups, BtrfsJoining, BtrfsServerMigration):
    """A `ShareDriver` that has every ability.

    Its methods are in `servers.py`, `shares.py`, `snapshots.py`, `access.py`, `manage.py`,
    `replication.py`, `directories.py`, `backups.py`, `joining.py` and `server_migration.py`.
    """
