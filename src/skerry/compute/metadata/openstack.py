"""The documents of OpenStack's format, which the service and the config drive share."""

import base64
import secrets
from collections.abc import Iterable, Iterator, Sequence
from ipaddress import ip_network

import msgspec

from skerry.compute.metadata.host_names import host_name_of
from skerry.compute.tables import Server
from skerry.core.fields import Json
from skerry.network.drivers.protocol import Plug, PlugAddress, offered_by_dhcp

# Dates and "latest" sort in this order as text, so versions are compared as text.
VERSIONS = (
    *("2012-08-10", "2013-04-04", "2013-10-17", "2015-10-15", "2016-06-30", "2016-10-06"),
    *("2017-02-22", "2018-08-27", "2020-10-14", "2025-04-04", "latest"),
)
# The first version that has each document or field. Those that are not listed are in all.
_FIRST_VERSION = {
    "password": "2013-04-04",
    "random_seed": "2013-04-04",
    "vendor_data.json": "2013-10-17",
    "network_data.json": "2015-10-15",
    "project_id": "2015-10-15",
    "devices": "2016-06-30",
    "vendor_data2.json": "2016-10-06",
    "dedicated_cpus": "2020-10-14",
    "share": "2025-04-04",  # A type of device.
}
_SEED_BYTES = 512


def has(version: str, name: str) -> bool:
    return version >= _FIRST_VERSION.get(name, "")


def documents(
    version: str,
    server: Server,
    zone: str | None,
    plugs: Sequence[Plug],
    devices: Sequence[Json],
    admin_password: str | None = None,
) -> dict[str, bytes]:
    """Return a version's documents by name."""
    fields = _meta_data(server, zone, [each for each in devices if has(version, each["type"])])
    fields |= {"admin_pass": admin_password} if admin_password else {}
    as_json = {
        "meta_data.json": {name: value for name, value in fields.items() if has(version, name)},
        "network_data.json": _network_data(plugs),
        "vendor_data.json": {},
        "vendor_data2.json": {"static": {}},
    }
    found = {name: msgspec.json.encode(each) for name, each in as_json.items()}
    if server.user_data:
        found["user_data"] = base64.b64decode(server.user_data)
    return {name: data for name, data in found.items() if has(version, name)}


def _meta_data(server: Server, zone: str | None, devices: Sequence[Json]) -> Json:
    fields: Json = {
        "uuid": server.id,
        "name": server.name,
        "hostname": host_name_of(server),
        "availability_zone": zone,
        "project_id": server.project_id,
        "launch_index": server.launch_index,
        "meta": server.metadata,
        "random_seed": base64.b64encode(secrets.token_bytes(_SEED_BYTES)).decode(),
        "devices": devices,
        "dedicated_cpus": [],
    }
    if server.key_name:
        fields["public_keys"] = {server.key_name: server.public_key}
        fields["keys"] = [
            {"name": server.key_name, "type": server.key_type, "data": server.public_key}
        ]
    return fields


def _network_data(plugs: Sequence[Plug]) -> Json:
    addresses = [(plug, address) for plug in plugs for address in plug.addresses]
    return {
        "links": [_link(plug) for plug in plugs],
        "networks": [
            {"id": f"network{number}", "link": plug.port_id, "network_id": plug.network_id}
            | ({"type": "ipv4_dhcp"} if address == offered_by_dhcp(plug) else _described(address))
            for number, (plug, address) in enumerate(addresses)
        ],
        "services": _services(address for _, address in addresses),
    }


def _link(plug: Plug) -> Json:
    return {
        "id": plug.port_id,
        "vif_id": plug.port_id,
        "type": "phy",
        "ethernet_mac_address": plug.mac,
        "mtu": plug.mtu,
    }


def _described(address: PlugAddress) -> Json:
    """As in Nova, an IPv6 mode is part of the type, and the address is given all the same."""
    return {
        "type": f"ipv6_{address.ipv6_mode}" if address.ipv6_mode else f"ipv{address.version}",
        "ip_address": address.ip,
        "netmask": str(ip_network(address.cidr).netmask),
        "routes": list(_routes(address)),
        "services": _services([address]),
        # Nova has neither field. cloud-init 22 ignores `services` once it has a search domain.
        "dns_nameservers": address.nameservers,
        "dns_search": address.search_domains,
    }


def _routes(address: PlugAddress) -> Iterator[Json]:
    for destination, gateway in address.guest_routes:
        cidr = ip_network(destination)
        yield {
            "network": str(cidr.network_address),
            "netmask": str(cidr.netmask),
            "gateway": gateway,
        }


def _services(addresses: Iterable[PlugAddress]) -> list[Json]:
    nameservers = dict.fromkeys(ip for address in addresses for ip in address.nameservers)
    return [{"type": "dns", "address": ip} for ip in nameservers]
