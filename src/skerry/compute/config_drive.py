"""What a guest learns about itself, in the layout that cloud-init reads."""

import base64
from collections.abc import Iterator, Sequence
from ipaddress import ip_network

import msgspec

from skerry.compute import host_names
from skerry.compute.tables import Guest, Server
from skerry.core.fields import Json
from skerry.network.drivers.protocol import Plug, PlugAddress, offered_by_dhcp


def contents(server: Server, guest: Guest, zone: str, plugs: Sequence[Plug]) -> dict[str, bytes]:
    """Return the drive's files by path."""
    found = {
        "meta_data.json": msgspec.json.encode(_meta_data(server, guest, zone)),
        "network_data.json": msgspec.json.encode(_network_data(plugs)),
    }
    if server.user_data:
        found["user_data"] = base64.b64decode(server.user_data)
    return {f"/openstack/latest/{name}": data for name, data in found.items()}


def _meta_data(server: Server, guest: Guest, zone: str) -> Json:
    return {
        "uuid": server.id,
        "name": server.name,
        "hostname": host_names.of(server),
        "availability_zone": zone,
        "project_id": server.project_id,
        "launch_index": server.launch_index,
        "meta": server.metadata,
        **({"public_keys": {server.key_name: server.public_key}} if server.key_name else {}),
        **({"admin_pass": guest.admin_password} if guest.admin_password else {}),
    }


def _network_data(plugs: Sequence[Plug]) -> Json:
    addresses = [(plug, address) for plug in plugs for address in plug.addresses]
    nameservers = dict.fromkeys(ip for _, address in addresses for ip in address.nameservers)
    return {
        "links": [
            {"id": plug.port_id, "type": "phy", "ethernet_mac_address": plug.mac, "mtu": plug.mtu}
            for plug in plugs
        ],
        "networks": [
            {"id": f"network{number}", "link": plug.port_id, "network_id": plug.network_id}
            | ({"type": "ipv4_dhcp"} if address == offered_by_dhcp(plug) else _static(address))
            for number, (plug, address) in enumerate(addresses)
        ],
        "services": [{"type": "dns", "address": ip} for ip in nameservers],
    }


def _static(address: PlugAddress) -> Json:
    return {
        "type": f"ipv{address.version}",
        "ip_address": address.ip,
        "netmask": str(ip_network(address.cidr).netmask),
        "routes": list(_routes(address)),
    }


def _routes(address: PlugAddress) -> Iterator[Json]:
    for destination, gateway in address.guest_routes:
        cidr = ip_network(destination)
        yield {
            "network": str(cidr.network_address),
            "netmask": str(cidr.netmask),
            "gateway": gateway,
        }
