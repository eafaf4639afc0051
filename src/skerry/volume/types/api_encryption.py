"""The routes of a volume type's encryption type, and of a volume's encryption."""

from skerry.core.errors import NotFound
from skerry.core.fields import Json, given
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.volume.api_common import TYPE_PATH, VOLUME_PATH, VolumeCall
from skerry.volume.tables import VOLUME_TYPES, VOLUMES
from skerry.volume.types import views
from skerry.volume.types.encryption import (
    EncryptionChanges,
    NewEncryption,
    create_encryption,
    delete_encryption,
    find_encryption,
    update_encryption,
)

routes = Routes("/v3")

_PATH = f"{TYPE_PATH}/encryption"


@routes.get(_PATH, allow=ADMIN)
def show(call: VolumeCall, type_id: str) -> Json:
    found = find_encryption(call.tx, VOLUME_TYPES.get(call.tx, call.caller, type_id).id)
    return views.encryption_type(found) if found else {}


@routes.get(f"{_PATH}/{{key}}", allow=ADMIN)
def show_item(call: VolumeCall, type_id: str, key: str) -> Json:
    if key not in (view := show(call, type_id)):
        raise NotFound(f"The volume type's encryption has no '{key}'.")
    return {key: view[key]}


@routes.post(_PATH, allow=ADMIN, envelope="encryption")
def create(call: VolumeCall, type_id: str, body: NewEncryption) -> Json:
    return {"encryption": views.created_encryption_type(create_encryption(call, type_id, body))}


# A type has one encryption type. Some clients end the path with its id, and others with "provider".
@routes.put(f"{_PATH}/{{key}}", allow=ADMIN, envelope="encryption")
def update(call: VolumeCall, type_id: str, key: str, body: EncryptionChanges) -> Json:
    update_encryption(call, type_id, body)
    return {"encryption": given(body)}


@routes.delete(f"{_PATH}/{{key}}", allow=ADMIN, status=202)
def delete(call: VolumeCall, type_id: str, key: str) -> None:
    delete_encryption(call, type_id)


@routes.get(f"{VOLUME_PATH}/encryption", allow=READER)
def show_of_volume(call: VolumeCall, volume_id: str) -> Json:
    return views.volume_encryption(call, call.owned(VOLUMES, volume_id))
