"""Whose files are on an SMB share.

A file belongs to the user who wrote it. But the first release wrote every file as root, and a share
that comes from another machine has that machine's owners. Permissions could shut users out of such
files, so a share is written as root until it is known to have none.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.smb.accounts import FIRST_UID
from skerry.share.drivers.ledger.records import Entry

# It is on the share's top directory, so snapshots, clones, replicas and migrations carry it along.
_MARK = "trusted.skerry.owners"
_MAX_EXAMINED = 50_000  # The server is locked meanwhile.


def settings(local: LocalServer, entry: Entry) -> dict[str, str]:
    return {
        "force user": "" if _is_marked(local.path(entry.subvolume)) else "root",
        "create mask": "0666",
        "directory mask": "0777",
        "dos filemode": "yes",  # Whoever may write a file may also change its permissions.
    }


def mark_if_open(local: LocalServer, entry: Entry) -> None:
    """Let users own their files from now on, if every user can use all that the share holds."""
    top = local.path(entry.subvolume)
    if entry.read_only or entry.parent_name or _is_marked(top):
        return
    with suppress(OSError):  # A full share, or a file that has just gone. The next change retries.
        found = _statuses(top)
        first = islice(found, _MAX_EXAMINED)
        if all(each.st_uid == 0 and _is_open(each) for each in first) and not next(found, None):
            os.setxattr(top, _MARK, b"users")


def unmark_if_foreign(local: LocalServer, top: Path) -> None:
    """Write as root again if a copy has brought files that another machine's users keep closed."""
    if _is_marked(top) and not local.record.memberships:  # A directory's users have any uid.
        with suppress(FileNotFoundError):  # A client is at work, so no copy has just ended.
            if any(each.st_uid < FIRST_UID and not _is_open(each) for each in _statuses(top)):
                os.removexattr(top, _MARK)


def _is_marked(top: Path) -> bool:
    with suppress(OSError):  # A share that has lost its data stops no other.
        return _MARK in os.listxattr(top)
    return False


def _statuses(top: Path) -> Iterator[os.stat_result]:
    yield top.stat()
    directories = [str(top)]
    while directories:
        with os.scandir(directories.pop()) as listing:
            for each in listing:
                yield each.stat(follow_symlinks=False)
                if each.is_dir(follow_symlinks=False):
                    directories.append(each.path)


def _is_open(status: os.stat_result) -> bool:
    wanted = 0o777 if stat.S_ISDIR(status.st_mode) else 0o666
    return status.st_mode & (wanted | stat.S_ISVTX) == wanted
