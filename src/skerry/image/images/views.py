"""An image and its import as JSON."""

from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.times import to_second
from skerry.image.tables import Image, Import

_STORE = "default"


def detail(image: Image) -> Json:
    return (
        image.properties
        | _import_progress(image)
        | {
            "id": image.id,
            "name": image.name,
            "status": image.status,
            "owner": image.project_id,
            "visibility": image.visibility,
            "protected": image.protected,
            "os_hidden": image.os_hidden,
            "disk_format": image.disk_format,
            "container_format": image.container_format,
            "min_disk": image.min_disk,
            "min_ram": image.min_ram,
            "size": image.size,
            "virtual_size": image.virtual_size,
            "checksum": image.md5,
            "os_hash_algo": image.sha512 and "sha512",
            "os_hash_value": image.sha512,
            "tags": image.tags,
            "created_at": to_second(image.created_at),
            "updated_at": to_second(image.updated_at),
            "self": f"/v2/images/{image.id}",
            "file": f"/v2/images/{image.id}/file",
            "schema": "/v2/schemas/image",
        }
    )


def task(call: Call[object], image: Image, record: Import) -> Json:
    status = {"importing": "processing", "queued": "failure"}.get(image.status, "success")
    method = {"name": record.method} | ({"uri": call.secret(record.uri)} if record.uri else {})
    return {
        "id": record.id,
        "image_id": image.id,
        "type": "api_image_import",
        "status": status,
        "message": image.fault if status == "failure" else "",
        "input": {"image_id": image.id, "import_req": {"method": method}},
        "result": None,
        "owner": image.project_id,
        "user_id": record.user_id,
        "created_at": to_second(record.requested_at),
        "updated_at": to_second(image.updated_at),
        "expires_at": None,
    }


def _import_progress(image: Image) -> Json:
    """Clients that wait for an import read these to tell a failure from a delay."""
    if image.last_import is None:
        return {}
    return {
        "os_glance_importing_to_stores": _STORE if image.status == "importing" else "",
        "os_glance_failed_import": _STORE if image.status == "queued" else "",
    }
