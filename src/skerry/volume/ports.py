"""Choosing where a volume is served, and with which secrets."""

import random
import secrets
from collections.abc import Iterable, Iterator
from itertools import islice

from skerry.core.database import Transaction
from skerry.core.errors import Unavailable
from skerry.host.requirements import blockers
from skerry.volume.drivers.protocol import Connection
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, Attachment, Volume

_PORTS_TO_OFFER = 16  # Others may take some before the transaction begins.


def free(service: VolumeService, volume: Volume, protocol: str, address: str) -> list[int]:
    """Return some ports that a volume could be served on. Call it outside any transaction."""
    assert volume.pool, "only a placed volume can be reserved"
    driver = service.driver(volume.pool)
    for blocker in blockers(driver.connection_requirements(protocol)):
        raise Unavailable(
            f"Volumes cannot be connected to, as {blocker.problem} ({blocker.remedy})."
        )
    with service.db.read() as tx:
        unused = _unused(service, tx, volume)
        is_own = service.pools.is_own(volume.pool)  # Each look would be a call to the other node.
        found = (port for port in unused if not is_own or driver.is_port_free(address, port))
        return list(islice(found, _PORTS_TO_OFFER))


def plan(
    service: VolumeService,
    tx: Transaction,
    volume: Volume,
    attachment: Attachment,
    protocol: str,
    address: str,
    among: Iterable[int] | None = None,
) -> Connection:
    """`among` is what `free` gave. Without it, some other program may have the port."""
    assert volume.pool, "only a placed volume can be reserved"
    if (port := next(_unused(service, tx, volume, among), None)) is None:
        first, last = service.settings_of(volume.pool).target_ports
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


def _unused(
    service: VolumeService, tx: Transaction, volume: Volume, among: Iterable[int] | None = None
) -> Iterator[int]:
    if among is None:
        first, last = service.settings_of(volume.pool or "").target_ports
        # At random, since other clouds on this machine choose too.
        among = random.sample(range(first, last + 1), k=last + 1 - first)
    return (port for port in among if not ATTACHMENTS.first(tx, port=port))
