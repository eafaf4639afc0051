from typing import Annotated

from msgspec import Meta, field

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.network import ownership
from skerry.network.ownership import NewDescribed
from skerry.network.service import NetworkService
from skerry.network.tables import NETWORKS, PORTS, SUBNETS, Network


class NewNetwork(NewDescribed, kw_only=True):
    shared: bool = False
    external: bool = field(name="router:external", default=False)
    admin_state_up: bool = True
    mtu: Annotated[int, Meta(ge=1280, le=9000)] = 1500


def create(ctx: Context[NetworkService], new: NewNetwork) -> Network:
    ctx.service.backend.usable()
    if new.shared or new.external:
        ctx.caller.require_admin("make a network shared or external")
    if not new.admin_state_up:
        raise Invalid("A network cannot be disabled: 'admin_state_up' must be true.")
    network = Network(
        project_id=new.owner(ctx.caller),
        name=new.name,
        description=new.description,
        shared=new.shared,
        external=new.external,
        mtu=new.mtu,
    )
    return ownership.add(ctx.service, ctx.tx, NETWORKS, network)


def delete(ctx: Context[NetworkService], network_id: str) -> None:
    network = ownership.get_own(ctx, NETWORKS, network_id)
    if network.is_public:
        raise Conflict(f"Network {network.id} is the one that shares are exported on.")
    if port := PORTS.first(ctx.tx, network_id=network.id):
        raise Conflict(f"Network {network.id} is in use: it still has port {port.id}.")
    for subnet in SUBNETS.all(ctx.tx, network_id=network.id):
        ownership.drop(ctx.tx, SUBNETS, subnet)
    ownership.drop(ctx.tx, NETWORKS, network)


def find(tx: Transaction, reference: str) -> Network:
    """Return the network, of any project, that the operator names by its name or id."""
    found = NETWORKS.all(tx, (NETWORKS.c.id == reference) | (NETWORKS.c.name == reference))
    if not found:
        raise NotFound(f"There is no network with the name or id '{reference}'.")
    if len(found) > 1:
        ids = ", ".join(network.id for network in found)
        raise Invalid(f"Several networks are named '{reference}'. Use one of the ids: {ids}.")
    return found[0]


def public(tx: Transaction) -> Network:
    (network,) = NETWORKS.all(tx, is_public=True)
    return network
