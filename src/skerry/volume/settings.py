import re
from ipaddress import ip_address
from pathlib import PurePath
from typing import Annotated, Literal

from msgspec import Meta

from skerry.core.fields import Count, Label, Limit, Name, Positive, Section
from skerry.placement.policy import DEFAULT
from skerry.storage.settings import BackendSettings

Port = Annotated[int, Meta(ge=1, le=65535)]


class VolumeQuota(Section, frozen=True):
    volumes: Limit = 100
    snapshots: Limit = 100
    gigabytes: Limit = 1000  # Of volumes and snapshots together.
    per_volume_gigabytes: Limit = -1
    groups: Limit = 10


class ImageCacheSettings(Section, frozen=True):
    """The limits are for each back end, and 0 is none."""

    enabled: bool = True
    max_count: Count = 20
    max_size_gib: Count = 0


class VolumeBackendSettings(BackendSettings, frozen=True):
    directory: str | None = None  # Of its pools. By default, in the state directory.
    replication_target: Name | None = None  # "BACKEND#POOL", or "NODE@BACKEND#POOL".
    target_protocol: Literal["iscsi", "nbd"] = "iscsi"
    target_address: str = "127.0.0.1"
    target_ports: tuple[Port, Port] = (20000, 29999)  # The first and the last.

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
    max_attempts: Positive = 3  # Pools to try before a create fails.
    scheduler_filters: tuple[Name, ...] = tuple(DEFAULT.filters)
    scheduler_weighers: tuple[Name, ...] = tuple(DEFAULT.weighers)
    snapshot_same_host: bool = True
    image_conversion_dir: str | None = None  # By default, in the state directory.
    image_upload_use_cinder_backend: bool = False
    replication_interval: Annotated[float, Meta(ge=0, le=10**8)] = 300  # Seconds.
    image_cache: ImageCacheSettings = ImageCacheSettings()
    quota: VolumeQuota = VolumeQuota()
    backends: dict[Label, VolumeBackendSettings] = {}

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
