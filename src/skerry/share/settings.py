"""The settings under `share`."""

from ipaddress import ip_address, ip_network
from typing import Annotated

from msgspec import Meta, structs

from skerry.core.fields import Label, Limit, Name, Section
from skerry.storage.settings import BackendSettings


class ShareQuota(Section, frozen=True):
    shares: Limit = 50
    """Shares."""
    gigabytes: Limit = 1000
    """GiB of all shares."""
    snapshots: Limit = 50
    """Snapshots."""
    snapshot_gigabytes: Limit = 1000
    """GiB of all snapshots."""
    share_networks: Limit = 10
    """Share networks."""
    share_groups: Limit = 50
    """Share groups."""
    share_group_snapshots: Limit = 50
    """Snapshots of groups."""
    share_replicas: Limit = 100
    """Replicas."""
    replica_gigabytes: Limit = 1000
    """GiB of all replicas."""
    backups: Limit = 100
    """Backups."""
    backup_gigabytes: Limit = 10000
    """GiB of all backups, each counted with the size of its share."""
    per_share_gigabytes: Limit = -1
    """GiB of one share."""
    encryption_keys: Limit = 100
    """Keys that shares are encrypted with. No back end can use one."""


class StandaloneRange(Section, frozen=True):
    cidr: str
    """The subnet that the range is in."""
    first: str
    """The first address of the range."""
    last: str
    """The last address of the range."""
    gateway: str | None = None
    """The servers' default route."""
    network: Name = "public"
    """The name or id of the network that they are plugged into."""

    def __post_init__(self) -> None:
        cidr, first, last = ip_network(self.cidr), ip_address(self.first), ip_address(self.last)
        for address in (first, last, *([ip_address(self.gateway)] if self.gateway else [])):
            if address not in cidr or address == cidr.network_address or "%" in str(address):
                raise ValueError(f"{address} is not a host address of {cidr}")
        if int(first) > int(last):
            raise ValueError("first must not come after last")


class ShareBackendSettings(BackendSettings, frozen=True):
    driver: Label = "btrfs"
    """The name of an installed driver."""
    driver_handles_share_servers: bool = False
    """Build a share server on each share network. Otherwise shares are exported on `public`."""
    driver_options: dict[str, str] = {}
    """Passed to the driver."""
    replication_domain: Name | None = None
    """Replicas stay among back ends that have the same. By default, there is one for each driver
    and mode."""
    standalone: StandaloneRange | None = None
    """A range that the back end's servers take addresses from, in place of Neutron ports. It must
    not overlap the network's allocation pools."""


class ShareSettings(Section, frozen=True):
    idle_server_seconds: Annotated[float, Meta(ge=0)] = 600
    """How long a share server with no shares is kept."""
    replica_sync_seconds: Annotated[float, Meta(gt=0, le=10**7)] = 60
    """The time between a replica's syncs."""
    replica_max_lag_seconds: Annotated[float, Meta(gt=0, le=10**7)] = 300
    """The age of its data at which a replica is `out_of_sync`. It must be more than the time
    between syncs."""
    recycle_bin_seconds: Annotated[float, Meta(gt=0, le=10**9)] = 604800
    """How long a share stays in the recycle bin before it is deleted."""
    transfer_seconds: Annotated[float, Meta(gt=0, le=10**9)] = 300
    """How long the transfer of a share can be accepted."""
    storage_availability_zone: Name | None = None
    """Deprecated: the zone of back ends that name none."""
    quota: ShareQuota = ShareQuota()
    """Default limits, which the API can override for a project, a user or a type. -1 is
    unlimited."""
    backends: dict[Label, ShareBackendSettings] = {}
    """A share back end."""

    def __post_init__(self) -> None:
        if self.replica_max_lag_seconds <= self.replica_sync_seconds:
            raise ValueError("replica_max_lag_seconds must be more than replica_sync_seconds")

    def with_default_zone(self, backend: ShareBackendSettings) -> ShareBackendSettings:
        zone = backend.storage_availability_zone or self.storage_availability_zone
        return structs.replace(backend, storage_availability_zone=zone)
