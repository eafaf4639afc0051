"""Offering this node's back ends to the others, and using theirs through RPC proxies."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from skerry.cluster import stats_poller
from skerry.cluster.cluster import Cluster
from skerry.compute.backends import Host, HostStats
from skerry.compute.drivers.devices import Features
from skerry.compute.drivers.protocol import Capacity, GuestFiles, Hypervisor
from skerry.compute.settings import HostSettings
from skerry.core.backend import Backend, Blocker, Registry
from skerry.core.errors import Conflict
from skerry.core.fields import Json
from skerry.core.service_hooks import logging_failure
from skerry.host.rpc import versions
from skerry.placement.capacity import Measure
from skerry.share.backends import ShareBackend
from skerry.share.drivers.abilities import (
    Adopting,
    Copying,
    CopyingRemotely,
    Ensuring,
    Grouping,
    Replicating,
)
from skerry.share.drivers.joining import Joining
from skerry.share.drivers.multihoming import Multihoming
from skerry.share.drivers.protocol import ShareDriver
from skerry.share.drivers.server_migration import MigratingServers
from skerry.share.settings import ShareBackendSettings
from skerry.storage.driver import Fenced
from skerry.storage.pools import PoolStats, StorageBackend
from skerry.volume.drivers.protocol import VolumeDriver
from skerry.volume.settings import VolumeBackendSettings

_ABILITIES = {
    "Adopting": Adopting,
    "Copying": Copying,
    "CopyingRemotely": CopyingRemotely,
    "Ensuring": Ensuring,
    "Grouping": Grouping,
    "Joining": Joining,
    "MigratingServers": MigratingServers,
    "Multihoming": Multihoming,
    "Replicating": Replicating,
}


class Offer(Struct, frozen=True, kw_only=True):
    """A back end as a heartbeat describes it. Placement and lists need no call beyond this."""

    kind: str
    name: str
    blockers: list[Blocker] = msgspec.field(name="gaps")

    @property
    def lease(self) -> str:
        return f"{self.kind} {self.name}"


class StorageOffer(Offer, frozen=True, kw_only=True):
    capabilities: Json
    space: dict[str, tuple[Measure, Measure]]
    devices: dict[str, int | None] = {}  # By pool. An offer of format 1 has none.
    overheads: dict[str, float] = {}  # By pool, for those that have any.
    pool_capabilities: dict[str, Json] = {}

    def as_stats(self) -> stats_poller.StatsPoller[Mapping[str, PoolStats]]:
        return stats_poller.fixed(
            {
                pool: PoolStats(
                    *gib,
                    self.devices.get(pool),
                    self.overheads.get(pool, 0),
                    self.pool_capabilities.get(pool, {}),
                )
                for pool, gib in self.space.items()
            }
        )


class VolumeOffer(StorageOffer, frozen=True, kw_only=True, tag="volume"):
    settings: VolumeBackendSettings

    def backend(self, cluster: Cluster, node: str) -> StorageBackend[VolumeDriver]:
        # Whether it can serve a protocol shows when it is asked to.
        local = {"space": self.space.__getitem__, "connection_requirements": lambda _: ()}
        driver = cluster.proxy(node, f"volume_driver {self.name}", [VolumeDriver], **local)
        described = self.blockers, self.settings, self.capabilities
        return StorageBackend(self.kind, self.name, driver, *described, stats=self.as_stats())


class ShareOffer(StorageOffer, frozen=True, kw_only=True, tag="share"):
    settings: ShareBackendSettings
    abilities: list[str]
    local: bool

    def backend(self, cluster: Cluster, node: str) -> ShareBackend:
        classes = [
            ShareDriver,
            *(each for name, each in _ABILITIES.items() if name in self.abilities),
        ]
        local = {"space": self.space.__getitem__, "local": self.local}
        driver = cluster.proxy(node, f"share_driver {self.name}", classes, **local)
        described = self.blockers, self.settings, self.capabilities
        return ShareBackend(self.kind, self.name, driver, *described, stats=self.as_stats())


class HostOffer(Offer, frozen=True, kw_only=True, tag="compute"):
    settings: HostSettings
    capacity: Capacity
    features: Features = Features()  # An offer of format 1 has none.
    device: int | None = None

    def backend(self, cluster: Cluster, node: str) -> Host:
        files = cluster.proxy(node, f"guest_files {self.name}", [GuestFiles])
        local = {
            "capacity": lambda: self.capacity,
            "features": lambda: self.features,
            "files": files,
        }
        driver = cluster.proxy(node, f"hypervisor {self.name}", [Hypervisor], **local)
        figures = stats_poller.fixed(HostStats(self.capacity, self.features, self.device))
        return Host(self.kind, self.name, driver, self.blockers, self.settings, stats=figures)


AnyOffer = VolumeOffer | ShareOffer | HostOffer


class _Kind(NamedTuple):
    registry: Registry[Any]
    tag: str


class RemoteBackends:
    def __init__(
        self,
        cluster: Cluster,
        volumes: Registry[StorageBackend[VolumeDriver]],
        shares: Registry[StorageBackend[ShareDriver]],
        hosts: Registry[Host],
    ) -> None:
        self._cluster = cluster
        self._kinds: list[_Kind] = [
            _Kind(volumes, "volume"),
            _Kind(shares, "share"),
            _Kind(hosts, "compute"),
        ]
        for name, volume in volumes.configured.items():
            cluster.rpc.export(f"volume_driver {name}", volume.driver, VolumeDriver)
        for name, share in shares.configured.items():
            abilities = _abilities_of(share.driver).values()
            cluster.rpc.export(f"share_driver {name}", share.driver, ShareDriver, *abilities)
        for name, host in hosts.configured.items():
            cluster.rpc.export(f"hypervisor {name}", host.driver, Hypervisor)
            cluster.rpc.export(f"guest_files {name}", host.driver.files, GuestFiles)
        for kind in self._kinds:
            kind.registry.on_miss = cluster.refresh
        cluster.on_new_roster.append(self._update_registries)

    def offers(self) -> list[Json]:
        return [msgspec.to_builtins(_offer_of(backend)) for _, backend in self._configured()]

    def leases_wanted(self) -> list[str]:
        usable = (each for _, each in self._configured() if each.is_shared and not each.blockers)
        return [f"{each.kind} {each.name}" for each in usable]

    def verify(self) -> None:
        """Refuse a shared back end that another node describes differently."""
        for kind, backend in self._configured():
            for node, offer in self._of_others(kind):
                is_alike = offer.name == backend.name and node in self._cluster.roster.up
                if is_alike and offer.settings != backend.settings:
                    raise Conflict(f"The node {node} has other settings for the {offer.lease}.")

    def _configured(self) -> Iterator[tuple[_Kind, Any]]:
        return ((k, backend) for k in self._kinds for backend in k.registry.configured.values())

    def _of_others(self, kind: _Kind) -> Iterator[tuple[str, AnyOffer]]:
        for node in self._cluster.roster.nodes.values():
            for stored in node.offers if node.id != self._cluster.name else ():
                if stored["type"] == kind.tag:
                    # A later release may offer fields that this one does not know.
                    yield node.id, msgspec.convert(versions.known_part(stored, AnyOffer), AnyOffer)

    def _update_registries(self) -> None:
        for kind in self._kinds:
            listed: dict[str, dict[str, Backend[object]]] = {
                name: {self._cluster.name: each} for name, each in kind.registry.configured.items()
            }
            for node, offer in self._of_others(kind):
                listed.setdefault(offer.name, {})[node] = offer.backend(self._cluster, node)
            kind.registry.known = {name: self._as_running(by) for name, by in listed.items()}

    def _as_running(self, by_node: dict[str, Backend[object]]) -> Backend[object]:
        """Pick the node that runs a back end, and return the back end as that node describes it."""
        cluster = self._cluster
        members = [node for node in by_node if not cluster.is_removed(node)]
        backend = by_node[node := (members or list(by_node))[0]]
        if not members:
            return replace(backend, node=node, blockers=[], is_gone=True)
        blockers: Sequence[Blocker] = backend.blockers
        if backend.is_shared:
            lease = cluster.roster.leases.get(f"{backend.kind} {backend.name}")
            if lease and lease.holder in members:
                backend = by_node[node := lease.holder]
                blockers = backend.blockers
                if isinstance(backend.driver, Fenced):  # Only this node's own driver is.
                    with logging_failure(f"raise the fence of {backend.name}"):
                        backend.driver.fence(lease.number)
            else:
                blockers = blockers or [
                    Blocker("no node holds its lease", "start one that lists it")
                ]
            backend = replace(backend, reached_from=frozenset(members))
        if node != cluster.name and node not in cluster.roster.up:
            blockers = [
                Blocker(f"its node {node} is down", f"start it, or `skerry node remove {node}`")
            ]
        return replace(backend, node=node, blockers=blockers)


def _abilities_of(driver: ShareDriver) -> dict[str, type]:
    return {name: each for name, each in _ABILITIES.items() if isinstance(driver, each)}


def _offer_of(backend: Host | StorageBackend[Any]) -> AnyOffer:
    facts: Json = {"kind": backend.kind, "name": backend.name, "settings": backend.settings}
    facts["blockers"] = [*backend.blockers, *backend.measured_blockers]
    if isinstance(backend, Host):
        return HostOffer(**facts, **backend.stats.value._asdict())
    pools = backend.stats.value.items()
    facts["capabilities"] = dict(backend.capabilities)
    facts["space"] = {pool: (each.total, each.free) for pool, each in pools}
    facts["devices"] = {pool: each.device for pool, each in pools}
    facts["overheads"] = {pool: each.overhead for pool, each in pools if each.overhead}
    facts["pool_capabilities"] = {pool: dict(each.capabilities) for pool, each in pools}
    if isinstance(backend, ShareBackend):
        abilities = list(_abilities_of(backend.driver))
        return ShareOffer(**facts, abilities=abilities, local=backend.driver.local)
    return VolumeOffer(**facts)
