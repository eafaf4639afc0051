"""An attachment's `connection_info`: choosing its port, target and credentials, and showing it."""

import random
import secrets
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice

from skerry.core.database import Transaction
from skerry.core.errors import Unavailable
from skerry.core.fields import Json
from skerry.host.requirements import blockers
from skerry.volume.api_common import VolumeCall
from skerry.volume.drivers.protocol import ISCSI_LUN, Connection
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment, QosSpecs, Volume
from skerry.volume.types.qos_specs import find_qos_specs

_PORTS_TO_OFFER = 16  # Other requests may take some of them before the transaction begins.


def find_free_ports(
    service: VolumeService, volume: Volume, protocol: str, address: str
) -> list[int]:
    """Return some ports that a volume could be served on. Call it outside any transaction."""
    assert volume.pool, "only a volume that is in a pool can be reserved"
    driver = service.driver(volume.pool)
    for blocker in blockers(driver.connection_requirements(protocol)):
        raise Unavailable(
            f"Volumes cannot be connected to, as {blocker.problem} ({blocker.remedy})."
        )
    first, last = service.settings_of(volume.pool).target_ports
    # The order is random, because other clouds on this machine choose from the same range.
    ports = random.sample(range(first, last + 1), k=last + 1 - first)
    with service.db.read() as tx:
        is_local = service.pools.is_own(volume.pool)  # Probing another node costs a call per port.
        free = (
            p for p in _unassigned(tx, ports) if not is_local or driver.is_port_free(address, p)
        )
        return list(islice(free, _PORTS_TO_OFFER))


def plan_connection(
    service: VolumeService,
    tx: Transaction,
    volume: Volume,
    attachment: Attachment,
    protocol: str,
    address: str,
    free_ports: Iterable[int],
) -> Connection:
    """Describe a connection on the first of `free_ports` that no attachment has taken since."""
    assert volume.pool, "only a volume that is in a pool can be reserved"
    if (port := next(_unassigned(tx, free_ports), None)) is None:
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
        password=secrets.token_urlsafe(12).replace(
            "-", "x"
        ),  # Windows takes 16 characters at most.
        read_only=attachment.read_only,
        shared=volume.multiattach,
        limits={},
        serial=volume.id,
    )


def _unassigned(tx: Transaction, ports: Iterable[int]) -> Iterator[int]:
    return (port for port in ports if not ATTACHMENTS.first(tx, port=port))


def connection_info(call: VolumeCall, attachment: Attachment) -> Json:
    return connection_infos(call, [attachment])[attachment.id]


def connection_infos(call: VolumeCall, attachments: Sequence[Attachment]) -> dict[str, Json]:
    """Render connections by their attachments' ids, with one query for each related table."""
    volumes = VOLUMES.grouped(call.tx, "id", (each.volume_id for each in attachments))
    qos_of_type = cache(partial(find_qos_specs, call.tx))
    return {
        each.id: _connection_view(each, qos_of_type(volumes[each.volume_id][0].type_id))
        for each in attachments
    }


def _connection_view(attachment: Attachment, qos: QosSpecs | None) -> Json:
    connection = Connection(**attachment.connection)
    by_protocol: Json = {
        "iscsi": {
            "target_discovered": False,
            "target_portal": connection.portal,
            "target_iqn": connection.name,
            "target_lun": ISCSI_LUN,
            "auth_method": "CHAP",
            "auth_username": connection.username,
            "auth_password": connection.password,
        },
        "nbd": {
            "host": connection.address,
            "port": connection.port,
            "export_name": connection.name,
            "uri": f"nbd://{connection.portal}/{connection.name}",
        },
    }
    return {
        "driver_volume_type": connection.protocol,
        **by_protocol[connection.protocol],
        "attachment_id": attachment.id,
        "volume_id": attachment.volume_id,
        "access_mode": "ro" if connection.read_only else "rw",
        "qos_specs": qos.specs if qos and qos.consumer != "back-end" else None,
        "encrypted": False,
        "discard": True,
    }
