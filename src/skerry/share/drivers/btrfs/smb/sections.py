"""A share's section of smb.conf, and its mounts in smbd's sandbox, put together from parts."""

from collections.abc import Callable, Mapping
from pathlib import Path

from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.smb import (
    clients,
    domain,
    free_space,
    names,
    owners,
    previous_versions,
)
from skerry.share.drivers.ledger.records import Entry

Settings = Callable[[LocalServer, Entry], Mapping[str, str]]
Mounts = Callable[[LocalServer, Entry], Mapping[Path, Path]]

_MODULES = "vfs objects"


def _path(local: LocalServer, entry: Entry) -> dict[str, str]:
    return {"path": str(names.directory_of(entry))}


def _data(local: LocalServer, entry: Entry) -> dict[Path, Path]:
    return {names.directory_of(entry): local.path(entry.subvolume)}


# A part gives the same keys every time, because a reload keeps a setting that is left out.
_SETTINGS: tuple[Settings, ...] = (
    _path,
    owners.settings,
    previous_versions.settings,
    domain.settings,
    free_space.settings,
    clients.settings,
)
_MOUNTS: tuple[Mounts, ...] = (_data, previous_versions.mounts, free_space.mounts)


def settings_of(local: LocalServer, entry: Entry) -> dict[str, str]:
    """Return a share's settings. Several parts may each name VFS modules."""
    parts = [part(local, entry) for part in _SETTINGS]
    modules = " ".join(filter(None, (part.get(_MODULES) for part in parts)))
    return {key: value for part in parts for key, value in part.items()} | {_MODULES: modules}


def mounts_of(local: LocalServer, entry: Entry) -> dict[Path, Path]:
    """Return the directories that smbd needs for a share, by their paths in its sandbox."""
    return {inside: path for part in _MOUNTS for inside, path in part(local, entry).items()}
