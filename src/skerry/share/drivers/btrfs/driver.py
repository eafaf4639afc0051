"""The btrfs driver, which the entry point names."""

from skerry.share.drivers.btrfs.access import BtrfsAccess
from skerry.share.drivers.btrfs.backups import BtrfsBackups
from skerry.share.drivers.btrfs.joining import BtrfsJoining
from skerry.share.drivers.btrfs.manage import BtrfsManage


class BtrfsDriver(BtrfsAccess, BtrfsManage, BtrfsBackups, BtrfsJoining):
    """A `ShareDriver` that has every ability.

    Its methods are in `servers.py`, `shares.py`, `snapshots.py`, `access.py`, `manage.py`,
    `replication.py`, `directories.py`, `backups.py` and `joining.py`.
    """
