"""What a user and an administrator ask for. Each action tells the model what was accepted."""

import uuid
from contextlib import suppress

from skerry.share.tables import REPLICAS, SHARES
from skerry.volume.tables import ATTACHMENTS
from tests.compute.factories import SERVERS
from tests.image.factories import IMAGES, upload
from tests.model.actor import MOST, Declined, Pointless
from tests.model.things import ANYTHING, BLANK, Thing
from tests.share import factories as shares
from tests.volume import factories as volumes

ACTIONS, WEIGHTS = [], []
_RESETS = {
    "volume": ["available"] * 3 + ["error", "in-use", "creating", "deleting", "error_deleting"],
    "snapshot": ["available"] * 3 + ["error", "creating", "deleting", "restoring"],
    "share": ["available"] * 4 + ["error", "creating", "migrating", "error_deleting"],
    "share snapshot": ["available"] * 3 + ["error", "creating", "deleting", "restoring"],
    "instance": ["available"] * 3 + ["error", "migrating_to", "replication_change"],
    "server": ["error", "active"],
}
_INSTANCES = "/share/v2/share_instances"
_SHARE_POOLS = ("gamma#pool1", "gamma#pool2", "delta#pool1")


def action(weight):
    def register(function):
        ACTIONS.append(function)
        WEIGHTS.append(weight)
        return function

    return register


def _then(me, probability, rival, *arguments):
    """Often follow a request at once with one that conflicts with it, which chance seldom does."""
    if me.chance(probability):
        with suppress(Declined, Pointless):
            rival(me, *arguments)


def reset_body(kind, status):
    if kind == "server":
        return {"os-resetState": {"state": status}}
    prefix = "os-" if kind in ("volume", "snapshot") else ""
    return {f"{prefix}reset_status": {"status": status}}


# Every kind


@action(7)
def delete(me):
    thing = me.pick(*MOST)
    _delete(me, thing, cascade=thing.kind == "volume" and me.chance(0.3))


def _delete(me, thing, *, cascade=False):
    me.send("DELETE", thing.path + "?cascade=true" * cascade)
    thing.is_doomed = True
    thing.dooms_children |= cascade or thing.kind == "server"


@action(3)
def force_delete(me):
    _force_delete(me, me.pick("volume", "snapshot", "share", "share snapshot"))


def _force_delete(me, thing):
    me.act(thing, "force_delete" if "share" in thing.kind else "os-force_delete")
    thing.is_doomed = True


@action(7)
def make_room(me):
    """Delete the oldest of a kind with all that it has, or soon nothing new could be made."""
    kind = me.one_of([kind for kind in MOST if not me.has_room(kind)])
    oldest = me.one_of([each for each in list(me.world.things) if each.kind == kind][:2])
    if kind in ("image", "server"):
        return _delete(me, oldest)
    for child in (each for each in list(me.world.things) if each.parent is oldest):
        with suppress(Declined):
            _force_delete(me, child)
            me.await_rest(child)
    for replica in me.data.rows(REPLICAS, share_id=oldest.id):
        with suppress(Declined):
            me.send("POST", f"{_INSTANCES}/{replica.id}/action", force_delete=None)
    return _force_delete(me, oldest)


@action(8)
def put_right(me):
    """Make usable again what a failure or a reset has left with its data."""
    thing = me.pick("volume", "snapshot", "share", "share snapshot", where=lambda each: each.values)
    is_open = me.data.rows(ATTACHMENTS, volume_id=thing.id)
    wanted, row = "in-use" if is_open else "available", me.data.row(thing)
    if not row or row.operation_id or row.status in (wanted, "migrating"):
        raise Pointless
    me.send("POST", f"{thing.path}/action", **reset_body(thing.kind, wanted))
    thing.was_reset = True


@action(6)
def reset(me):
    _reset(me, me.pick("volume", "snapshot", "server", "share", "share snapshot"))


def _reset(me, thing):
    body = reset_body(thing.kind, me.one_of(_RESETS[thing.kind]))
    me.send("POST", f"{thing.path}/action", **body)
    thing.was_reset = True


