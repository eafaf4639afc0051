"""The snapshots that catch all of a group's volumes at one instant."""

from msgspec import structs

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.volume import operations, placing, snapshots
from skerry.volume.groups import Described, require_available
from skerry.volume.labels import Labelled
from skerry.volume.service import VolumeService
from skerry.volume.tables import GROUP_SNAPSHOTS, GROUPS, SNAPSHOTS, VOLUMES, GroupSnapshot


class NewGroupSnapshot(Described, kw_only=True):
    group_id: str


def create(ctx: Context[VolumeService], new: NewGroupSnapshot) -> GroupSnapshot:
    service, tx = ctx.service, ctx.tx
    require_available(group := ctx.owned(GROUPS, new.group_id))
    if not (members := VOLUMES.all(tx, group_id=group.id)):
        raise Invalid(f"Group {group.id} has no volumes to take snapshots of.")
    whole = GroupSnapshot(
        project_id=group.project_id,
        status="creating",
        group_type_id=group.group_type_id,
        **structs.asdict(new),
    )
    whole = service.engine.create(tx, operations.create_group_snapshot, whole)
    for volume in members:
        labels = Labelled(name=new.name, description=new.description)
        snapshot = snapshots.draft(ctx, volume, labels, volume.size)
        placing.require_room(service, tx, volume.pool, snapshot.size)
        SNAPSHOTS.insert(tx, structs.replace(snapshot, group_snapshot_id=whole.id))
    return whole


def delete(ctx: Context[VolumeService], group_snapshot_id: str) -> None:
    service, tx, whole = ctx.service, ctx.tx, ctx.owned(GROUP_SNAPSHOTS, group_snapshot_id)
    service.engine.start(tx, operations.delete_group_snapshot, whole)
    for snapshot in SNAPSHOTS.all(tx, SNAPSHOTS.c.status != "deleting", group_snapshot_id=whole.id):
        snapshots.begin_deleting(service, tx, snapshot)
