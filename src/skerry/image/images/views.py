"""An image as JSON."""

from skerry.core.fields import Json
from skerry.http.times import to_second
from skerry.image.tables import Image


def detail(image: Image) -> Json:
    return image.properties | {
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
