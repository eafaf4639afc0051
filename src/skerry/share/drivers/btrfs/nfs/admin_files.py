"""Backing up and editing the configuration files of a Ganesha that an administrator set up.

No file is ever put beside them, because a `%dir` directive would make Ganesha load it.
"""

import os
import shutil
from pathlib import Path

from skerry.core import files
from skerry.share.drivers.btrfs.nfs.configuration import OLD_COPY, Configuration


def back_up(config: Configuration, originals: Path) -> None:
    """Copy each file that has no copy yet to the same path below `originals`."""
    for file in config.texts:
        older = file.with_name(file.name + OLD_COPY)
        _copy_once(older if older.is_file() else file, originals / file.relative_to(config.root))


def move_old_copies(config: Configuration, originals: Path) -> None:
    """Move the backup copies that the release kept beside the files to `originals`."""
    for copy in config.old_copies:
        _copy_once(copy, originals / str(copy.relative_to(config.root)).removesuffix(OLD_COPY))
        files.remove(copy)


def rewrite(file: Path, content: bytes) -> None:
    """Replace a file in one step. The new one is built in a subdirectory, which `%dir` skips."""
    files.remove_tree(staging := file.with_name(".skerry-staging"))
    staging.mkdir(mode=0o700)
    try:
        (partial := staging / file.name).write_bytes(content)
        shutil.copymode(file, partial)
        os.chown(partial, file.stat().st_uid, file.stat().st_gid)
        files.publish(partial, file)
    finally:
        files.remove_tree(staging)


def _copy_once(file: Path, copy: Path) -> None:
    if not copy.exists():
        with files.building(copy) as partial:
            shutil.copy2(file, partial)