@action(2)
def remanage(me):
    thing = me.pick("volume", "share")
    with thing.writing:  # So that two of these do not overlap.
        with me.data.between_steps(thing) as row:
            if not (place := me.data.place(thing)):
                raise Pointless
            leave = _unmanage_volume if thing.kind == "volume" else _unmanage_share
            collection, body = leave(me, thing, row, place)
        me.await_rest(thing)
        if not me.data.row(thing):
            made = me.send("POST", collection, **{thing.kind: body}).json()[thing.kind]
            thing.path = f"{thing.path.rpartition('/')[0]}/{made['id']}"


def _unmanage_volume(me, thing, row, place):
    me.act(thing, "os-unmanage")
    file = place.parent if place.name.isdigit() else place
    thing.left_at.append(file.with_name("unmanaged") / (name := f"volume-{row.id}"))
    body = {"host": f"skerry@{row.pool}", "ref": {"source-name": name}, "bootable": True}
    return f"{volumes.API}/os-volume-manage", body


def _unmanage_share(me, thing, row, place):
    exports = me.send("GET", f"{thing.path}/export_locations").json()["export_locations"]
    path = me.one_of(exports[:1])["path"]
    me.act(thing, "unmanage")
    thing.left_at.append(place)
    body = {"service_host": f"skerry@{row.pool}", "protocol": "NFS", "export_path": path}
    return f"{shares.SHARES}/manage", body | {"share_type": row.type_id}


@action(1)
def run_periodic_tasks(me):
    with me.world.periodic_lock:
        me.world.cloud.run_periodic()


# Images


@action(2)
def create_image(me):
    me.need_room("image")
    made = me.send("POST", IMAGES, disk_format="raw", container_format="bare").json()
    image = me.world.add(Thing("image", f"{IMAGES}/{made['id']}", frozenset([value := me.value()])))
    upload(me.world.user, image.path, value.ljust(2**16, b"\0"))


def _expect_image(me, name, origin, **more):
    found = me.send("GET", f"{IMAGES}?name={name}").json()["images"]
    return [
        me.world.add(Thing("image", f"{IMAGES}/{each['id']}", origin, **more)) for each in found
    ]


# Volumes


@action(7)
def create_volume(me):
    fields = {"size": 1, "volume_type": me.one_of(me.world.volume_types)}
    source, origin = None, frozenset([BLANK])
    if me.chance(0.8):
        source = me.pick("image", "volume", "snapshot")
        key = {"image": "imageRef", "volume": "source_volid"}.get(source.kind, "snapshot_id")
        origin = source.now()
        if source.kind == "volume" and me.chance(0.2):
            key, origin = "source_replica", source.ever()
        fields = {key: source.id} | (fields if source.kind == "image" else {})
    me.create("volume", volumes.VOLUMES, "volume", fields, origin)
    if source:
        _then(me, 0.5, _write_from_outside if source.kind == "volume" else _delete, source)


@action(4)
def snapshot_volume(me):
    fields = {"volume_id": (volume := me.pick("volume")).id, "force": True}
    me.create("snapshot", volumes.SNAPSHOTS, "snapshot", fields, volume.now(), parent=volume)
    _then(me, 0.6, _write_from_outside, volume)


@action(5)
def write_from_outside(me):
    _write_from_outside(me, me.pick("volume"))


def _write_from_outside(me, volume):
    def through_attachment(value):
        wanted = {"volume_uuid": volume.id, "connector": volumes.CONNECTOR}
        try:
            made = me.send("POST", volumes.ATTACHMENTS, attachment=wanted).json()["attachment"]
            return me.data.write_as_consumer(volume, made, value)
        finally:
            for each in me.data.rows(ATTACHMENTS, volume_id=volume.id, external=True):
                with suppress(Declined):
                    me.send("DELETE", f"{volumes.ATTACHMENTS}/{each.id}")

    me.write(volume, through_attachment)


@action(3)
def revert(me):
    snapshot = me.pick("snapshot", "share snapshot", where=lambda each: each.parent)
    source = snapshot.now()
    me.act(snapshot.parent, "revert", {"snapshot_id": snapshot.id})
    snapshot.parent.replacements.append(source)


