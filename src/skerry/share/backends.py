"""Share back ends: each is a driver, found by its entry point, with its settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoints, entry_points

from skerry.core.backend import Blocker
from skerry.core.errors import DriverError, Invalid
from skerry.core.faults import Faults
from skerry.host.machine import Machine
from skerry.host.requirements import blockers
from skerry.share.drivers.abilities import (
    Adopting,
    Copying,
    CopyingRemotely,
    Freezing,
    MeasuringShares,
    Replicating,
)
from skerry.share.drivers.backing_up import BackingUp
from skerry.share.drivers.joining import Joining
from skerry.share.drivers.multihoming import Multihoming
from skerry.share.drivers.protocol import BUILDS_SERVERS, DriverSetup, ShareDriver
from skerry.share.drivers.server_migration import MigratingServers
from skerry.share.drivers.simulated import SimulatedShares
from skerry.share.extra_specs import ENCRYPTION, INHERITS_ACCESS, QOS_SUPPORT
from skerry.share.settings import ShareBackendSettings
from skerry.storage.driver import Fenced
from skerry.storage.pools import StorageBackend

ENTRY_POINTS = "skerry.share_drivers"

_SEVERAL_SUBNETS = "share_server_multiple_subnet_support"


@dataclass(frozen=True)
class ShareBackend(StorageBackend[ShareDriver]):
    settings: ShareBackendSettings

    @property
    def handles_servers(self) -> bool:
        return self.settings.driver_handles_share_servers

    @property
    def builds_servers(self) -> bool:
        """If not, its servers are machines that exist without Skerry, and can only be adopted."""
        return self.capabilities.get(BUILDS_SERVERS) is not False

    @property
    def can_join(self) -> bool:
        return isinstance(self.driver, Joining)

    @property
    def takes_several_subnets(self) -> bool:
        return bool(self.capabilities.get(_SEVERAL_SUBNETS))

    def migrating_servers(self) -> MigratingServers:
        if not isinstance(driver := self.usable(), MigratingServers):
            raise self._unsupported("the migration of share servers")
        return driver

    def multihoming(self) -> Multihoming:
        if not isinstance(driver := self.usable(), Multihoming):
            raise self._unsupported("several subnets")
        return driver

    def backing_up(self) -> BackingUp:
        if not isinstance(driver := self.usable(), BackingUp):
            raise self._unsupported("backups")
        return driver

    def joining(self) -> Joining:
        if not isinstance(driver := self.usable(), Joining):
            raise self._unsupported("security services")
        return driver

    def adopting(self) -> Adopting:
        if not isinstance(driver := self.usable(), Adopting):
            raise self._unsupported("manage and unmanage")
        return driver

    def measuring(self) -> MeasuringShares:
        if not isinstance(driver := self.usable(), MeasuringShares):
            raise self._unsupported("measuring shares")
        return driver

    def freezing(self) -> Freezing:
        if not isinstance(driver := self.usable(), Freezing):
            raise self._unsupported("migration")
        return driver

    def copying_remotely(self) -> CopyingRemotely:
        if not isinstance(driver := self.usable(), CopyingRemotely):
            raise self._unsupported("migration")
        return driver

    def copying(self) -> Copying:
        if not isinstance(driver := self.usable(), Copying):
            raise self._unsupported("migration")
        return driver

    def replicating(self) -> Replicating:
        if not isinstance(driver := self.usable(), Replicating):
            raise self._unsupported("replication")
        return driver

    def can_send_to(self, other: "ShareBackend") -> bool:
        """Return whether the driver itself can copy a share to the other back end."""
        return (
            isinstance(self.driver, Replicating) and self.settings.driver == other.settings.driver
        )

    def _unsupported(self, ability: str) -> DriverError:
        return DriverError(
            f"The back end's driver, {self.settings.driver}, does not support {ability}."
        )


def has_two_passes(source: ShareBackend, target: ShareBackend) -> bool:
    """Return whether a migration copies from or to another machine, while clients write on."""
    return any(isinstance(each.driver, CopyingRemotely) for each in (source, target))


def make(
    name: str,
    settings: ShareBackendSettings,
    node: str,
    machine: Machine,
    faults: Faults | None,
    network_blockers: Sequence[Blocker],
) -> ShareBackend:
    """Build a back end from its settings. Given `faults`, it gets the simulated driver."""
    directory = machine.state_dir / "shares" / name
    installed = _installed_drivers()
    if settings.driver not in installed.names:
        raise Invalid(
            f"The share back end {name} names the driver '{settings.driver}', which is not "
            f"installed. These are: {', '.join(sorted(installed.names))}."
        )
    setup = DriverSetup(
        name,
        directory,
        machine,
        settings.capacity_gib,
        settings.driver_options,
        settings.pools,
        settings.driver_handles_share_servers,
    )
    driver: ShareDriver = (
        SimulatedShares(directory, name, faults)
        if faults
        else installed[settings.driver].load()(setup)
    )
    if settings.shared and not isinstance(driver, Fenced):
        raise Invalid(
            f"The share back end {name} cannot be shared, because its driver, {settings.driver}, "
            "cannot keep a node that has lost the lease away from the data. Use replicas."
        )
    missing = dict.fromkeys(
        [*blockers(driver.requirements), *(network_blockers if driver.local else ())]
    )
    capabilities = {
        **driver.capabilities,
        "driver_handles_share_servers": settings.driver_handles_share_servers,
        "replication_domain": None,
        INHERITS_ACCESS: isinstance(driver, Freezing),
        # No driver is told of a key or of a QoS type, so none may claim to use one.
        ENCRYPTION: None,
        QOS_SUPPORT: False,
    }
    if settings.driver_handles_share_servers:
        several = isinstance(driver, Multihoming) and not settings.standalone
        capabilities |= {_SEVERAL_SUBNETS: several, "network_allocation_update_support": several}
    if isinstance(driver, Replicating):
        mode = "with" if settings.driver_handles_share_servers else "without"
        domain = settings.replication_domain or f"{settings.driver}-{mode}-servers"
        capabilities |= {"replication_type": "readable", "replication_domain": domain}
    name = settings.name_on(node, name)
    return ShareBackend(
        "share back end", name, driver, list(missing), settings, capabilities, node=node
    )


@cache  # Each look reads the metadata of every installed package.
def _installed_drivers() -> EntryPoints:
    return entry_points(group=ENTRY_POINTS)
