"""The files of a guest's config drive."""

from skerry.compute.metadata import openstack
from skerry.compute.metadata.devices import tagged_devices
from skerry.compute.tables import Guest, Server
from skerry.core.database import Transaction
from skerry.network.ports import bindings


def config_drive_files(
    tx: Transaction, server: Server, guest: Guest, zone: str
) -> dict[str, bytes]:
    """Return the drive's files by path. Only the drive has the administrator's password."""
    plugs, devices = bindings.plugs(tx, server.id), list(tagged_devices(tx, server.id, guest))
    found: dict[str, bytes] = {}
    for version in openstack.VERSIONS:
        documents = openstack.documents(version, server, zone, plugs, devices, guest.admin_password)
        found |= {f"/openstack/{version}/{name}": data for name, data in documents.items()}
    return found