@action(1)
def reimage(me):
    volume, source = me.pick("volume"), (image := me.pick("image")).now()
    me.act(volume, "os-reimage", {"image_id": image.id})
    volume.replacements += [source, frozenset([BLANK])]  # A failure may leave it blank.


@action(3)
def retype(me):
    wanted = {"new_type": me.one_of(me.world.volume_types), "migration_policy": "on-demand"}
    me.act(me.pick("volume"), "os-retype", wanted)


@action(1)
def extend(me):
    thing = me.pick("volume", "share")
    me.act(thing, "os-extend" if thing.kind == "volume" else "extend", {"new_size": 2})


@action(2)
def upload_volume(me):
    me.need_room("image")
    origin, name = (volume := me.pick("volume")).now(), uuid.uuid4().hex
    wanted = {"image_name": name, "force": True, "disk_format": me.world.image_format}
    me.act(volume, "os-volume_upload_image", wanted)
    _expect_image(me, name, origin)


# Servers


@action(5)
def create_server(me):
    fields = {"name": uuid.uuid4().hex, "flavorRef": "84", "networks": me.world.networks}
    is_local = me.chance(0.5)
    source = me.pick("image") if is_local else me.pick("image", "volume", "snapshot")
    origin = source.now()
    if is_local:
        server = me.create("server", SERVERS, "server", fields | {"imageRef": source.id}, origin)
    else:
        server = _boot_from_volume(me, fields, source, origin)
    _then(me, 0.4, _reset, server)


def _boot_from_volume(me, fields, source, origin):
    me.need_room("server")
    mapping = {"source_type": source.kind, "uuid": source.id, "destination_type": "volume"}
    mapping |= {"boot_index": 0, "volume_size": 1, "delete_on_termination": me.chance(0.5)}
    made = me.send("POST", SERVERS, server=fields | {"block_device_mapping_v2": [mapping]})
    server = Thing("server", f"{SERVERS}/{made.json()['server']['id']}", root=source)
    if source.kind != "volume":
        ids = [each["volume_id"] for each in me.data.row(server).new_volumes]
        ids += [each.volume_id for each in me.data.rows(ATTACHMENTS, server_id=server.id)]
        ids.append(uuid.uuid4())  # The build may have failed already.
        server.root = Thing("volume", f"{volumes.VOLUMES}/{ids[0]}", origin)
    server.root.owners += [server] * mapping["delete_on_termination"]
    me.world.add(server.root)
    return me.world.add(server)


@action(10)
def write_as_guest(me):
    server = me.pick("server")
    held = {each.volume_id for each in me.data.rows(ATTACHMENTS, server_id=server.id)}
    disks = [each for each in list(me.world.things) if each.id in held]
    disk = me.one_of(disks + [server] * (not server.root))
    me.write(disk, lambda value: me.data.write_as_guest(server, disk, value))


@action(4)
def attach(me):
    taken = {each.volume_id for each in me.data.rows(ATTACHMENTS) if me.chance(0.8)}
    wanted = {"volumeId": me.pick("volume", where=lambda each: each.id not in taken).id}
    me.send("POST", f"{me.pick('server').path}/os-volume_attachments", volumeAttachment=wanted)


@action(3)
def detach(me):
    server = me.pick("server")
    attached = me.one_of(me.data.rows(ATTACHMENTS, server_id=server.id))
    me.send("DELETE", f"{server.path}/os-volume_attachments/{attached.volume_id}")


@action(5)
def change_power(me):
    name = me.one_of(["os-stop", "pause", "suspend", "rescue", "reboot", "reboot"])
    me.act(me.pick("server"), name, {"type": "HARD"} if name == "reboot" else None)


