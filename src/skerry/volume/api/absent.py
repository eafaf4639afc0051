"""What Cinder has and this cloud does not. Lists are empty, and the rest says what to use."""

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.routes import ADMIN, MEMBER, READER, Permission, Routes
from skerry.volume.api.common import VOLUME, VolumeCall
from skerry.volume.api.groups import GROUP
from skerry.volume.api.types import TYPE
from skerry.volume.creating import NO_BACKUPS
from skerry.volume.tables import VOLUME_TYPES, VOLUMES

routes = Routes("/v3")

_NO_ENCRYPTION = "This cloud does not encrypt volumes. Encrypt within the guest, or below the pool."
_NO_CONSISTENCY_GROUPS = "This cloud has no consistency groups. Use groups, from API version 3.13."
_NO_FAILOVER = "This cloud does not fail over. Create a volume with 'source_replica' instead."
_NO_MIGRATION = "This cloud moves a volume only by a retype with 'migration_policy' on-demand."


@routes.get(f"{TYPE}/encryption", allow=ADMIN)
def show_encryption_type(call: VolumeCall, type_id: str) -> Json:
    VOLUME_TYPES.get(call.tx, call.caller, type_id)
    return {}


@routes.post(f"{TYPE}/encryption", allow=ADMIN)
def create_encryption_type(call: VolumeCall, type_id: str) -> None:
    VOLUME_TYPES.get(call.tx, call.caller, type_id)
    raise Invalid(_NO_ENCRYPTION)


@routes.get(f"{VOLUME}/encryption", allow=READER)
def show_encryption(call: VolumeCall, volume_id: str) -> Json:
    call.owned(VOLUMES, volume_id)
    return {"encryption_key_id": None}


def _list_nothing(collection: str, allow: Permission) -> None:
    @routes.get(f"/{collection}", allow=allow)
    @routes.get(f"/{collection}/detail", allow=allow)
    def index(call: VolumeCall) -> Json:
        return {collection: []}


def _refuse(reason: str, allow: Permission, *calls: str) -> None:
    """Each call is "METHOD PATH", or "ACTION PATH" with the action's name."""

    def refuse(call: VolumeCall, **path: str) -> None:
        raise Invalid(reason)

    for verb, path in map(str.split, calls):
        if verb.isupper():
            routes.add(verb, path, allow=allow)(refuse)
        else:
            routes.action(path, verb, allow=allow)(refuse)


for _collection in ("backups", "consistencygroups", "cgsnapshots"):
    _list_nothing(_collection, READER)
_list_nothing("clusters", ADMIN)
_refuse(NO_BACKUPS, MEMBER, "POST /backups", "POST /backups/import_record")
_refuse(NO_BACKUPS, MEMBER, "POST /backups/{backup_id}/restore")
_refuse(_NO_CONSISTENCY_GROUPS, MEMBER, "POST /consistencygroups", "POST /cgsnapshots")
_refuse(_NO_ENCRYPTION, ADMIN, *(f"{verb} {TYPE}/encryption/{{key}}" for verb in ("PUT", "DELETE")))
_refuse(_NO_FAILOVER, ADMIN, "PUT /os-services/failover_host", "PUT /os-services/failover")
_refuse(_NO_FAILOVER, MEMBER, f"enable_replication {GROUP}", f"failover_replication {GROUP}")
_refuse(_NO_MIGRATION, ADMIN, f"os-migrate_volume {VOLUME}")
