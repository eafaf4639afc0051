from ipaddress import ip_address, ip_network
from typing import Annotated

from msgspec import Meta, structs

from skerry.core.fields import Label, Limit, Name, Section
from skerry.storage.settings import BackendSettings


class ShareQuota(Section, frozen=True):
    shares: Limit = 50
    gigabytes: Limit = 1000
    snapshots: Limit = 50
    snapshot_gigabytes: Limit = 1000
    share_networks: Limit = 10
    share_groups: Limit = 50
    share_group_snapshots: Limit = 50
    share_replicas: Limit = 100
    replica_gigabytes: Limit = 1000
    per_share_gigabytes: Limit = -1


class StandaloneRange(Section, frozen=True):
    """Addresses that a back end's servers take without a Neutron port."""

    cidr: str
    first: str
    last: str
    gateway: str | None = None
    network: Name = "public"  # The name or id of the network that they are plugged into.

    def __post_init__(self) -> None:
        cidr, first, last = ip_network(self.cidr), ip_address(self.first), ip_address(self.last)
        for address in (first, last, *([ip_address(self.gateway)] if self.gateway else [])):
            if address not in cidr or address == cidr.network_address or "%" in str(address):
                raise ValueError(f"{address} is not a host address of {cidr}")
        if int(first) > int(last):
            raise ValueError("first must not come after last")


class ShareBackendSettings(BackendSettings, frozen=True):
    driver: Label = "btrfs"
    driver_handles_share_servers: bool = False
    driver_options: dict[str, str] = {}
    replication_domain: Name | None = None  # By default, one for each driver and mode.
    standalone: StandaloneRange | None = None


class ShareSettings(Section, frozen=True):
    idle_server_seconds: Annotated[float, Meta(ge=0)] = 600
    replica_sync_seconds: Annotated[float, Meta(gt=0, le=10**7)] = 60
    replica_max_lag_seconds: Annotated[float, Meta(gt=0, le=10**7)] = 300
    storage_availability_zone: Name | None = None  # Deprecated. For back ends that name none.
    quota: ShareQuota = ShareQuota()
    backends: dict[Label, ShareBackendSettings] = {}

    def __post_init__(self) -> None:
        if self.replica_max_lag_seconds <= self.replica_sync_seconds:
            raise ValueError("replica_max_lag_seconds must be more than replica_sync_seconds")

    def zoned(self, backend: ShareBackendSettings) -> ShareBackendSettings:
        zone = backend.storage_availability_zone or self.storage_availability_zone
        return structs.replace(backend, storage_availability_zone=zone)
