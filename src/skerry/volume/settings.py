"""The settings under `volume`."""

import re
from ipaddress import ip_address
from pathlib import PurePath
from typing import Annotated, Literal

from msgspec import Meta

from skerry.core.fields import Count, Label, Limit, Name, Positive, Section
from skerry.placement.enabled_filters import DEFAULT
from skerry.storage.settings import BackendSettings

Port = Annotated[int, Meta(ge=1, le=65535)]


class VolumeQuota(Section, frozen=True):
    volumes: Limit = 100
    """Volumes."""
    snapshots: Limit = 100
    """Snapshots."""
    gigabytes: Limit = 1000
    """GiB of volumes and snapshots together."""
    per_volume_gigabytes: Limit = -1
    """GiB of one volume."""
    groups: Limit = 10
    """Groups."""
    backups: Limit = 100
    """Backups."""
    backup_gigabytes: Limit = 10000
    """GiB of backups, each of which counts as its volume's whole size."""


class ImageCacheSettings(Section, frozen=True):
    enabled: bool = True
    """Keep a converted image as a volume, and clone that the next time."""
    max_count: Count = 20
    """Entries on each back end. 0 is no limit."""
    max_size_gib: Count = 0
    """Their size on each back end. 0 is no limit."""


class VolumeBackendSettings(BackendSettings, frozen=True):
    directory: str | None = None
    """An absolute path for its pools, which no other back end uses. By default, they are in the
    state directory."""
    replication_target: Name | None = None
    """The pool that keeps its volumes' replicas: `BACKEND#POOL`, or `NODE@BACKEND#POOL`."""
    target_protocol: Literal["iscsi", "nbd"] = "iscsi"
    """How consumers other than Skerry's guests reach a volume."""
    target_address: str = "127.0.0.1"
    """The one address that they connect to."""
    target_ports: tuple[Port, Port] = (20000, 29999)
    """The first and the last port that they may be given."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_absolute("directory", self.directory)
        if self.shared and not self.directory:
            raise ValueError("a shared back end needs the directory that its nodes all reach")
        if ip_address(self.target_address).is_unspecified:
            raise ValueError("target_address is given to consumers, so it must be one address")
        if self.target_ports[0] > self.target_ports[1]:
            raise ValueError("target_ports must give the first port and then the last")


class VolumeSettings(Section, frozen=True):
    max_attempts: Positive = 3
    """Pools to try before a create fails."""
    scheduler_filters: tuple[Name, ...] = tuple(DEFAULT.filters)
    """The filters that rule pools out."""
    scheduler_weighers: tuple[Name, ...] = tuple(DEFAULT.weighers)
    """The weighers that rank the rest."""
    snapshot_same_host: bool = True
    """A volume from a snapshot stays on the snapshot's back end."""
    image_conversion_dir: str | None = None
    """An absolute path where images are converted. By default, `conversions` in the state
    directory."""
    image_upload_use_cinder_backend: bool = False
    """A volume that is uploaded as a raw image is left in a clone of itself."""
    replication_interval: Annotated[float, Meta(ge=0, le=10**8)] = 300
    """Seconds between a replica's updates."""
    image_cache: ImageCacheSettings = ImageCacheSettings()
    quota: VolumeQuota = VolumeQuota()
    """Default limits for each project. -1 is unlimited."""
    backends: dict[Label, VolumeBackendSettings] = {}
    """A volume back end."""

    def __post_init__(self) -> None:
        _require_absolute("image_conversion_dir", self.image_conversion_dir)
        pools = [f"{name}#{pool}" for name, each in self.backends.items() for pool in each.pools]
        for name, backend in self.backends.items():
            target = backend.replication_target
            if target and target not in pools and not re.fullmatch(r"[^@#]+@[^@#]+#[^@#]+", target):
                known = ", ".join([*pools, "or NODE@BACKEND#POOL"])
                raise ValueError(f"{name}'s replication_target must be one of {known}")
        chosen = [PurePath(each.directory) for each in self.backends.values() if each.directory]
        if len(set(chosen)) < len(chosen):
            raise ValueError("two back ends cannot have the same directory")


def _require_absolute(name: str, path: str | None) -> None:
    if path is not None and not PurePath(path).is_absolute():
        raise ValueError(f"{name} must be an absolute path")
