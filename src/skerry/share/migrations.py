"""Moving a share to another pool: a second instance is filled, and then takes over."""

from dataclasses import replace

import sqlalchemy as sa
from msgspec import Struct, structs

from skerry.core import counters, messages
from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid, NoValidHost, as_invalid
from skerry.core.fields import Flag, Name, boolean
from skerry.explain import decisions
from skerry.share import hints, networks, operations, placing, replicas, shares, specs
from skerry.share.located import locate
from skerry.share.service import ShareService
from skerry.share.tables import REPLICAS, SHARE_TYPES, SHARES, SNAPSHOTS, Replica, Share
from skerry.storage.types import StorageType

TASK_STATES = (
    *("migration_starting", "migration_in_progress", "migration_completing", "migration_success"),
    *("migration_error", "migration_cancelled", "migration_cancel_in_progress"),
    *("migration_driver_starting", "migration_driver_in_progress", "migration_driver_phase1_done"),
    *("data_copying_starting", "data_copying_in_progress", "data_copying_completing"),
    *("data_copying_completed", "data_copying_cancelled", "data_copying_error"),
)
_DEMANDS = ("writable", "preserve_metadata", "preserve_snapshots", "nondisruptive")


class NewMigration(Struct):
    host: Name
    writable: Flag
    preserve_metadata: Flag
    preserve_snapshots: Flag
    nondisruptive: Flag
    force_host_assisted_migration: Flag | None = False
    new_share_type_id: str | None = None
    new_share_network_id: str | None = None
    force: Flag = False  # Even against scheduler hints.


def start(
    ctx: Context[ShareService], share_id: str, new: NewMigration, *, type_limits_zones: bool = True
) -> bool:
    """Return whether there is anything to move."""
    service, tx, share = ctx.service, ctx.tx, ctx.owned(SHARES, share_id)
    demanded = [name for name in _DEMANDS if boolean(getattr(new, name), name)]
    by_host = boolean(new.force_host_assisted_migration or False, "force_host_assisted_migration")
    if by_host and demanded:
        raise Invalid(f"A host-assisted migration cannot promise '{demanded[0]}'.")
    shares.require_one_instance(ctx, share)
    shares.require_settled(ctx, share)
    if share.group_id:
        raise Invalid(f"Share {share.id} is in a share group, so it cannot be migrated.")
    pool = placing.named_pool(service, tx, new.host)
    moved, share_type = _as_moved(ctx, share, new)
    limiting = [share_type] if type_limits_zones else []
    placing.allowed_zones(tx, limiting, moved.share_network_id, pool.zone)
    by_host = by_host or not locate(service, tx, share).backend.can_send_to(
        service.backend(pool.name)
    )
    _require_snapshots_can_follow(ctx, share, moved, by_host=by_host)
    service.quota.admit(tx, counters.difference(SHARES.charges(share), SHARES.charges(moved)))

    stays = (pool.name, moved.share_network_id) == (share.pool, share.share_network_id)
    wishes = placing.Wishes() if boolean(new.force, "force") else hints.of_moving(tx, share)
    wanted = placing.demand(tx, moved, 0 if stays else share.size, None)
    try:
        decisions.choose(tx, share.id, [pool], replace(wanted, vetoes=wishes.vetoes([pool])))
        if unkept := [name for name in demanded if by_host or name == "nondisruptive"]:
            raise NoValidHost(f"These back ends cannot migrate with '{unkept[0]}'.")
    except NoValidHost as error:
        SHARES.update(tx, share, task_state="migration_error")
        messages.leave(tx, "share.migrate", SHARES.noun, share, str(error))
        return True
    if stays:
        kind = {name: getattr(moved, name) for name in ("type_id", "features", "replication_type")}
        SHARES.update(tx, share, task_state="migration_success", **kind)
        for snapshot in SNAPSHOTS.all(tx, share_id=share.id):
            SNAPSHOTS.update(tx, snapshot, type_id=moved.type_id)
        return False
    target = replicas.placed(service, tx, replicas.row_for(moved, "migrating_to"), pool)
    REPLICAS.insert(tx, structs.replace(target, migration="host" if by_host else "driver"))
    task_state = "data_copying_in_progress" if by_host else "migration_driver_in_progress"
    service.engine.start(tx, operations.migrate_share, share, task_state=task_state)
    return True


