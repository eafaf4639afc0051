"""A scenario for each operation, which `tests/test_operations.py` fails at every step."""

from concurrent.futures import Future
from contextlib import contextmanager

import pytest

from skerry.core.context import Caller, Context, OutsideCallNeeded
from skerry.volume import operations
from skerry.volume.attachments.connect import connect_attachment
from skerry.volume.attachments.create import NewAttachment, create_attachment
from skerry.volume.attachments.delete import delete_attachment
from skerry.volume.attachments.lookup import get_external_attachment
from skerry.volume.disks import locate_disk
from skerry.volume.replicas.sync import sync_due_replicas
from skerry.volume.tables import ATTACHMENTS as ATTACHMENT_ROWS
from skerry.volume.tables import CACHED_IMAGE, REPLICAS
from skerry.volume.tables import VOLUMES as VOLUME_ROWS
from skerry.volume.volumes.image_volumes import create_image_volume
from tests.compute.factories import SERVERS, attach, make_server
from tests.image.factories import make_image
from tests.support.scenarios import GONE, acting, deleting, id_in, recovering, removing, scenario
from tests.volume.factories import (
    API,
    ATTACHMENTS,
    BACKUPS,
    CONNECTOR,
    GROUP_SNAPSHOTS,
    GROUPS,
    SNAPSHOTS,
    VOLUMES,
    connect,
    encrypted_type,
    latest,
    make_backup,
    make_group,
    make_group_snapshot,
    make_snapshot,
    make_type,
    make_volume,
    request_backup,
    request_group_snapshot,
    request_migration,
    request_restore,
    request_snapshot,
    request_volume,
)

_MANY_GROUPS = ["volume.quota.groups=-1"]
_ALPHA = "skerry@alpha#pool1"


def _discard(cloud, volume_id):
    for attachment in cloud.admin.get(volume := f"{VOLUMES}/{volume_id}")["attachments"]:
        _discard_attachment(cloud, attachment["attachment_id"])
    cloud.admin.request("DELETE", f"{volume}?cascade=true")


def _discard_with_server(cloud, volume_id):
    (attachment,) = cloud.admin.get(f"{VOLUMES}/{volume_id}")["attachments"]
    cloud.admin.remove(f"{SERVERS}/{attachment['server_id']}")
    _discard(cloud, volume_id)


def _discard_attachment(cloud, attachment_id):
    latest(cloud.admin).request("DELETE", f"{ATTACHMENTS}/{attachment_id}")


def _discard_group(cloud, group_id):
    latest(cloud.admin).act(f"{GROUPS}/{group_id}", "delete", {"delete-volumes": True})


def _discard_group_snapshot(cloud, group_snapshot_id):
    latest(cloud.admin).remove(f"{GROUP_SNAPSHOTS}/{group_snapshot_id}")


def _discard_replica(cloud, replica_id):
    with cloud.node.db.read() as tx:
        volume_id = REPLICAS.get(tx, replica_id).volume_id
    _discard(cloud, volume_id)


def _replicated(cloud, **fields):
    volume = make_volume(
        cloud.demo, volume_type=make_type(cloud, replication_enabled=True), **fields
    )
    cloud.settle()
    return volume


def _syncing_replica(cloud, volume):
    def act():
        # It is due only if it has changed, and under the kill test a periodic task comes first.
        cloud.demo.put(volume, volume={"name": "changed"})
        sync_due_replicas(cloud.node.volumes)
        with cloud.node.db.read() as tx:
            return REPLICAS.first(tx, volume_id=id_in(volume)).id

    return act


@contextmanager
def _without_http(cloud, *outside_results):
    """The API would hold its reply until the operation ends, which the harness may prevent."""
    with cloud.node.db.write() as tx:
        caller = Caller(project_id=cloud.demo.project_id)
        yield Context(cloud.node.volumes, tx, caller, outside_results=iter(outside_results))


@scenario(operations.create_volume_operation, ends="available", discard=_discard)
def create(cloud):
    image = make_image(cloud.demo)
    return lambda: id_in(request_volume(cloud.demo, imageRef=id_in(image)))


@scenario(operations.create_volume_operation, ends="available", discard=_discard)
def create_after_a_pool_fails(cloud):
    cloud.fault("volume.create", backend="alpha")  # It stays empty, so it is tried first.
    return lambda: id_in(request_volume(cloud.demo))


@scenario(operations.create_volume_operation, ends="available", discard=_discard)
def clone(cloud):
    source = _replicated(cloud)
    return lambda: id_in(request_volume(cloud.demo, size=2, source_volid=id_in(source)))


@scenario(operations.create_volume_operation, ends="available", discard=_discard)
def clone_under_another_key(cloud):
    source = make_volume(cloud.demo, volume_type=encrypted_type(cloud))
    return lambda: id_in(request_volume(cloud.demo, source_volid=id_in(source)))


