"""Changing a share network's name, description or status, or its default subnet's Neutron ids."""

from msgspec import UNSET, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Text, given
from skerry.share.networks.lookup import require_both_neutron_ids, require_no_servers
from skerry.share.service import ShareService
from skerry.share.tables import NETWORKS, SUBNETS, ShareNetwork

_STATUSES = ("active", "error", "network_change")


class NetworkChanges(Struct):
    name: Text | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    neutron_net_id: Text | UnsetType | None = UNSET
    neutron_subnet_id: Text | UnsetType | None = UNSET


def update_network(
    ctx: Context[ShareService], network_id: str, body: NetworkChanges
) -> ShareNetwork:
    network, changes = ctx.owned(NETWORKS, network_id), given(body)
    if subnet_changes := {
        key: changes.pop(key) for key in list(changes) if key.startswith("neutron_")
    }:
        require_no_servers(ctx, network, "only its name and description can change")
        if len(defaults := SUBNETS.all(ctx.tx, share_network_id=network.id, zone=None)) != 1:
            has = "several default subnets" if defaults else "no default subnet to change"
            raise Invalid(f"Share network {network.id} has {has}.")
        subnet = SUBNETS.update(ctx.tx, defaults[0], **subnet_changes)
        require_both_neutron_ids(subnet.neutron_net_id, subnet.neutron_subnet_id)
    return NETWORKS.update(ctx.tx, network, edited_at=ctx.tx.now, **changes)


def reset_network_status(ctx: Context[ShareService], network_id: str, status: str) -> None:
    network = ctx.owned(NETWORKS, network_id)
    if status.lower() not in _STATUSES:
        raise Invalid(f"The status must be one of {', '.join(_STATUSES)}, not '{status}'.")
    NETWORKS.update(ctx.tx, network, status=status.lower())
