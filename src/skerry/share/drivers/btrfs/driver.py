"""The btrfs driver, which the entry point names."""

from skerry.share.drivers.btrfs.access import BtrfsAccess
from skerry.share.drivers.btrfs.manage import BtrfsManage
from skerry.share.drivers.btrfs.replication import BtrfsReplication


class BtrfsDriver(BtrfsAccess, BtrfsManage, BtrfsReplication):
    """A `ShareDriver` that has every ability.

    Its methods are in `servers.py`, `shares.py`, `snapshots.py`, `access.py`, `manage.py` and
    `replication.py`.
    """
