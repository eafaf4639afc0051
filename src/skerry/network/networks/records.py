"""Creating, changing, deleting and finding networks."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType, field

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.core.fields import Json, Text, Unsupported, given, refuse_unsupported
from skerry.core.table import new_id
from skerry.network import availability_zones, dns_names, ownership, sharing, sync
from skerry.network.availability_zones import Hints
from skerry.network.drivers.protocol import SEGMENT_DIGITS
from skerry.network.ownership import EXTERNAL, NameChanges, Tags
from skerry.network.service import NetworkService
from skerry.network.tables import (
    ADDRESSES,
    FLOATING_IPS,
    NETWORKS,
    PORTS,
    RBAC_POLICIES,
    SUBNETS,
    Network,
)

_FOR_ADMINS = {"shared", "external", "provider"}


class NetworkChanges(NameChanges, kw_only=True):
    shared: bool | UnsetType = UNSET
    external: bool | UnsetType = field(name="router:external", default=UNSET)
    mtu: Annotated[int, Meta(ge=1280, le=9000)] | UnsetType = UNSET
    port_security_enabled: bool | UnsetType = UNSET
    provider: Text | UnsetType | None = field(name="provider:physical_network", default=UNSET)
    dns_domain: Text | UnsetType = UNSET
    admin_state_up: bool = True
    kind: Literal["flat", "local"] | None = field(name="provider:network_type", default=None)
    segment: None = field(name="provider:segmentation_id", default=None)


class NewNetwork(NetworkChanges, kw_only=True, forbid_unknown_fields=False):
    project_id: Text | None = None
    tenant_id: Text | None = None
    tags: Tags = []
    availability_zone_hints: Hints = []
    is_default: Unsupported = None
    qos_policy_id: Unsupported = None
    segments: Unsupported = None
    vlan_transparent: Unsupported = None


def new_network_id(tx: Transaction) -> str:
    """Return an id whose first digits are unique, because they number the network's tunnel."""
    while True:
        start = (network_id := new_id())[:SEGMENT_DIGITS]
        if not NETWORKS.first(tx, NETWORKS.c.id > start, NETWORKS.c.id < f"{start}g"):
            return network_id


def create_network(ctx: Context[NetworkService], new: NewNetwork) -> Network:
    refuse_unsupported(new)
    ctx.service.backend.usable()
    owner_id = ctx.caller.owner_for(new.project_id or new.tenant_id)
    network = Network(
        id=new_network_id(ctx.tx),
        project_id=owner_id,
        tags=new.tags,
        availability_zone_hints=availability_zones.checked(new.availability_zone_hints),
    )
    return _change(ctx, ownership.add(ctx.service, ctx.tx, NETWORKS, network), new)


def update_network(
    ctx: Context[NetworkService], network_id: str, changes: NetworkChanges
) -> Network:
    return _change(ctx, ownership.get_own(ctx, NETWORKS, network_id), changes)


def delete_network(ctx: Context[NetworkService], network_id: str) -> None:
    network = ownership.get_own(ctx, NETWORKS, network_id)
    if network.is_public:
        raise Conflict(f"Network {network.id} is the one that shares are exported on.")
    for idle in FLOATING_IPS.all(ctx.tx, floating_network_id=network.id, router_id=None):
        for port in PORTS.all(ctx.tx, device_id=idle.id, bound=True):
            ADDRESSES.delete_all(ctx.tx, port_id=port.id)
            ownership.drop(ctx.tx, PORTS, port)
        ownership.drop(ctx.tx, FLOATING_IPS, idle)
    if PORTS.first(ctx.tx, network_id=network.id):
        text = f"There are one or more ports still in use on the network {network.id}."
        raise Conflict(text).named("NetworkInUse")
    for subnet in SUBNETS.all(ctx.tx, network_id=network.id):
        ownership.drop(ctx.tx, SUBNETS, subnet)
    ownership.drop(ctx.tx, NETWORKS, network)
    if network.provider:
        sync.after_commit(ctx)


def get_external_network(ctx: Context[NetworkService], network_id: str) -> Network:
    network = ownership.look_up(ctx.tx, ctx.caller, NETWORKS, network_id)
    is_open = ownership.granted(ctx.caller.project_id, NETWORKS, EXTERNAL)
    may_use = ctx.caller.may_access(network) or NETWORKS.first(ctx.tx, is_open, id=network.id)
    if not (network.external and may_use):
        raise Invalid(f"Network {network.id} is not an external network.")
    return network


def find_network(tx: Transaction, reference: str) -> Network:
    """Return the network, of any project, that the operator names by its name or id."""
    found = NETWORKS.all(tx, (NETWORKS.c.id == reference.lower()) | (NETWORKS.c.name == reference))
    if not found:
        raise NotFound(f"There is no network with the name or id '{reference}'.")
    if len(found) > 1:
        ids = ", ".join(network.id for network in found)
        raise Invalid(f"Several networks are named '{reference}'. Use one of the ids: {ids}.")
    return found[0]


def public_network(tx: Transaction) -> Network:
    (network,) = NETWORKS.all(tx, is_public=True)
    return network


def _change(ctx: Context[NetworkService], network: Network, changes: NetworkChanges) -> Network:
    tx, fields = ctx.tx, _changed(ctx, network, changes)
    if "mtu" in fields and PORTS.first(tx, network_id=network.id, bound=True):
        raise Conflict(f"Ports on network {network.id} depend on its present 'mtu'.")
    if "shared" in fields:
        sharing.set_shared(ctx, "network", network, fields["shared"])
    if fields.get("external"):
        sharing.grant(ctx, sharing.for_everyone("network", network, EXTERNAL))
    elif "external" in fields:
        for policy in RBAC_POLICIES.all(tx, object_id=network.id, action=EXTERNAL):
            sharing.withdraw(ctx, policy)
    return ownership.change(tx, NETWORKS, network, **fields)


def _changed(ctx: Context[NetworkService], network: Network, changes: NetworkChanges) -> Json:
    """Return the columns that a request would change, or refuse it."""
    if not changes.admin_state_up:
        raise Invalid("A network cannot be disabled: 'admin_state_up' must be true.")
    asked = given(changes) | ({"provider": None} if changes.kind == "local" else {})
    if changes.dns_domain:
        asked["dns_domain"] = dns_names.parse_domain(changes.dns_domain, "dns_domain") + "."
    columns = {*Network.__struct_fields__} & {*NetworkChanges.__struct_fields__}
    fields = {k: v for k, v in asked.items() if k in columns and v != getattr(network, k)}
    if fields.keys() & _FOR_ADMINS:
        ctx.caller.require_admin("make a network shared, external or a provider's")
    if (provider := fields.get("provider")) is not None:
        if provider not in (known := ctx.service.settings.providers):
            raise Invalid(
                f"'{provider}' is not among network.providers: {', '.join(known) or 'none'}."
            )
        if other := NETWORKS.first(ctx.tx, provider=provider):
            text = f"Network {other.id} is already joined to the provider '{provider}'."
            raise Conflict(text).named("FlatNetworkInUse")
    if changes.kind == "flat" and not fields.get("provider", network.provider):
        raise Invalid("A flat network needs 'provider:physical_network'.")
    if fields.keys() & {"provider", "mtu", "dns_domain"}:
        sync.after_commit(ctx)
    return fields
