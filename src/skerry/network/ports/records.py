"""Creating, changing and deleting ports."""

import secrets
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field, structs

from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Forbidden, Invalid
from skerry.core.fields import Json, Text, Unsupported, given, refuse_unsupported
from skerry.host.interfaces import shortest
from skerry.network import dhcp_options, dns_names, ip_addresses, ownership, sync
from skerry.network.dhcp_options import MAX_OPTIONS, ExtraOption
from skerry.network.drivers.protocol import DNS_DOMAIN, SERVICES_MAC
from skerry.network.ownership import NameChanges, Tags
from skerry.network.ports.ip_allocation import (
    FixedIp,
    names_present_addresses,
    present_addresses,
    set_addresses,
)
from skerry.network.security_groups.records import default_security_group
from skerry.network.service import NetworkService
from skerry.network.tables import (
    ADDRESSES,
    NETWORKS,
    PORTS,
    SECURITY_GROUPS,
    Network,
    Port,
)

# The first octet is even, because an odd one is multicast.
Mac = Annotated[str, Meta(pattern=r"(?i)^(?!00(:00){5})[0-9a-f][02468ace](:[0-9a-f]{2}){5}\Z")]

EXEC_OWNER = "skerry:exec"  # The device owner of a port that a command uses.
_PLAIN = ("device_id", "device_owner", "admin_state_up", "port_security_enabled")
_NEVER_CHANGED = ("vnic_type", "profile")  # Each has only one value.


class AddressPair(Struct):
    ip_address: str
    mac_address: Mac | None = None


class PortChanges(NameChanges, kw_only=True):
    device_id: Text | UnsetType = UNSET
    device_owner: Text | UnsetType = UNSET
    admin_state_up: bool | UnsetType = UNSET
    mac_address: Mac | UnsetType | None = UNSET
    fixed_ips: Annotated[list[FixedIp], Meta(max_length=16)] | UnsetType | None = UNSET
    port_security_enabled: bool | UnsetType = UNSET
    security_groups: Annotated[list[str], Meta(max_length=64)] | UnsetType | None = UNSET
    allowed_address_pairs: Annotated[list[AddressPair], Meta(max_length=16)] | UnsetType | None = (
        UNSET
    )
    dns_name: Text | UnsetType | None = UNSET
    extra_dhcp_opts: (
        Annotated[list[ExtraOption], Meta(max_length=MAX_OPTIONS)] | UnsetType | None
    ) = UNSET
    host_id: Text | UnsetType | None = field(name="binding:host_id", default=UNSET)
    vnic_type: Literal["normal"] | UnsetType = field(name="binding:vnic_type", default=UNSET)
    profile: Json | UnsetType | None = field(name="binding:profile", default=UNSET)


class NewPort(PortChanges, kw_only=True, forbid_unknown_fields=False):
    network_id: str
    project_id: Text | None = None
    tenant_id: Text | None = None
    tags: Tags = []
    propagate_uplink_status: Unsupported = None
    qos_policy_id: Unsupported = None


def create_port(ctx: Context[NetworkService], new: NewPort) -> Port:
    refuse_unsupported(new)
    ctx.service.backend.usable()
    network = ownership.get(ctx.tx, ctx.caller, NETWORKS, new.network_id)
    port = Port(
        project_id=ctx.caller.owner_for(new.project_id or new.tenant_id),
        tags=new.tags,
        network_id=network.id,
        mac_address=new_mac(ctx.tx),
        port_security_enabled=network.port_security_enabled,
    )
    port = _change(ctx, insert_port(ctx.service, ctx.tx, port, []), new)
    if not isinstance(new.fixed_ips, list):
        set_addresses(ctx.tx, port, None)
    port = _set_dhcp_options(ctx.tx, port, new)
    return join_default_group(ctx.tx, port) if new.security_groups is UNSET else port


def update_port(ctx: Context[NetworkService], port_id: str, changes: PortChanges) -> Port:
    port = ownership.get_own(ctx, PORTS, port_id)
    asked = {name for name, value in given(changes).items() if value != getattr(port, name, UNSET)}
    if changes.fixed_ips and names_present_addresses(ctx.tx, port, changes.fixed_ips):
        asked.remove("fixed_ips")
        changes = structs.replace(changes, fixed_ips=UNSET)
    is_guest = port.is_guest or port.device_owner == EXEC_OWNER
    fixed = {"device_id", "device_owner", "mac_address", "host_id"} if is_guest else asked
    if asked & fixed - {"name", "description", "dns_name", *_NEVER_CHANGED}:
        require_unbound(port)
    if "mac_address" in asked and "manager" not in ctx.caller.roles:
        raise Forbidden("Changing a port's 'mac_address' needs the role 'manager'.")
    if "mac_address" in asked or isinstance(changes.fixed_ips, list):
        require_may_choose_addresses(ctx.caller, NETWORKS.get(ctx.tx, port.network_id))
    sync.after_commit(ctx)
    return _set_dhcp_options(ctx.tx, _change(ctx, port, changes), changes)


def delete_port(ctx: Context[NetworkService], port_id: str) -> None:
    port = ownership.get_on_own_network(ctx, PORTS, port_id)
    require_unbound(port)  # Or its address could be handed out while it still answers.
    remove_port(ctx.tx, port)
    sync.after_commit(ctx)


