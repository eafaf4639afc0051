"""Servers as JSON."""

import hashlib
from collections.abc import Sequence

from skerry.compute.api_common import ComputeCall
from skerry.compute.hardware.properties import CONFIG_DRIVE
from skerry.compute.tables import Server
from skerry.core.fields import Json
from skerry.http.times import to_microsecond, to_second
from skerry.network.security_groups.records import security_groups_of
from skerry.network.tables import ADDRESSES, FLOATING_IPS, NETWORKS, PORTS, Port
from skerry.volume.tables import ATTACHMENTS, Attachment

STATUS_BY_STATE = {
    "building": "BUILD",
    "active": "ACTIVE",
    "stopped": "SHUTOFF",
    "paused": "PAUSED",
    "suspended": "SUSPENDED",
    "rescued": "RESCUE",
    "resized": "VERIFY_RESIZE",
    "shelved": "SHELVED",
    "shelved_offloaded": "SHELVED_OFFLOADED",
    "error": "ERROR",
}

STATUS_BY_TASK = {
    "rebooting": "REBOOT",
    "rebooting_hard": "HARD_REBOOT",
    "rebuilding": "REBUILD",
    "resize_migrating": "RESIZE",
    "resize_reverting": "REVERT_RESIZE",
}

_NOVA_TASK_NAMES = {"building": "spawning", "clearing_up": "powering-off"}  # Where they differ.

_WITH_PROGRESS = ("ACTIVE", "BUILD", "REBUILD", "RESIZE", "VERIFY_RESIZE")

_POWER_STATES = {"building": 0, "error": 0, "paused": 3, "suspended": 7}

_RUNNING, _SHUTDOWN = 1, 4


def new_server_view(
    call: ComputeCall, server: Server, admin_password: str, security_groups: Sequence[str]
) -> Json:
    """Render the reply to a create."""
    return {
        "id": server.id,
        "links": call.links("servers", server.id),
        "adminPass": admin_password,
        "OS-DCF:diskConfig": server.disk_config,
        "security_groups": [{"name": name} for name in security_groups or ["default"]],
    }


def server_view(call: ComputeCall, server: Server) -> Json:
    """Render the reply to an update or a rebuild."""
    return {
        **_common_fields(call, server),
        "addresses": addresses_view(call, server),
    }


def server_detail_views(call: ComputeCall, servers: Sequence[Server]) -> list[Json]:
    """Render servers in full. Each related table is read once for all of them."""
    ids = [server.id for server in servers]
    addresses, groups = _addresses(call, ids), _group_names(call, ids)
    attached = ATTACHMENTS.grouped(call.tx, "server_id", ids)
    return [
        _detail_view(call, each, addresses[each.id], groups.get(each.id), attached[each.id])
        for each in servers
    ]


def addresses_view(call: ComputeCall, server: Server) -> dict[str, list[Json]]:
    """Render a server's addresses without their extended attributes."""
    return {
        network: [{"addr": each["addr"], "version": each["version"]} for each in addresses]
        for network, addresses in _addresses(call, [server.id])[server.id].items()
    }


def _common_fields(call: ComputeCall, server: Server) -> Json:
    """Return the fields that a show, an update and a rebuild all reply with."""
    status = STATUS_BY_TASK.get(server.status) or STATUS_BY_STATE[server.state]
    host_id = hashlib.sha224(f"{server.project_id}{server.host}".encode()).hexdigest()
    return call.summary("servers", server) | {
        "status": status,
        "tenant_id": server.project_id,
        "user_id": server.user_id,
        "metadata": server.metadata,
        "hostId": host_id if server.host else "",
        "image": _reference(call, "images", server.image_id) if server.image_id else "",
        "flavor": _reference(call, "flavors", server.flavor_id),
        "accessIPv4": server.access_ipv4,
        "accessIPv6": server.access_ipv6,
        "created": to_second(server.created_at),
        "updated": to_second(server.updated_at),
        "OS-DCF:diskConfig": server.disk_config,
        **({"progress": 0} if status in _WITH_PROGRESS else {}),
        **({"fault": _fault(server)} if status == "ERROR" and server.fault else {}),
    }


def _detail_view(
    call: ComputeCall,
    server: Server,
    addresses: dict[str, list[Json]],
    security_groups: list[Json] | None,
    attachments: Sequence[Attachment],
) -> Json:
    task = _NOVA_TASK_NAMES.get(server.status, server.status) if server.operation_id else None
    power = _POWER_STATES.get(server.state, _RUNNING if server.runs else _SHUTDOWN)
    admin_fields = {
        "OS-EXT-SRV-ATTR:host": server.host,
        "OS-EXT-SRV-ATTR:hypervisor_hostname": server.host,
        "OS-EXT-SRV-ATTR:instance_name": server.id,
    }
    return {
        **_common_fields(call, server),
        **call.for_admin(admin_fields),
        "key_name": server.key_name,
        "config_drive": "True" if server.hardware_properties[CONFIG_DRIVE] == "mandatory" else "",
        "OS-EXT-AZ:availability_zone": server.zone or "",
        "OS-EXT-STS:vm_state": server.state,
        "OS-EXT-STS:task_state": task,
        "OS-EXT-STS:power_state": power,
        "OS-SRV-USG:launched_at": server.launched_at and to_microsecond(server.launched_at),
        "OS-SRV-USG:terminated_at": None,
        **({"security_groups": security_groups} if security_groups else {}),
        "addresses": addresses,
        "os-extended-volumes:volumes_attached": [
            {"id": each.volume_id} for each in attachments if not each.external
        ],
    }


def _fault(server: Server) -> Json:
    return {"code": 500, "message": server.fault, "created": to_second(server.updated_at)}


def _reference(call: ComputeCall, collection: str, record_id: str) -> Json:
    return {"id": record_id, "links": call.links(collection, record_id)[1:]}


def _addresses(call: ComputeCall, server_ids: Sequence[str]) -> dict[str, dict[str, list[Json]]]:
    """Return each server's addresses by the name of their network."""
    ports = _ports(call, server_ids)
    networks = NETWORKS.grouped(call.tx, "id", (port.network_id for port in ports))
    fixed = ADDRESSES.grouped(call.tx, "port_id", (port.id for port in ports))
    floating = FLOATING_IPS.grouped(call.tx, "port_id", (port.id for port in ports))
    found: dict[str, dict[str, list[Json]]] = {server_id: {} for server_id in server_ids}
    for port in ports:
        listed = found[port.device_id].setdefault(networks[port.network_id][0].name, [])
        listed += [_address(port, ip.ip, "fixed") for ip in fixed[port.id]]
        listed += [_address(port, ip.floating_ip_address, "floating") for ip in floating[port.id]]
    return found


def _address(port: Port, ip: str, kind: str) -> Json:
    return {
        "addr": ip,
        "version": 6 if ":" in ip else 4,
        "OS-EXT-IPS:type": kind,
        "OS-EXT-IPS-MAC:mac_addr": port.mac_address,
    }


def _group_names(call: ComputeCall, server_ids: Sequence[str]) -> dict[str, list[Json]]:
    ports = _ports(call, server_ids)
    names = {group.id: group.name for group in security_groups_of(call.tx, ports)}
    found: dict[str, list[Json]] = {}
    memberships = ((port.device_id, each) for port in ports for each in port.security_groups)
    for server_id, group_id in dict.fromkeys(memberships):
        found.setdefault(server_id, []).append({"name": names[group_id]})
    return found


def _ports(call: ComputeCall, server_ids: Sequence[str]) -> list[Port]:
    return PORTS.all(call.tx, PORTS.c.device_id.in_(server_ids), bound=True)
