"""The btrfs driver, which the entry point names."""

from skerry.share.drivers.btrfs.manage import BtrfsManage
from skerry.share.drivers.btrfs.replication import BtrfsReplication


class BtrfsDriver(BtrfsManage, BtrfsReplication):
    """A `ShareDriver` that has every ability.

    Its methods are in four files: `servers.py`, `shares.py`, `manage.py` and `replication.py`.
    """
