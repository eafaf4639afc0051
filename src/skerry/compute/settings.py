"""The settings of the compute service, its hosts, its consoles and its default quotas."""

from typing import Annotated, Literal

from msgspec import Meta

from skerry.core.fields import Count, Label, Limit, Name, Positive, Section
from skerry.storage.settings import DEFAULT_ZONE

MAX_SHUTDOWN_SECONDS = 86400

Ratio = Annotated[float, Meta(gt=0, le=1000)]


class ComputeQuota(Section, frozen=True):
    instances: Limit = 100
    """Servers."""
    cores: Limit = 200
    """Virtual processors of all servers."""
    ram: Limit = 204800
    """Memory of all servers, in MiB."""
    key_pairs: Limit = 100
    """For each user."""
    metadata_items: Limit = 128
    """For each server or snapshot."""
    server_groups: Limit = 10
    """Server groups."""
    server_group_members: Limit = 10
    """For each group."""


class HostSettings(Section, frozen=True):
    enabled: bool = True
    """False removes a host that the profile has."""
    driver: Literal["qemu", "libvirt"] = "qemu"
    """What runs its guests."""
    availability_zone: Name = DEFAULT_ZONE
    """The zone that it is in."""
    vcpus: Positive | None = None
    """Its processors. By default, the machine's are divided among its hosts."""
    ram_mib: Positive | None = None
    """Its memory. By default, the machine's is divided among its hosts."""
    cpu_allocation_ratio: Ratio = 16.0
    """How many times over its vCPUs may be promised."""
    ram_allocation_ratio: Ratio = 1.0
    """How many times over its memory may be promised."""
    disk_allocation_ratio: Ratio = 20.0
    """How many times over its disk may be promised."""


class ConsoleSettings(Section, frozen=True):
    token_ttl: Annotated[int, Meta(ge=1, le=86400)] = 600
    """Seconds for which a console's URL can be used to connect."""
    allowed_origins: tuple[Name, ...] = ()
    """Host names, other than Skerry's own, whose web pages may connect to a console."""
    novnc_dir: Annotated[str, Meta(pattern="^/")] = "/usr/share/novnc"
    """Where noVNC is installed."""

    def __post_init__(self) -> None:
        for name in self.allowed_origins:
            if "/" in name or name.count(":") == 1:
                raise ValueError(f"allowed_origins takes no scheme or port, as '{name}' has")


class LiveMigrationSettings(Section, frozen=True):
    bandwidth: Count = 0
    """MiB a second, for a guest's memory and for each of its disks. 0 is no limit."""
    completion_timeout: Annotated[float, Meta(gt=0, le=86400)] = 800
    """Seconds for each GiB of a guest's memory and local disks, after which it is aborted."""


class ComputeSettings(Section, frozen=True):
    accelerator: Literal["auto", "kvm", "tcg"] = "auto"
    """`auto` takes KVM where it works, and otherwise `tcg`, which emulates."""
    shutdown_timeout: Annotated[float, Meta(ge=0, le=MAX_SHUTDOWN_SECONDS)] = 60
    """Seconds that a guest has to shut down. 0 sends no signal."""
    shutdown_retry_interval: Annotated[float, Meta(ge=0.01, le=MAX_SHUTDOWN_SECONDS)] = 2
    """Seconds between power signals."""
    detach_timeout: Annotated[float, Meta(gt=0, le=3600)] = 60
    """Seconds that a guest has to let go of a volume or a network card."""
    shelved_offload_time: Limit = 0
    """Seconds until a shelved server leaves its host. -1 is never."""
    deleted_server_days: Annotated[int, Meta(ge=0, le=36500)] = 365
    """Days for which a deleted server stays in usage reports, and its actions can be read."""
    force_config_drive: bool = True
    """False gives a new server a config drive only if its request or its image asks for one."""
    console: ConsoleSettings = ConsoleSettings()
    """Screens and serial ports, over WebSockets."""
    live_migration: LiveMigrationSettings = LiveMigrationSettings()
    """Moving guests while they run."""
    quota: ComputeQuota = ComputeQuota()
    """Default limits, for each project unless they say otherwise. -1 is unlimited."""
    hosts: dict[Label, HostSettings] = {}
    """A compute host. Several on one machine let it try moves and zones."""
