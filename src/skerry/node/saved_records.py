"""The directory of records that goes into the repository with every backup.

It has the files of `skerry backup`, the drivers' own records, and a table of contents, which can
be read without a database server.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from skerry.core.database import Database
from skerry.core.inventory import Holding
from skerry.core.service_hooks import ServiceHooks
from skerry.core.table import Table
from skerry.identity.tables import PROJECTS, USERS
from skerry.network.tables import NETWORKS
from skerry.node import backup, migrations
from skerry.node.settings import Settings
from skerry.node.state_directory import StateDirectory
from skerry.share.tables import SHARE_TYPES
from skerry.volume.tables import VOLUME_TYPES

_CONTENTS, _FILES = "contents.json", "files"
_COUNTED: list[Table[Any]] = [PROJECTS, USERS, NETWORKS, SHARE_TYPES.table, VOLUME_TYPES.table]


class Contents(Struct):
    counts: dict[str, int]  # By noun.
    holdings: list[Holding]


def write(
    state: StateDirectory,
    settings: Settings,
    db: Database,
    services: Sequence[ServiceHooks[Any]],
    directory: Path,
) -> None:
    backup.collect(state, settings, migrations.REVISIONS[-1], directory)
    with db.read() as tx:
        counts = {table.noun: table.count(tx) for table in _COUNTED}
        holdings = [each for hooks in services for each in hooks.holdings(tx)]
    (directory / _CONTENTS).write_bytes(msgspec.json.encode(Contents(counts, holdings)))
    (directory / _FILES).mkdir(mode=0o700)
    for path in (each for hooks in services for each in hooks.own_records()):
        (copy := directory / _FILES / path.relative_to(state.path)).parent.mkdir(
            parents=True, exist_ok=True
        )
        shutil.copy(path, copy)


def read_contents(directory: Path) -> Contents:
    return msgspec.json.decode((directory / _CONTENTS).read_bytes(), type=Contents)


def install(state: StateDirectory, settings: Settings, directory: Path) -> None:
    shutil.copytree(directory / _FILES, state.path, dirs_exist_ok=True)
    backup.install(state, settings, directory)
