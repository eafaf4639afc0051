"""The resources and request bodies that the tests of every route need."""

from skerry.volume.scheduler.hints import Hints
from skerry.volume.volumes.create import NewVolume
from tests.support.routes import metadata_shapes
from tests.support.scenarios import id_in
from tests.volume import factories as make
from tests.volume.factories import API, TYPES

GROUP_TYPES = f"{API}/group_types"
SHAPES = {
    "POST /volumes": {"volume": NewVolume, "OS-SCH-HNT:scheduler_hints": Hints},
    "PUT /os-quota-sets/{project_id}": {"volumes": int},
    "PUT /os-quota-class-sets/{name}": {"volumes": int},
    **metadata_shapes("/volumes/{volume_id}"),
    **metadata_shapes("/snapshots/{snapshot_id}"),
}

NEEDED = {
    "POST /volumes": "size",
    "create-from-src /groups/action": "source_group_id",
    "os-attach /volumes/{volume_id}/action": "host_name",
    "GET /manageable_volumes": "host",
    "GET /manageable_snapshots": "host",
}
REACHING = {"create-from-src /groups/action group_snapshot_id": {"source_group_id": None}}
ANSWERS_STRANGERS = {
    # A transfer is for another project to accept, with its key.
    "POST /volume-transfers/{transfer_id}/accept",
    "POST /os-volume-transfer/{transfer_id}/accept",
    # These give everyone the same answer.
    "GET /os-quota-sets/{project_id}/defaults",
    "enable_replication /groups/{group_id}/action",
    "failover_replication /groups/{group_id}/action",
}


def _private_type(admin, user, name):
    private = {"name": name, "os-volume-type-access:is_public": False, "extra_specs": {"a:b": name}}
    type_id = admin.post(TYPES, volume_type=private)["id"]
    admin.act(f"{TYPES}/{type_id}", "addProjectAccess", {"project": user.project_id})
    return type_id


def furnish(cloud, user, name):
    admin, fields = make.latest(cloud.admin), {"name": name, "metadata": {"key": name}}
    type_id, encrypted_id = (_private_type(admin, user, each) for each in (name, f"{name}-luks"))
    encryption = {"provider": "luks", "control_location": "front-end"}
    admin.post(f"{TYPES}/{encrypted_id}/encryption", encryption=encryption)
    admin.put(f"{API}/default-types/{user.project_id}", default_type={"volume_type": "__DEFAULT__"})
    group_type = {"name": "shown", "group_specs": {"a:b": "c"}}
    if not (shown := [t for t in admin.get(GROUP_TYPES) if t["name"] == "shown"]):
        shown = [admin.post(GROUP_TYPES, group_type=group_type)]
    admin.post(GROUP_TYPES, group_type={"name": name, "is_public": False})
    volume = make.make_volume(user, **fields)
    group, _ = make.make_group(user, 1, name=name)
    transfer = {"volume_id": id_in(make.make_volume(user)), "name": name}
    failed = make.request_volume(
        user, volume_type=make.make_type(cloud, volume_backend_name="none")
    )
    cloud.settle()
    (message,) = user.get(f"{API}/messages", resource_uuid=id_in(failed))
    snapshot = make.make_snapshot(user, volume, **fields)
    volume_fields = ["volume_id", "volume_uuid", "volumeId", "source_volid", "add_volumes"]
    return {
        **dict.fromkeys([*volume_fields, "same_host", "different_host"], id_in(volume)),
        **dict.fromkeys(["volume_type", "volume_types", "new_type"], type_id),
        "type_id": encrypted_id,
        **dict.fromkeys(["group_id", "source_group_id", "consistencygroup_id"], id_in(group)),
        "snapshot_id": id_in(snapshot),
        "attachment_id": id_in(make.connect(user, make.make_volume(user))[0]),
        "group_snapshot_id": id_in(make.make_group_snapshot(user, group)),
        "transfer_id": user.post(f"{API}/volume-transfers", transfer=transfer)["id"],
        "message_id": message["id"],
        "qos_id": admin.post(f"{API}/qos-specs", qos_specs={"name": name})["qos_specs"]["id"],
        "group_type": "default",
        "group_types/type_id": shown[0]["id"],
        "types/name": "a:b",
        "types/key": "provider",
        "group_types/name": "a:b",
        "os-quota-class-sets/name": "default",
        "host": "skerry@alpha",
        "backup_id": id_in(make.make_backup(user, volume, name=name)),
        "status": "error",
        "key": "key",
    }
