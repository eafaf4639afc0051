"""The documents of EC2's format: a tree of directories, with one value in each file."""

import base64
from collections.abc import Sequence

from skerry.compute.hardware import disks
from skerry.compute.hardware.properties import devices_of
from skerry.compute.metadata.host_names import host_name_of
from skerry.compute.tables import FLAVORS, Server
from skerry.core.database import Transaction
from skerry.core.fields import Json
from skerry.network.ports import bindings
from skerry.network.tables import FLOATING_IPS, SECURITY_GROUPS
from skerry.volume.attachments.lookup import attached_volumes

# These sort in this order as text, so versions are compared as text.
VERSIONS = (
    *("1.0", "2007-01-19", "2007-03-01", "2007-08-29", "2007-10-10", "2007-12-15"),
    *("2008-02-01", "2008-09-01", "2009-04-04", "latest"),
)
# The first version that has each entry. Those that are not listed are in all.
_FIRST_VERSION = {
    "local-hostname": "2007-01-19",
    "public-hostname": "2007-01-19",
    "public-ipv4": "2007-01-19",
    "instance-type": "2007-08-29",
    "block-device-mapping": "2007-12-15",
    "placement": "2008-02-01",
    "instance-action": "2008-09-01",
}


def read(tx: Transaction, server: Server, version: str, path: Sequence[str]) -> bytes | None:
    """Return a file, or the listing of a directory, below a version. None if there is neither."""
    entries = _meta_data(tx, server).items()
    tree: Json = {"meta-data": {k: v for k, v in entries if version >= _FIRST_VERSION.get(k, "")}}
    if server.user_data:
        tree["user-data"] = base64.b64decode(server.user_data)
    found: Json | str | bytes = tree
    for name in path:
        if not isinstance(found, dict) or name not in found:
            return None
        found = found[name]
    if list(path) == ["meta-data", "public-keys"]:
        found = f"0={server.key_name}"  # EC2 lists keys in this form, and clients parse it.
    elif isinstance(found, dict):
        names = (f"{name}/" if isinstance(each, dict) else name for name, each in found.items())
        found = "\n".join(sorted(names))
    return found.encode() if isinstance(found, str) else found


def _meta_data(tx: Transaction, server: Server) -> Json:
    ports, host_name = bindings.ports_of(tx, server.id), host_name_of(server)
    fixed = [ip for plug in bindings.plugs(tx, server.id) for ip in plug.ipv4_addresses]
    floating = FLOATING_IPS.grouped(tx, "port_id", (port.id for port in ports)).values()
    groups = SECURITY_GROUPS.all(tx, id={each for port in ports for each in port.security_groups})
    flavor = FLAVORS.find(tx, server.flavor_id)
    found: Json = {
        "ami-launch-index": str(server.launch_index),
        "ami-manifest-path": "(unknown)",
        "block-device-mapping": _block_devices(tx, server),
        "hostname": host_name,
        "instance-action": "none",
        "instance-id": _ec2_id("i", server.id),
        "instance-type": flavor.name if flavor else server.flavor_id,
        "local-hostname": host_name,
        "local-ipv4": next(iter(fixed), ""),
        "placement": {"availability-zone": server.zone or ""},
        "public-hostname": host_name,
        "public-ipv4": next((each.floating_ip_address for held in floating for each in held), ""),
        "reservation-id": server.reservation_id,
        "security-groups": "\n".join(sorted(group.name for group in groups)),
    }
    if image_id := server.image_id or server.image_properties.get("image_id"):
        found["ami-id"] = _ec2_id("ami", image_id)
    if server.key_name:
        found["public-keys"] = {"0": {"openssh-key": server.public_key}}
    return found


def _ec2_id(prefix: str, uuid: str) -> str:
    return f"{prefix}-{uuid.replace('-', '')[:17]}"


def _block_devices(tx: Transaction, server: Server) -> dict[str, str]:
    """cloud-init finds the ephemeral disk and the swap disk here."""
    attached = [attachment for attachment, _ in attached_volumes(tx, server.id)]
    local = disks.local_device_names(server, devices_of(server), attached)
    root = local.pop(disks.ROOT)
    volumes = sorted(each.device for each in attached if each.device)
    return {
        "ami": root.removeprefix("/dev/"),
        "root": root,
        **{"ephemeral0" if name == disks.EPHEMERAL else name: local[name] for name in local},
        **{f"ebs{number}": device for number, device in enumerate(volumes)},
    }
