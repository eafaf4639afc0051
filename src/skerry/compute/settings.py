from typing import Annotated, Literal

from msgspec import Meta

from skerry.core.fields import Label, Limit, Name, Positive, Section
from skerry.storage.settings import DEFAULT_ZONE

LONGEST_SHUTDOWN = 86400

Ratio = Annotated[float, Meta(gt=0, le=1000)]


class ComputeQuota(Section, frozen=True):
    instances: Limit = 100
    cores: Limit = 200
    ram: Limit = 204800  # MiB.
    key_pairs: Limit = 100  # For each user.
    metadata_items: Limit = 128  # For each server.
    server_groups: Limit = 10
    server_group_members: Limit = 10  # For each group.


class HostSettings(Section, frozen=True):
    enabled: bool = True
    driver: Literal["qemu", "libvirt"] = "qemu"
    availability_zone: Name = DEFAULT_ZONE
    vcpus: Positive | None = None  # By default, the machine's divided among its hosts.
    ram_mib: Positive | None = None  # Likewise.
    cpu_allocation_ratio: Ratio = 16.0
    ram_allocation_ratio: Ratio = 1.0
    disk_allocation_ratio: Ratio = 20.0


class ComputeSettings(Section, frozen=True):
    accelerator: Literal["auto", "kvm", "tcg"] = "auto"
    shutdown_timeout: Annotated[float, Meta(ge=0, le=LONGEST_SHUTDOWN)] = 60
    shutdown_retry_interval: Annotated[float, Meta(ge=0.01, le=LONGEST_SHUTDOWN)] = 2
    detach_timeout: Annotated[float, Meta(gt=0, le=3600)] = 60
    shelved_offload_time: Limit = 0  # Seconds. -1 is never.
    quota: ComputeQuota = ComputeQuota()
    hosts: dict[Label, HostSettings] = {}
