"""An attachment and its connection info as JSON."""

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.volume.api_common import VolumeCall
from skerry.volume.drivers.protocol import ISCSI_LUN, Connection
from skerry.volume.tables import VOLUMES, Attachment
from skerry.volume.types.qos_specs import find_qos_specs


def summary(attachment: Attachment) -> Json:
    return {
        "id": attachment.id,
        "status": attachment.status,
        "instance": attachment.server_id,
        "volume_id": attachment.volume_id,
    }


def detail(call: VolumeCall, attachment: Attachment) -> Json:
    shows_connection = call.secret(attachment.connection)
    return summary(attachment) | {
        "attach_mode": "ro" if attachment.read_only else "rw",
        "attached_at": to_microsecond(attachment.attached_at) if attachment.attached_at else "",
        "detached_at": "",
        "connection_info": connection_info(call, attachment) if shows_connection else {},
    }


def connection_info(call: VolumeCall, attachment: Attachment) -> Json:
    connection = Connection(**attachment.connection)
    qos = find_qos_specs(call.tx, VOLUMES.get(call.tx, attachment.volume_id).type_id)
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
