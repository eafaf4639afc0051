"""The btrfs driver, which the entry point names."""

from skerry.share.drivers.btrfs.access import BtrfsAccess
from skerry.share.drivers.btrfs.directories import BtrfsDirectories
from skerry.share.drivers.btrfs.manage import BtrfsManage


class BtrfsDriver(BtrfsAccess, BtrfsManage, BtrfsDirectories):
    """A `ShareDriver` that has every ability.

    Its methods are in `servers.py`, `shares.py`, `snapshots.py`, `access.py`, `manage.py`,
    `replication.py` and `directories.py`.
    """