def complete(ctx: Context[ShareService], share_id: str) -> None:
    share = ctx.owned(SHARES, share_id)
    target = _target(ctx, share)
    if share.status != "migrating" or share.operation_id or target.synced_at is None:
        raise Invalid(f"The migration of share {share.id} is not waiting to be completed.")
    operation = operations.complete_migration
    ctx.service.engine.start(ctx.tx, operation, share, task_state="migration_completing")


def cancel(ctx: Context[ShareService], share_id: str) -> None:
    _target(ctx, share := ctx.owned(SHARES, share_id))
    if share.operation_id and share.task_state == "migration_completing":
        raise Invalid(f"The migration of share {share.id} is already being completed.")
    operation = operations.cancel_migration
    ctx.service.engine.start(ctx.tx, operation, share, task_state="migration_cancel_in_progress")


def progress(ctx: Context[ShareService], share: Share) -> int:
    """Return a percentage, which counts the share's data and each snapshot as one part."""
    if share.task_state is None:
        raise Invalid(f"Share {share.id} has not been migrated.")
    target = REPLICAS.first(ctx.tx, share_id=share.id, status="migrating_to")
    if target is None:
        return 100 if share.task_state == "migration_success" else 0
    if target.synced_at:
        return 100
    copied = [target.id in each.copies for each in SNAPSHOTS.all(ctx.tx, share_id=share.id)]
    return 100 * (sum(copied) + any(copied)) // (len(copied) + 1)


def reset_task_state(ctx: Context[ShareService], share_id: str, task_state: str | None) -> None:
    share = ctx.owned(SHARES, share_id)
    if task_state not in (None, *TASK_STATES):
        raise Invalid(f"The task state must be one of {', '.join(TASK_STATES)}, or null.")
    SHARES.update(ctx.tx, share, task_state=task_state)


def _target(ctx: Context[ShareService], share: Share) -> Replica:
    moving = REPLICAS.c.migration.is_not(None)  # A replica may have been reset to this status.
    if (target := REPLICAS.first(ctx.tx, moving, share_id=share.id, status="migrating_to")) is None:
        raise Invalid(f"Share {share.id} is not being migrated.")
    return target


def _as_moved(
    ctx: Context[ShareService], share: Share, new: NewMigration
) -> tuple[Share, StorageType]:
    with as_invalid():
        kind = SHARE_TYPES.get(ctx.tx, ctx.caller, new.new_share_type_id or share.type_id)
        kept = share.share_network_id if specs.handles_servers(kind.extra_specs) else None
        if new.new_share_network_id and new.new_share_network_id != share.share_network_id:
            with ctx.as_owner(share) as owner:
                networks.get_usable(owner, new.new_share_network_id)
        network_id = networks.for_type(ctx, new.new_share_network_id or kept, kind)
    moved = structs.replace(share, type_id=kind.id, share_network_id=network_id)
    if kind.id != share.type_id:
        specs.require_size(kind.extra_specs, share.size)
        replication_type = kind.extra_specs.get("replication_type")
        features = specs.features(kind.extra_specs)
        moved = structs.replace(moved, features=features, replication_type=replication_type)
    return moved, kind


def _require_snapshots_can_follow(
    ctx: Context[ShareService], share: Share, moved: Share, *, by_host: bool
) -> None:
    if not SNAPSHOTS.first(ctx.tx, share_id=share.id):
        return
    if by_host:
        raise Conflict(f"Share {share.id} has snapshots, which a host-assisted migration loses.")
    if changed := sorted(set(share.features) ^ set(moved.features)):
        raise Conflict(f"Share {share.id} has snapshots, so its {changed[0]} cannot change.")
    busy = SHARES.c.snapshot_id.in_(
        sa.select(SNAPSHOTS.c.id).where(SNAPSHOTS.c.share_id == share.id)
    )
    if clone := SHARES.first(ctx.tx, busy, status="creating"):
        raise Conflict(f"Share {clone.id} is still being made from one of the share's snapshots.")
