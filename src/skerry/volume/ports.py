"""Choosing where a volume is served, and with which secrets."""

import random
import secrets

from skerry.core.database import Transaction
from skerry.core.errors import Unavailable
from skerry.host.requirements import gaps
from skerry.volume.drivers.protocol import Connection
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, Attachment, Volume


def plan(
    service: VolumeService,
    tx: Transaction,
    volume: Volume,
    attachment: Attachment,
    protocol: str,
    address: str,
) -> Connection:
    assert volume.pool, "only a placed volume can be reserved"
    driver = service.driver(volume.pool)
    for gap in gaps(driver.connection_requirements(protocol)):
        raise Unavailable(f"Volumes cannot be connected to, as {gap.problem} ({gap.remedy}).")
    first, last = service.settings_of(volume.pool).target_ports
    ports = random.sample(range(first, last + 1), k=last + 1 - first)  # Other clouds choose too.
    unused = (port for port in ports if not ATTACHMENTS.first(tx, port=port))
    is_own = service.pools.is_own(volume.pool)  # No transaction may wait for another node.
    port = next((each for each in unused if not is_own or driver.is_port_free(address, each)), None)
    if port is None:
        raise Unavailable(f"No port from {first} to {last} is free on {address}.")
    name = f"volume-{volume.id}"
    return Connection(
        attachment.id,
        protocol,
        address,
        port,
        name=f"iqn.2010-10.org.openstack:{name}" if protocol == "iscsi" else name,
        username=secrets.token_hex(10),
        password=secrets.token_urlsafe(12).replace("-", "x"),  # Windows takes 16 at most.
        read_only=attachment.read_only,
        shared=volume.multiattach,
        limits={},
        serial=volume.id,
    )
