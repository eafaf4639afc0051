"""How ports are shown and filtered."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.core.json_columns import has_item
from skerry.http.filters import Filter
from skerry.network.api_common import Collection, NetworkCall, columns_of, is_text
from skerry.network.dns_zones import address_label
from skerry.network.drivers.protocol import DNS_DOMAIN
from skerry.network.tables import ADDRESSES, NETWORKS, PORTS, Address, Port

_COLUMNS = [
    "network_id",
    "mac_address",
    "device_id",
    "device_owner",
    "admin_state_up",
    "port_security_enabled",
    "dns_name",
]

_STATUS = sa.case((PORTS.c.bound & PORTS.c.admin_state_up, "ACTIVE"), else_="DOWN")


def fixed_ips_view(held: Iterable[Address]) -> list[Json]:
    return [{"subnet_id": address.subnet_id, "ip_address": address.ip} for address in held]


def _details(call: NetworkCall, rows: Sequence[Port]) -> list[Json]:
    held = ADDRESSES.grouped(call.tx, "port_id", (port.id for port in rows))
    networks = NETWORKS.all(call.tx, id={port.network_id for port in rows})
    domains = {network.id: network.dns_domain or f"{DNS_DOMAIN}." for network in networks}
    hosts = _hosts(call, rows) if call.caller.is_admin else {}
    return [
        columns_of(port, *_COLUMNS, "security_groups")
        | {
            "fixed_ips": fixed_ips_view(held[port.id]),
            "status": "ACTIVE" if port.bound and port.admin_state_up else "DOWN",
            "allowed_address_pairs": [
                {"ip_address": ip, "mac_address": mac} for ip, mac in port.allowed_address_pairs
            ],
            "extra_dhcp_opts": [
                {"opt_name": name, "opt_value": value, "ip_version": version}
                for name, value, version in port.extra_dhcp_opts
            ],
            "dns_assignment": [
                _assignment(port, x.ip, domains[port.network_id]) for x in held[port.id]
            ],
            "binding:vnic_type": "normal",
        }
        | call.for_admin(
            {
                "binding:host_id": hosts.get(port.id),
                "binding:vif_type": "bridge" if port.bound else "unbound",
                "binding:vif_details": {"port_filter": True} if port.bound else {},
                "binding:profile": {},
            }
        )
        for port in rows
    ]


def _assignment(port: Port, ip: str, domain: str) -> Json:
    name = port.dns_name.partition(".")[0] or address_label(ip)
    return {"ip_address": ip, "hostname": name, "fqdn": f"{name}.{domain}"}


def _host(call: NetworkCall) -> sa.ColumnElement[str]:
    of_device = sa.case((PORTS.c.bound, call.service.devices.host_of(PORTS.c.device_id)))
    return sa.func.coalesce(of_device, PORTS.c.host_id)


def _hosts(call: NetworkCall, rows: Sequence[Port]) -> dict[str, str]:
    ports = PORTS.select(id={port.id for port in rows}).with_only_columns(PORTS.c.id, _host(call))
    found: Sequence[Any] = call.tx.execute(ports).all()
    return dict(found)


def _filters(call: NetworkCall) -> dict[str, Filter]:
    return {
        "status": is_text(_STATUS),
        "security_groups": lambda text: has_item(PORTS.c.security_groups, text),
        "binding:vnic_type": is_text("normal"),
    } | call.for_admin(
        {
            "binding:host_id": is_text(_host(call)),
            "binding:vif_type": is_text(sa.case((PORTS.c.bound, "bridge"), else_="unbound")),
        }
    )


PORT_VIEWS = Collection("port", PORTS, _details, _COLUMNS, _filters)
