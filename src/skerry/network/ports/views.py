"""How ports are shown and filtered."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.core.json_columns import has_item
from skerry.network.api_common import Collection, NetworkCall, columns_of, is_text
from skerry.network.tables import ADDRESSES, PORTS, Address, Port

_COLUMNS = [
    "network_id",
    "mac_address",
    "device_id",
    "device_owner",
    "admin_state_up",
    "port_security_enabled",
]

_STATUS = sa.case((PORTS.c.bound & PORTS.c.admin_state_up, "ACTIVE"), else_="DOWN")


def fixed_ips_view(held: Iterable[Address]) -> list[Json]:
    return [{"subnet_id": address.subnet_id, "ip_address": address.ip} for address in held]


def _details(call: NetworkCall, rows: Sequence[Port]) -> list[Json]:
    held = ADDRESSES.grouped(call.tx, "port_id", (port.id for port in rows))
    return [
        columns_of(port, *_COLUMNS, "security_groups")
        | {
            "fixed_ips": fixed_ips_view(held[port.id]),
            "status": "ACTIVE" if port.bound and port.admin_state_up else "DOWN",
            "allowed_address_pairs": [
                {"ip_address": ip, "mac_address": mac} for ip, mac in port.allowed_address_pairs
            ],
            "extra_dhcp_opts": [],
        }
        for port in rows
    ]


PORT_VIEWS = Collection(
    "port",
    PORTS,
    _details,
    _COLUMNS,
    lambda _: {
        "status": is_text(_STATUS),
        "security_groups": lambda text: has_item(PORTS.c.security_groups, text),
    },
)
