"""Changing an administrator's files. Nothing is put beside them, where `%dir` would load it."""

import os
import shutil
from pathlib import Path

from skerry.core import files
from skerry.share.drivers.btrfs.ganesha_config import OLD_COPY, Configuration


def back_up(config: Configuration, originals: Path) -> None:
    """Copy each file that has no copy yet to the same path below `originals`."""
    for file in config.texts:
        older = file.with_name(file.name + OLD_COPY)
        _keep(older if older.is_file() else file, originals / file.relative_to(config.root))


def move_old_copies(config: Configuration, originals: Path) -> None:
    for copy in config.old_copies:
        _keep(copy, originals / str(copy.relative_to(config.root)).removesuffix(OLD_COPY))
        files.remove(copy)


def rewrite(file: Path, content: bytes) -> None:
    """Replace a file whole. The new one is built in a directory, which `%dir` skips."""
    files.remove_tree(staging := file.with_name(".skerry-staging"))
    staging.mkdir(mode=0o700)
    try:
        (partial := staging / file.name).write_bytes(content)
        shutil.copymode(file, partial)
        os.chown(partial, file.stat().st_uid, file.stat().st_gid)
        files.publish(partial, file)
    finally:
        files.remove_tree(staging)


def _keep(file: Path, copy: Path) -> None:
    if not copy.exists():
        with files.building(copy) as partial:
            shutil.copy2(file, partial)