@scenario(operations.create_image_volume_operation, ends="available", discard=deleting(VOLUMES))
def clone_for_image_cache(cloud):
    source_id, service = id_in(make_volume(cloud.demo)), cloud.node.volumes
    image_id = id_in(make_image(cloud.demo))

    def act():
        with service.db.write() as tx:
            source = VOLUME_ROWS.get(tx, source_id)
            return create_image_volume(service, tx, source, CACHED_IMAGE, 1, image_id).id

    return act


@scenario(operations.delete_volume_operation, ends=GONE, discard=_discard)
def delete_with_snapshots_and_replica(cloud):
    make_snapshot(cloud.demo, volume := _replicated(cloud))
    return lambda: removing(cloud.demo, f"{volume}?cascade=true")() and id_in(volume)


@scenario(operations.extend_volume_operation, ends="in-use", discard=_discard)
def extend(cloud):
    connect(cloud.demo, volume := make_volume(cloud.demo))
    return acting(cloud.demo, volume, "os-extend", {"new_size": 2})


@scenario(operations.retype_volume_operation, ends="available", discard=_discard)
def retype(cloud):
    wanted = {"new_type": make_type(cloud, volume_backend_name="beta")}
    wanted["migration_policy"] = "on-demand"
    return acting(cloud.demo, _replicated(cloud), "os-retype", wanted)


@scenario(operations.retype_volume_operation, ends="available", discard=_discard)
def retype_to_encrypted(cloud):
    new_type = encrypted_type(cloud, {"replication_enabled": True})
    wanted = {"new_type": new_type, "migration_policy": "on-demand"}
    return acting(cloud.demo, _replicated(cloud), "os-retype", wanted)


@scenario(operations.migrate_volume_operation, ends="in-use", discard=_discard_with_server)
def migrate(cloud):
    make_snapshot(cloud.demo, volume := make_volume(cloud.demo))
    attach(cloud.demo, make_server(cloud.demo), volume)
    return lambda: request_migration(cloud, volume)


@scenario(operations.revert_volume_operation, ends="available", discard=_discard)
def revert(cloud):
    snapshot = make_snapshot(cloud.demo, volume := make_volume(cloud.demo))
    return acting(latest(cloud.demo), volume, "revert", {"snapshot_id": id_in(snapshot)})


@scenario(operations.reimage_volume_operation, ends="available", discard=_discard)
def reimage(cloud):
    wanted = {"image_id": id_in(make_image(cloud.demo))}
    return acting(latest(cloud.demo), make_volume(cloud.demo), "os-reimage", wanted)


@scenario(operations.upload_volume_operation, ends="available", discard=_discard)
def upload(cloud):
    wanted = {"image_name": "copy"}
    return acting(cloud.demo, make_volume(cloud.demo), "os-volume_upload_image", wanted)


upload_into_a_volume = upload._replace(settings=("volume.image_upload_use_cinder_backend=true",))


@scenario(operations.manage_volume_operation, ends="available", discard=_discard)
def manage(cloud):
    cloud.admin.act(volume := make_volume(cloud.demo, availability_zone="az1"), "os-unmanage")
    wanted = {"host": _ALPHA, "ref": {"source-name": f"volume-{id_in(volume)}"}}
    return lambda: cloud.admin.post(f"{API}/os-volume-manage", volume=wanted)["id"]


@scenario(operations.unmanage_volume_operation, ends=GONE, discard=_discard)
def unmanage(cloud):
    return acting(cloud.admin, _replicated(cloud), "os-unmanage")


@scenario(operations.create_snapshot_operation, ends="available", discard=deleting(SNAPSHOTS))
def create_snapshot(cloud):
    volume = make_volume(cloud.demo)
    return lambda: id_in(request_snapshot(cloud.demo, volume))


@scenario(operations.delete_snapshot_operation, ends=GONE, discard=deleting(SNAPSHOTS))
def delete_snapshot(cloud):
    return removing(cloud.demo, make_snapshot(cloud.demo, make_volume(cloud.demo)))


@scenario(operations.manage_snapshot_operation, ends="available", discard=deleting(SNAPSHOTS))
def manage_snapshot(cloud):
    snapshot = make_snapshot(cloud.demo, volume := make_volume(cloud.demo))
    cloud.admin.act(snapshot, "os-unmanage")
    wanted = {"volume_id": id_in(volume), "ref": {"source-name": f"_snapshot-{id_in(snapshot)}"}}
    return lambda: cloud.admin.post(f"{API}/os-snapshot-manage", snapshot=wanted)["id"]


@scenario(operations.unmanage_snapshot_operation, ends=GONE, discard=deleting(SNAPSHOTS))
def unmanage_snapshot(cloud):
    return acting(cloud.admin, make_snapshot(cloud.demo, make_volume(cloud.demo)), "os-unmanage")


