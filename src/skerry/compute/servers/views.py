"""Servers as JSON."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall, host_id
from skerry.compute.hardware.disks import ROOT, local_device_names
from skerry.compute.hardware.properties import CONFIG_DRIVE, devices_of
from skerry.compute.metadata.host_names import host_name_of
from skerry.compute.scheduler.host_status import host_statuses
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
    "deleted": "DELETED",
}

STATUS_BY_TASK = {
    "rebooting": "REBOOT",
    "rebooting_hard": "HARD_REBOOT",
    "rebuilding": "REBUILD",
    "evacuating": "REBUILD",
    "migrating": "MIGRATING",
    "resize_migrating": "RESIZE",
    "resize_reverting": "REVERT_RESIZE",
}

# Where they differ.
NOVA_TASK_NAMES = {
    "building": "spawning",
    "clearing_up": "powering-off",
    "evacuating": "rebuilding",
}

_WITH_PROGRESS = ("ACTIVE", "BUILD", "REBUILD", "RESIZE", "VERIFY_RESIZE")

POWER_STATES = {"building": 0, "error": 0, "deleted": 0, "paused": 3, "suspended": 7}

RUNNING, SHUTDOWN = 1, 4

_ATTRIBUTE = "OS-EXT-SRV-ATTR:"

# The properties of an image that mean something to Nova. Glance has its own among those of `os_`.
_NOVA_PROPERTY = re.compile(
    r"hw_|img_|os_(?!glance|hash|hidden|version)|(architecture|hypervisor_type|vm_mode)$"
)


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
    """Render one server in full."""
    return server_detail_views(call, [server])[0] | _server_groups(call, server)


def updated_server_view(call: ComputeCall, server: Server) -> Json:
    if call.at_least(mv.STRICT_REQUESTS):
        return server_view(call, server)
    return {
        **_common_fields(call, server),
        **_server_groups(call, server),
        "addresses": addresses_view(call, server),
    }


def rebuilt_server_view(call: ComputeCall, server: Server, admin_password: str) -> Json:
    view = updated_server_view(call, server)
    view.pop(f"{_ATTRIBUTE}user_data", None)
    return {
        **view,
        "adminPass": admin_password,
        **call.versioned(since=mv.REBUILD_KEY_PAIR, key_name=server.key_name),
        **call.versioned(since=mv.NO_PERSONALITY, user_data=server.user_data),
    }


def server_detail_views(call: ComputeCall, servers: Sequence[Server]) -> list[Json]:
    """Render servers for a list in detail. Each related table is read once for all of them."""
    ids = [server.id for server in servers]
    ports = _ports(call, ids)
    addresses, groups = _addresses(call, ports), _group_names(call, ports)
    attached = ATTACHMENTS.grouped(call.tx, "server_id", ids)
    statuses = host_statuses(call.service, call.tx) if call.caller.is_admin else None
    views = []
    for server in servers:
        own = [each for each in attached[server.id] if not each.external]
        view = _detail_view(call, server, addresses.get(server.id, {}), groups.get(server.id), own)
        views.append(
            view if statuses is None else view | _admin_fields(call, server, own, statuses)
        )
    return views


def addresses_view(call: ComputeCall, server: Server) -> dict[str, list[Json]]:
    """Render a server's addresses without their extended attributes."""
    found = _addresses(call, _ports(call, [server.id])).get(server.id, {})
    return {
        network: [{"addr": each["addr"], "version": each["version"]} for each in addresses]
        for network, addresses in found.items()
    }


def topology_view(call: ComputeCall, server: Server) -> Json:
    """A guest has one NUMA node. As in Nova, it is shown only if the flavor or the image asks."""
    names = (*server.hardware_properties, *server.hardware_specs)
    if not any(name.endswith(("numa_nodes", "mem_page_size")) for name in names):
        return {"nodes": [], "pagesize_kb": None}
    cpus, topology = list(range(server.vcpus)), devices_of(server).topology
    threads = topology.threads if topology else 1
    cores = [cpus[first : first + threads] for first in cpus[::threads]]
    node = {"vcpu_set": cpus, "siblings": cores if threads > 1 else [], "memory_mb": server.ram}
    return {"nodes": [node | call.for_admin({"cpu_pinning": {}})], "pagesize_kb": None}


def _common_fields(call: ComputeCall, server: Server) -> Json:
    """Return the fields that a show, an update and a rebuild all reply with."""
    status = STATUS_BY_TASK.get(server.status) or STATUS_BY_STATE[server.state]
    return call.summary("servers", server) | {
        "status": status,
        "tenant_id": server.project_id,
        "user_id": server.user_id,
        "metadata": server.metadata,
        "hostId": host_id(server.project_id, server.host),
        "image": _image(call, server.image_id, server.image_properties) if server.image_id else "",
        "flavor": _flavor(call, server),
        "accessIPv4": server.access_ipv4,
        "accessIPv6": server.access_ipv6,
        "created": to_second(server.created_at),
        "updated": to_second(server.updated_at),
        "OS-DCF:diskConfig": server.disk_config,
        **({"progress": 0} if status in _WITH_PROGRESS else {}),
        **({"fault": _fault(server)} if status in ("ERROR", "DELETED") and server.fault else {}),
        **call.versioned(since=mv.SERVER_LOCKED, locked=bool(server.locked_by)),
        **call.versioned(since=mv.SERVER_DESCRIPTION, description=server.description),
        **call.versioned(since=mv.SERVER_TAGS, tags=server.tags),
        **call.versioned(since=mv.TRUSTED_CERTIFICATES, trusted_image_certificates=None),
        **call.versioned(since=mv.LOCKED_REASON, locked_reason=server.locked_reason),
    }