@action(12)
def bring_back(me):
    server = me.pick("server")
    ways = {
        "stopped": "os-start",
        "paused": "unpause",
        "suspended": "resume",
        "rescued": "unrescue",
        "shelved": me.one_of(["unshelve", "shelveOffload"]),
        "shelved_offloaded": "unshelve",
        "resized": me.one_of(["confirmResize", "revertResize"]),
        "error": me.one_of(["reboot", "reboot", "revertResize"]),
    }
    if not (name := (row := me.data.row(server)) and ways.get(row.status)):
        raise Pointless
    me.act(server, name, {"type": "HARD"} if name == "reboot" else None)
    if name == "revertResize":
        server.replacements.append(server.ever())


@action(4)
def shelve(me):
    me.act(server := me.pick("server"), "shelve")
    if row := me.data.row(server):
        made = _expect_image(me, f"{row.name}-shelved", frozenset([ANYTHING]), is_passing=True)
        if me.chance(0.5):
            me.await_rest(server)
        for image in made:
            _then(me, 0.5, _delete, image)


@action(2)
def migrate_server(me):
    me.act(me.pick("server"), "migrate")


@action(2)
def rebuild(me):
    server, source = me.pick("server"), (image := me.pick("image")).now()
    me.act(server, "rebuild", {"imageRef": image.id})
    server.replacements.append(source)


@action(3)
def capture_server(me):
    me.need_room("image")
    origin, name = (server := me.pick("server")).now(), uuid.uuid4().hex
    if is_backup := me.chance(0.4):
        me.act(server, "createBackup", {"name": name, "backup_type": "daily", "rotation": 1})
    else:
        me.act(server, "createImage", {"name": name})
    _expect_image(me, name, origin, is_passing=is_backup)


# Shares


@action(4)
def create_share(me):
    fields, origin = {"share_proto": "NFS", "size": 2}, frozenset([BLANK])
    if me.chance(0.5):
        origin = (source := me.pick("share snapshot")).now()
        fields["snapshot_id"] = source.id
    else:
        fields |= {"size": 1, "share_type": me.one_of(me.world.share_types)}
    me.create("share", shares.SHARES, "share", fields, origin)


@action(3)
def snapshot_share(me):
    fields = {"share_id": (share := me.pick("share")).id}
    me.create("share snapshot", shares.SNAPSHOTS, "snapshot", fields, share.now(), parent=share)


@action(7)
def write_as_client(me):
    me.write(share := me.pick("share"), lambda value: me.data.write_as_client(share, value))


@action(3)
def migrate_share(me):
    by_host = {"force_host_assisted_migration": me.chance(0.4)}
    wanted = shares.migration_to(me.one_of(_SHARE_POOLS), **by_host)
    me.act(share := me.pick("share"), "migration_start", wanted)
    _then(me, 0.3, _reset, share)


@action(6)
def end_migration(me):
    moving = {each.share_id for each in me.data.rows(REPLICAS) if each.migration}
    share = me.pick("share", where=lambda each: each.id in moving)
    me.act(share, me.one_of(["migration_complete"] * 3 + ["migration_cancel"]))
    _then(me, 0.3, _reset, share)


@action(3)
def replicate(me):
    replicated = {each.id for each in me.data.rows(SHARES) if each.replication_type}
    share = me.pick("share", where=lambda each: each.id in replicated)
    if len(me.data.rows(REPLICAS, share_id=share.id)) >= 2:
        raise Pointless
    me.send("POST", shares.REPLICAS, share_replica={"share_id": share.id})


@action(6)
def promote(me):
    replica = me.one_of(me.data.rows(REPLICAS, share_id=(share := me.pick("share")).id))
    name = me.one_of(["promote"] * 3 + ["resync"])
    me.send("POST", f"{shares.REPLICAS}/{replica.id}/action", **{name: None})
    _then(me, 0.3, _reset, share)


@action(4)
def force_instance(me):
    replica = me.one_of(me.data.rows(REPLICAS, share_id=me.pick("share").id))
    path, status = f"{_INSTANCES}/{replica.id}", me.one_of(_RESETS["instance"])
    if me.chance(0.5):
        me.send("POST", f"{path}/action", force_delete=None)
    else:
        me.send("POST", f"{path}/action", **reset_body("instance", status))
        me.world.reset_instances.add(path)