@scenario(operations.connect_attachment_operation, ends="attaching", discard=_discard_attachment)
def open_connection(cloud):
    wanted = NewAttachment(id_in(make_volume(cloud.demo)), connector=CONNECTOR)

    def act():
        with pytest.raises(OutsideCallNeeded) as needed, _without_http(cloud) as ctx:
            create_attachment(ctx, wanted)
        (free_ports := Future()).set_result(needed.value.call())
        with _without_http(cloud, free_ports) as ctx:
            return create_attachment(ctx, wanted).id

    return act


@scenario(operations.reconnect_attachment_operation, ends="attached", discard=_discard_attachment)
def open_connection_again(cloud):
    attachment, _ = connect(cloud.demo, make_volume(cloud.demo))

    def act():
        with _without_http(cloud) as ctx:
            found = get_external_attachment(ctx, id_in(attachment))
            return connect_attachment(ctx, found, CONNECTOR).id

    return act


@scenario(operations.delete_attachment_operation, ends=GONE, discard=_discard_attachment)
def close_connection(cloud):
    attachment, _ = connect(cloud.demo, make_volume(cloud.demo))

    def act():
        with _without_http(cloud) as ctx:
            delete_attachment(ctx, ATTACHMENT_ROWS.get(ctx.tx, id_in(attachment)))
        return id_in(attachment)

    return act


@scenario(
    operations.create_replica_operation,
    ends="active",
    discard=_discard_replica,
    settings=["volume.replication_interval=0"],
)
def create_replica(cloud):
    cloud.fault("volume.copy_in", times=1)
    return _syncing_replica(cloud, _replicated(cloud))


@scenario(
    operations.sync_replica_operation,
    ends="active",
    discard=_discard_replica,
    settings=["volume.replication_interval=0"],
)
def sync_replica(cloud):
    cloud.demo.act(volume := _replicated(cloud), "os-extend", {"new_size": 2})
    return _syncing_replica(cloud, volume)


@scenario(
    operations.create_group_operation,
    ends="available",
    discard=_discard_group,
    settings=_MANY_GROUPS,
)
def create_group(cloud):
    wanted = {"source_group_id": id_in(make_group(cloud.demo, 2)[0])}
    return lambda: cloud.demo.act(GROUPS, "create-from-src", wanted)["id"]


@scenario(
    operations.delete_group_operation, ends=GONE, discard=_discard_group, settings=_MANY_GROUPS
)
def delete_group(cloud):
    return acting(cloud.demo, make_group(cloud.demo, 2)[0], "delete", {"delete-volumes": True})


@scenario(
    operations.create_group_snapshot_operation, ends="available", discard=_discard_group_snapshot
)
def create_group_snapshot(cloud):
    group, _ = make_group(cloud.demo, 2)
    return lambda: id_in(request_group_snapshot(cloud.demo, group))


@scenario(operations.delete_group_snapshot_operation, ends=GONE, discard=_discard_group_snapshot)
def delete_group_snapshot(cloud):
    return removing(cloud.demo, make_group_snapshot(cloud.demo, make_group(cloud.demo, 2)[0]))


@scenario(operations.create_backup_operation, ends="available", discard=deleting(BACKUPS))
def create_backup(cloud):
    connect(cloud.demo, volume := make_volume(cloud.demo))
    return lambda: id_in(request_backup(cloud.demo, volume, force=True))


@scenario(operations.create_backup_operation, ends="available", discard=deleting(BACKUPS))
def create_backup_of_snapshot(cloud):
    snapshot = make_snapshot(cloud.demo, volume := make_volume(cloud.demo))
    return lambda: id_in(request_backup(cloud.demo, volume, snapshot_id=id_in(snapshot)))


@scenario(operations.delete_backup_operation, ends=GONE, discard=deleting(BACKUPS))
def delete_backup(cloud):
    return removing(cloud.demo, make_backup(cloud.demo, make_volume(cloud.demo)))


@scenario(operations.restore_backup_operation, ends="available", discard=_discard)
def restore_backup(cloud):
    backup = make_backup(cloud.demo, volume := make_volume(cloud.demo))
    return lambda: id_in(request_restore(cloud.demo, backup, volume))


@scenario(operations.create_volume_operation, ends="available", discard=_discard)
def create_from_backup(cloud):
    backup = make_backup(cloud.demo, make_volume(cloud.demo))
    return lambda: id_in(request_restore(cloud.demo, backup))


@scenario(operations.recover_volume_operation, ends="available", discard=deleting(VOLUMES))
def recover_volume(cloud):
    make_backup(cloud.demo, volume := make_volume(cloud.demo))
    with cloud.node.db.read() as tx:
        lost = locate_disk(cloud.node.volumes, VOLUME_ROWS.get(tx, id_in(volume)))
    lost.delete()
    return recovering(cloud, operations.recover_volume_operation, id_in(volume))