def _detail_view(
    call: ComputeCall,
    server: Server,
    addresses: dict[str, list[Json]],
    security_groups: list[Json] | None,
    attachments: Sequence[Attachment],
) -> Json:
    task = NOVA_TASK_NAMES.get(server.status, server.status) if server.operation_id else None
    power = POWER_STATES.get(server.state, RUNNING if server.runs else SHUTDOWN)
    return {
        **_common_fields(call, server),
        "key_name": server.key_name,
        "config_drive": "True" if server.hardware_properties[CONFIG_DRIVE] == "mandatory" else "",
        "OS-EXT-AZ:availability_zone": server.zone or "",
        "OS-EXT-STS:vm_state": server.state,
        "OS-EXT-STS:task_state": task,
        "OS-EXT-STS:power_state": power,
        "OS-SRV-USG:launched_at": server.launched_at and to_microsecond(server.launched_at),
        "OS-SRV-USG:terminated_at": server.terminated_at and to_microsecond(server.terminated_at),
        **({"security_groups": security_groups} if security_groups else {}),
        "addresses": addresses,
        "os-extended-volumes:volumes_attached": [_volume(call, each) for each in attachments],
        **({f"{_ATTRIBUTE}hostname": host_name_of(server)} if call.at_least(mv.HOSTNAME) else {}),
        **call.versioned(since=mv.PINNED_ZONE, pinned_availability_zone=server.asked_zone),
        **call.versioned(since=mv.SCHEDULER_HINTS, scheduler_hints=server.scheduler_hints),
    }


def _admin_fields(
    call: ComputeCall, server: Server, attached: Sequence[Attachment], statuses: Mapping[str, str]
) -> Json:
    attributes: Json = {
        "host": server.host,
        "hypervisor_hostname": server.host,
        "instance_name": server.id,
    }
    if call.at_least(mv.EXTENDED_ATTRIBUTES):
        attributes |= {
            "hostname": host_name_of(server),
            "kernel_id": "",
            "launch_index": server.launch_index,
            "ramdisk_id": "",
            "reservation_id": server.reservation_id,
            "root_device_name": local_device_names(server, devices_of(server), attached)[ROOT],
            "user_data": server.user_data,
        }
    return {
        **{_ATTRIBUTE + name: value for name, value in attributes.items()},
        **call.versioned(since=mv.HOST_STATUS, host_status=statuses.get(server.host or "", "")),
    }


def _server_groups(call: ComputeCall, server: Server) -> Json:
    groups = [server.group_id] if server.group_id else []
    return call.versioned(since=mv.SERVER_GROUPS_SHOWN, server_groups=groups)


def _image(call: ComputeCall, image_id: str, properties: Mapping[str, str]) -> Json:
    view = _reference(call, "images", image_id)
    if call.at_least(mv.IMAGE_PROPERTIES):
        view["properties"] = {k: v for k, v in properties.items() if _NOVA_PROPERTY.match(k)}
    return view


def _flavor(call: ComputeCall, server: Server) -> Json:
    if not call.at_least(mv.EMBEDDED_FLAVOR):
        return _reference(call, "flavors", server.flavor_id)
    return {
        "original_name": server.flavor.name,
        "vcpus": server.vcpus,
        "ram": server.ram,
        "disk": server.flavor.disk,
        "ephemeral": server.ephemeral,
        "swap": server.swap,
        "extra_specs": server.flavor.extra_specs,
    }


def _volume(call: ComputeCall, attachment: Attachment) -> Json:
    return {"id": attachment.volume_id} | call.versioned(
        since=mv.EXTENDED_ATTRIBUTES, delete_on_termination=attachment.delete_on_termination
    )


def _fault(server: Server) -> Json:
    return {"code": 500, "message": server.fault, "created": to_second(server.updated_at)}


def _reference(call: ComputeCall, collection: str, record_id: str) -> Json:
    return {"id": record_id, "links": call.links(collection, record_id)[1:]}


def _addresses(call: ComputeCall, ports: Sequence[Port]) -> dict[str, dict[str, list[Json]]]:
    """Return each server's addresses by the name of their network."""
    networks = NETWORKS.grouped(call.tx, "id", (port.network_id for port in ports))
    fixed = ADDRESSES.grouped(call.tx, "port_id", (port.id for port in ports))
    floating = FLOATING_IPS.grouped(call.tx, "port_id", (port.id for port in ports))
    found: dict[str, dict[str, list[Json]]] = defaultdict(dict)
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


def _group_names(call: ComputeCall, ports: Sequence[Port]) -> dict[str, list[Json]]:
    names = {group.id: group.name for group in security_groups_of(call.tx, ports)}
    found: dict[str, list[Json]] = {}
    memberships = ((port.device_id, each) for port in ports for each in port.security_groups)
    for server_id, group_id in dict.fromkeys(memberships):
        found.setdefault(server_id, []).append({"name": names[group_id]})
    return found


def _ports(call: ComputeCall, server_ids: Sequence[str]) -> list[Port]:
    return PORTS.all(call.tx, device_id=set(server_ids), bound=True)
