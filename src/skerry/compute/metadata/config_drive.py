"""The files of a guest's config drive."""

from collections.abc import Sequence

from skerry.compute.metadata import openstack
from skerry.compute.tables import Guest, Server
from skerry.network.drivers.protocol import Plug


def config_drive_files(
    server: Server, guest: Guest, zone: str, plugs: Sequence[Plug]
) -> dict[str, bytes]:
    """Return the drive's files by path. Only the drive has the administrator's password."""
    found: dict[str, bytes] = {}
    for version in openstack.VERSIONS:
        documents = openstack.documents(version, server, zone, plugs, guest.admin_password)
        found |= {f"/openstack/{version}/{name}": data for name, data in documents.items()}
    return found
