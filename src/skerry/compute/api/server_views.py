import hashlib
from collections.abc import Sequence

from skerry.compute.service import ComputeService
from skerry.compute.tables import Server
from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.times import to_microsecond, to_second
from skerry.network.tables import ADDRESSES, NETWORKS, PORTS
from skerry.volume.tables import ATTACHMENTS

ComputeCall = Call[ComputeService]

STATUSES = {"building": "BUILD", "active": "ACTIVE", "stopped": "SHUTOFF", "error": "ERROR"}
_POWER_STATES = {"active": 1, "stopped": 4}


def details(call: ComputeCall, servers: Sequence[Server]) -> list[Json]:
    ids = [server.id for server in servers]
    addresses = _addresses(call, ids)
    attached = ATTACHMENTS.grouped(call.tx, "server_id", ids)
    return [
        _view(call, server)
        | {
            "addresses": addresses[server.id],
            "os-extended-volumes:volumes_attached": [
                {"id": attachment.volume_id} for attachment in attached[server.id]
            ],
        }
        for server in servers
    ]


def _view(call: ComputeCall, server: Server) -> Json:
    task = "spawning" if server.status == "building" else server.status
    host_id = hashlib.sha224(f"{server.project_id}{server.host}".encode()).hexdigest()
    return call.summary("servers", server) | {
        "status": STATUSES[server.state],
        "tenant_id": server.project_id,
        "user_id": server.user_id,
        "metadata": server.metadata,
        "hostId": host_id if server.host else "",
        "image": _reference(call, "images", server.image_id) if server.image_id else "",
        "flavor": _reference(call, "flavors", server.flavor_id),
        "key_name": None,
        "config_drive": "True",
        "accessIPv4": "",
        "accessIPv6": "",
        "progress": 0,
        "created": to_second(server.created_at),
        "updated": to_second(server.updated_at),
        "OS-DCF:diskConfig": "MANUAL",
        "OS-EXT-AZ:availability_zone": server.zone or "",
        "OS-EXT-STS:vm_state": server.state,
        "OS-EXT-STS:task_state": task if server.operation_id else None,
        "OS-EXT-STS:power_state": _POWER_STATES.get(server.state, 0),
        "OS-SRV-USG:launched_at": server.launched_at and to_microsecond(server.launched_at),
        "OS-SRV-USG:terminated_at": None,
        **({"fault": _fault(server)} if server.state == "error" and server.fault else {}),
        **call.for_admin(
            {
                "OS-EXT-SRV-ATTR:host": server.host,
                "OS-EXT-SRV-ATTR:hypervisor_hostname": server.host,
                "OS-EXT-SRV-ATTR:instance_name": server.id,
            }
        ),
    }


def _fault(server: Server) -> Json:
    return {"code": 500, "message": server.fault, "created": to_second(server.updated_at)}


def _reference(call: ComputeCall, collection: str, record_id: str) -> Json:
    return {"id": record_id, "links": call.links(collection, record_id)[1:]}


def _addresses(call: ComputeCall, server_ids: Sequence[str]) -> dict[str, dict[str, list[Json]]]:
    """Return each server's addresses by the name of their network."""
    ports = PORTS.all(call.tx, PORTS.c.device_id.in_(server_ids), bound=True)
    networks = NETWORKS.grouped(call.tx, "id", (port.network_id for port in ports))
    held = ADDRESSES.grouped(call.tx, "port_id", (port.id for port in ports))
    found: dict[str, dict[str, list[Json]]] = {server_id: {} for server_id in server_ids}
    for port in ports:
        found[port.device_id].setdefault(networks[port.network_id][0].name, []).extend(
            {
                "addr": address.ip,
                "version": 6 if ":" in address.ip else 4,
                "OS-EXT-IPS:type": "fixed",
                "OS-EXT-IPS-MAC:mac_addr": port.mac_address,
            }
            for address in held[port.id]
        )
    return found
