"""Share networks and their subnets."""

from datetime import date, datetime, time
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from skerry.core import events
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Forbidden, Invalid, WrongStatus, translate_error
from skerry.core.fields import Count, Text, given
from skerry.placement.scheduler import require_zone
from skerry.share import departures, operations, specs
from skerry.share.service import ShareService
from skerry.share.tables import (
    GROUPS,
    NETWORKS,
    REPLICAS,
    SERVERS,
    SHARES,
    SUBNETS,
    ShareNetwork,
    ShareSubnet,
)
from skerry.storage.types import StorageType


class NewSubnet(Struct, kw_only=True):
    neutron_net_id: Text | None = None
    neutron_subnet_id: Text | None = None
    availability_zone: str | None = None
    # Manila keeps these as given, until a server is built.
    network_type: Text | None = None
    segmentation_id: Count | None = None
    cidr: Text | None = None
    ip_version: Literal[4, 6] | None = None


class NewNetwork(NewSubnet, kw_only=True):
    name: Text | None = None
    description: Text | None = None
    created_at: date | None = None  # Manila lets a client date it.


class NetworkChanges(Struct):
    name: Text | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    neutron_net_id: Text | UnsetType | None = UNSET
    neutron_subnet_id: Text | UnsetType | None = UNSET


def get_usable(ctx: Context[ShareService], network_id: str) -> ShareNetwork:
    if (network := ctx.owned(NETWORKS, network_id)).leaving:
        raise Invalid(f"Share network {network.id} is being deleted.")
    return network


def for_type(ctx: Context[ShareService], named: str | None, kind: StorageType) -> str | None:
    """Check that a share network is named exactly when a type has share servers."""
    network = get_usable(ctx, named) if named else None
    if specs.handles_servers(kind.extra_specs) != (network is not None):
        raise Invalid(
            f"The share type {kind.name} has no share servers, so it takes no share network."
            if network
            else f"The share type {kind.name} has share servers, so it needs a share network."
        )
    return named or None


def get_subnet(ctx: Context[ShareService], network_id: str, subnet_id: str) -> ShareSubnet:
    network, subnet = ctx.owned(NETWORKS, network_id), ctx.owned(SUBNETS, subnet_id)
    if subnet.share_network_id != network.id:
        raise SUBNETS.not_found(subnet_id)
    return subnet


def create(ctx: Context[ShareService], new: NewNetwork) -> ShareNetwork:
    network = ShareNetwork(
        project_id=ctx.caller.project_id, name=new.name, description=new.description
    )
    ctx.service.quota.admit(ctx.tx, NETWORKS.charges(network))
    network = NETWORKS.insert(ctx.tx, network)
    if new.created_at:
        network = NETWORKS.update(
            ctx.tx, network, created_at=datetime.combine(new.created_at, time())
        )
    add_subnet(ctx, network.id, new)
    events.emit(ctx.tx, "share.network.create.end", network)
    return network


def update(ctx: Context[ShareService], network_id: str, body: NetworkChanges) -> ShareNetwork:
    network, changes = ctx.owned(NETWORKS, network_id), given(body)
    if moved := {key: changes.pop(key) for key in list(changes) if key.startswith("neutron_")}:
        require_no_servers(ctx, network, "its name and description")
        if (subnet := SUBNETS.first(ctx.tx, share_network_id=network.id, zone=None)) is None:
            raise Invalid(f"Share network {network.id} has no default subnet to change.")
        subnet = SUBNETS.update(ctx.tx, subnet, **moved)
        _require_both(subnet.neutron_net_id, subnet.neutron_subnet_id)
    return NETWORKS.update(ctx.tx, network, edited_at=ctx.tx.now, **changes)


def delete(ctx: Context[ShareService], network_id: str) -> None:
    network = ctx.owned(NETWORKS, network_id)
    for table in (SHARES, REPLICAS, GROUPS):
        if user := table.first(ctx.tx, share_network_id=network.id):
            raise Conflict(f"Share network {network.id} is in use, by {table.noun} {user.id}.")
    subnets = SUBNETS.all(ctx.tx, share_network_id=network.id)
    if sum(not subnet.leaving for subnet in subnets) > 1:
        raise Conflict(f"Share network {network.id} has several subnets. Delete all but one first.")
    NETWORKS.update(ctx.tx, network, leaving=True)
    for subnet in subnets:
        _dismiss(ctx, subnet)
    departures.complete(ctx.tx, network.id)


def add_subnet(ctx: Context[ShareService], network_id: str, new: NewSubnet) -> ShareSubnet:
    network, zone = get_usable(ctx, network_id), new.availability_zone or None
    _require_both(new.neutron_net_id, new.neutron_subnet_id)
    if zone:
        require_zone(zone, ctx.service.pools.zones)
    if SUBNETS.first(ctx.tx, share_network_id=network.id, zone=zone, leaving=False):
        which = f"a subnet in {zone}" if zone else "a default subnet"
        raise Conflict(f"Share network {network.id} already has {which}.")
    subnet = ShareSubnet(
        project_id=network.project_id,
        share_network_id=network.id,
        zone=zone,
        neutron_net_id=new.neutron_net_id,
        neutron_subnet_id=new.neutron_subnet_id,
        network_type=new.network_type,
        segmentation_id=new.segmentation_id,
        cidr=new.cidr,
        ip_version=new.ip_version,
    )
    return SUBNETS.insert(ctx.tx, subnet)


def delete_subnet(ctx: Context[ShareService], network_id: str, subnet_id: str) -> None:
    _dismiss(ctx, get_subnet(ctx, network_id, subnet_id))
    departures.complete(ctx.tx, network_id)


def require_no_servers(ctx: Context[ShareService], network: ShareNetwork, but: str) -> None:
    if SERVERS.first(ctx.tx, share_network_id=network.id):
        raise Forbidden(
            f"Share network {network.id} has share servers, which their driver cannot reconfigure. "
            f"Only {but} can change."
        )


def _dismiss(ctx: Context[ShareService], subnet: ShareSubnet) -> None:
    SUBNETS.update(ctx.tx, subnet, leaving=True)
    for server in SERVERS.all(ctx.tx, subnet_id=subnet.id):
        ctx.service.dependents.require_none(ctx.tx, server, Change.DELETE)
        if not server.is_auto_deletable:
            raise Conflict(
                f"Share server {server.id} may hold data that is not managed. "
                "An administrator must delete or unmanage it first."
            )
        if server.status != "deleting":
            with translate_error(WrongStatus, Conflict):
                ctx.service.engine.start(ctx.tx, operations.delete_server, server)


def _require_both(neutron_net_id: str | None, neutron_subnet_id: str | None) -> None:
    if bool(neutron_net_id) != bool(neutron_subnet_id):
        raise Invalid("Give both 'neutron_net_id' and 'neutron_subnet_id', or neither.")