def insert_port(
    service: NetworkService, tx: Transaction, port: Port, fixed_ips: Sequence[FixedIp] | None
) -> Port:
    """Store a port. Unless told otherwise it gets one address of each IP version."""
    port = ownership.add(service, tx, PORTS, port)
    sync.update_names_after_commit(service, tx)
    set_addresses(tx, port, fixed_ips)
    return port


def join_default_group(tx: Transaction, port: Port) -> Port:
    if not port.port_security_enabled:
        return port
    return PORTS.update(tx, port, security_groups=[default_security_group(tx, port.project_id).id])


def remove_port(tx: Transaction, port: Port) -> None:
    set_addresses(tx, port, [])
    ownership.drop(tx, PORTS, port)


def require_may_choose_addresses(caller: Caller, network: Network) -> None:
    """Only a network's owner may choose addresses, because share access rules trust them."""
    if not caller.may_access(network):
        raise Forbidden(f"Only the owner of network {network.id} may choose addresses on it.")


def require_unbound(port: Port) -> None:
    if port.bound:
        text = f"Port {port.id} is in use by {port.device_id} ({port.device_owner})."
        raise Conflict(text).named("PortInUse")


def new_mac(tx: Transaction) -> str:
    while PORTS.first(tx, mac_address=(mac := "fa:16:3e:" + secrets.token_bytes(3).hex(":"))):
        pass
    return mac


def _change(ctx: Context[NetworkService], port: Port, changes: PortChanges) -> Port:
    tx = ctx.tx
    network = NETWORKS.get(tx, port.network_id)
    fields = changes.naming | {k: v for k, v in given(changes).items() if k in _PLAIN}
    fields |= _binding(ctx.caller, port, changes)
    if _widens_sources(tx, port, changes):
        require_may_choose_addresses(ctx.caller, network)
    is_service = fields.get("device_owner", "").startswith("network:")
    if (
        is_service
        and changes.device_owner != port.device_owner
        and not ctx.caller.may_access(network)
    ):
        raise Forbidden(f"Only the owner of network {network.id} may set such a 'device_owner'.")
    if changes.dns_name is not UNSET:
        domain = network.dns_domain.removesuffix(".") or DNS_DOMAIN
        fields["dns_name"] = (
            dns_names.parse_host_name(changes.dns_name, domain) if changes.dns_name else ""
        )
    mac = port.mac_address
    if changes.mac_address is not UNSET:
        mac = fields["mac_address"] = (changes.mac_address or new_mac(tx)).lower()
        holder = PORTS.first(tx, PORTS.c.id != port.id, mac_address=mac, network_id=port.network_id)
        if holder or mac == SERVICES_MAC:
            text = f"The MAC address {mac} is already in use on this network."
            raise Conflict(text).named("MacAddressInUse")
    if changes.security_groups is not UNSET:
        with ctx.as_owner(port) as owner:
            fields["security_groups"] = [
                each
                if each in port.security_groups
                else ownership.get(tx, owner.caller, SECURITY_GROUPS, each).id
                for each in dict.fromkeys(changes.security_groups or ())
            ]
    if changes.allowed_address_pairs is not UNSET:
        fields["allowed_address_pairs"] = _pairs(changes.allowed_address_pairs or [], mac)
    port = ownership.change(tx, PORTS, port, **fields)
    if isinstance(changes.fixed_ips, list):
        set_addresses(tx, port, changes.fixed_ips)
    elif changes.mac_address is not UNSET:
        set_addresses(tx, port, present_addresses(tx, port))
    if not port.port_security_enabled and (port.security_groups or port.allowed_address_pairs):
        raise Conflict("A port with security groups or allowed address pairs needs port security.")
    return port


def _binding(caller: Caller, port: Port, changes: PortChanges) -> Json:
    if changes.profile:
        raise Invalid("This cloud does not support 'binding:profile'.")
    if changes.host_id is UNSET or (changes.host_id or "") == port.host_id:
        return {}
    caller.require_admin("set 'binding:host_id'")
    return {"host_id": changes.host_id or ""}


def _set_dhcp_options(tx: Transaction, port: Port, changes: PortChanges) -> Port:
    if not changes.extra_dhcp_opts:
        return port
    versions = {6 if ":" in each.ip else 4 for each in ADDRESSES.all(tx, port_id=port.id)}
    options = dhcp_options.changed(port.extra_dhcp_opts, changes.extra_dhcp_opts, versions)
    return PORTS.update(tx, port, extra_dhcp_opts=options)


def _widens_sources(tx: Transaction, port: Port, changes: PortChanges) -> bool:
    """Whether the port could then send from an address that Skerry did not choose for it."""
    own = {None, *(address.ip for address in ADDRESSES.all(tx, port_id=port.id))}
    return bool(
        changes.mac_address not in (UNSET, None, port.mac_address)
        or any(fixed.ip_address not in own for fixed in changes.fixed_ips or ())
        or changes.allowed_address_pairs
        or (changes.port_security_enabled is False and port.port_security_enabled)
    )


def _pairs(asked: Sequence[AddressPair], own_mac: str) -> list[tuple[str, str]]:
    return [
        (
            shortest(ip_addresses.parse_range(pair.ip_address, "allowed_address_pairs")),
            (pair.mac_address or own_mac).lower(),
        )
        for pair in asked
    ]
