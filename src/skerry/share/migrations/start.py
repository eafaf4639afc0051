"""Starting a migration: checking the request, and filling the target."""

from collections.abc import Container
from dataclasses import replace

import sqlalchemy as sa
from msgspec import Struct, structs

from skerry.core import counters, messages
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid, NoValidHost, as_invalid
from skerry.core.fields import Flag, Name, boolean
from skerry.core.operations import operation, step, waiting_step
from skerry.explain import decisions
from skerry.share.backends import has_two_passes
from skerry.share.driver_values import backend_instance
from skerry.share.extra_specs import (
    enabled_features,
    handles_servers,
    replication_type_of,
    require_size_in_range,
)
from skerry.share.instance_sync.data import send_data
from skerry.share.instance_sync.freeze import freeze
from skerry.share.jobs import ShareJob
from skerry.share.migrations.host_assisted import (
    copy_files,
    needs_host_assistance,
    obstacle_to_copy,
)
from skerry.share.migrations.steps import migration_pair, undo_migration
from skerry.share.networks.lookup import get_usable_network, network_id_for_type
from skerry.share.replicas.create import assign_pool, replica_row
from skerry.share.scheduler.choose_pool import named_pool, pool_vetoes, share_demand
from skerry.share.scheduler.constraints import PoolConstraints
from skerry.share.scheduler.hints import migration_constraints
from skerry.share.scheduler.servers import require_share_server
from skerry.share.scheduler.zones import allowed_zones
from skerry.share.servers.steps import wait_for_server
from skerry.share.service import ShareService
from skerry.share.shares.lookup import (
    get_changeable_share,
    require_idle,
    require_one_instance,
    require_qos_type,
)
from skerry.share.tables import REPLICAS, SHARE_LIFECYCLE, SHARE_TYPES, SHARES, SNAPSHOTS, Share
from skerry.storage.types import StorageType

_GUARANTEES = ("writable", "preserve_metadata", "preserve_snapshots", "nondisruptive")


class NewMigration(Struct):
    host: Name
    writable: Flag
    preserve_metadata: Flag
    preserve_snapshots: Flag
    nondisruptive: Flag
    force_host_assisted_migration: Flag | None = False
    new_share_type_id: str | None = None
    new_share_network_id: str | None = None
    force: Flag = False  # Move the share even if that breaks scheduler hints.


def start_migration(
    ctx: Context[ShareService],
    share_id: str,
    new: NewMigration,
    *,
    check_type_zones: bool = True,
    moving_along: Container[str] = (),
) -> bool:
    """Start a migration. Return false if it is already done, because only the share's type changes.

    As in Manila, a pool that does not suit the share is no error in the reply. The share gets the
    task state `migration_error`, and its owner a message. `moving_along` has the ids of rows that
    need the share, and will follow it.
    """
    service, tx, share = ctx.service, ctx.tx, get_changeable_share(ctx, share_id)
    guarantees = [name for name in _GUARANTEES if boolean(getattr(new, name), name)]
    by_host = boolean(new.force_host_assisted_migration or False, "force_host_assisted_migration")
    if by_host and guarantees:
        raise Invalid(f"A host-assisted migration cannot promise '{guarantees[0]}'.")
    require_one_instance(ctx, share)
    require_idle(ctx, share)
    if share.group_id:
        raise Invalid(f"Share {share.id} is in a share group, so it cannot be migrated.")
    pool = named_pool(service, tx, new.host)
    moved, share_type = _after_migration(ctx, share, new)
    types_to_check = [share_type] if check_type_zones else []
    allowed_zones(tx, types_to_check, moved.share_network_id, pool.zone)
    ends = backend_instance(service, tx, share).backend, service.backend(pool.name)
    by_host = by_host or needs_host_assistance(share, *ends)
    _require_snapshots_can_follow(ctx, share, moved, by_host=by_host)
    service.quota.admit(tx, counters.difference(SHARES.charges(share), SHARES.charges(moved)))

    stays = (pool.name, moved.share_network_id) == (share.pool, share.share_network_id)
    force = boolean(new.force, "force")
    constraints = PoolConstraints() if force else migration_constraints(tx, share)
    require_share_server(service, tx, moved.share_network_id, constraints)
    wanted = share_demand(tx, moved, 0 if stays else share.size, None)
    is_read_only = by_host and not has_two_passes(*ends)
    try:
        decisions.choose(
            tx, share.id, [pool], replace(wanted, vetoes=pool_vetoes(tx, constraints, [pool]))
        )
        if impossible := [name for name in guarantees if is_read_only or name == "nondisruptive"]:
            raise NoValidHost(f"These back ends cannot migrate with '{impossible[0]}'.")
        if not stays and (obstacle := obstacle_to_copy(*ends)):
            raise NoValidHost(obstacle)
    except NoValidHost as error:
        SHARES.update(tx, share, task_state="migration_error")
        messages.create(tx, "share.migrate", SHARES.noun, share, str(error))
        return True
    if stays:
        _change_type_in_place(tx, share, share_type)
        return False
    if share.other_clients:
        text = "At the new place, only the share's access rules will admit clients, and not: "
        messages.warn(
            tx, "share.migrate", SHARES.noun, share, f"{text}{', '.join(share.other_clients)}."
        )
    target = assign_pool(service, tx, replica_row(moved, "migrating_to"), pool)
    if target.has_default_name:
        text = "The share stays on its server, so its new export cannot have its mount point name."
        messages.warn(tx, "share.migrate", SHARES.noun, share, text)
    REPLICAS.insert(tx, structs.replace(target, migration="host" if by_host else "driver"))
    task_state = "data_copying_in_progress" if by_host else "migration_driver_in_progress"
    service.dependents.require_none(tx, share, Change.REPLACE, besides=moving_along)
    service.engine.start(tx, start_migration_operation, share, task_state=task_state)
    return True


def _after_migration(
    ctx: Context[ShareService], share: Share, new: NewMigration
) -> tuple[Share, StorageType]:
    """Return the share as it will be, with its new type and share network, and that type."""
    with as_invalid():
        share_type = SHARE_TYPES.get(ctx.tx, ctx.caller, new.new_share_type_id or share.type_id)
        kept = share.share_network_id if handles_servers(share_type.extra_specs) else None
        if new.new_share_network_id and new.new_share_network_id != share.share_network_id:
            with ctx.as_owner(share) as owner:
                get_usable_network(owner, new.new_share_network_id)
        network_id = network_id_for_type(ctx, new.new_share_network_id or kept, share_type)
    moved = structs.replace(share, type_id=share_type.id, share_network_id=network_id)
    if share_type.id != share.type_id:
        require_qos_type(ctx, share_type)
        require_size_in_range(share_type.extra_specs, share.size)
    if share_type.id != share.type_id or share.lacks:
        replication_type = share_type.extra_specs.get("replication_type")
        features = enabled_features(share_type.extra_specs)
        moved = structs.replace(moved, features=features, replication_type=replication_type)
    return moved, share_type


def _change_type_in_place(tx: Transaction, share: Share, share_type: StorageType) -> None:
    share = SHARES.update(tx, share, task_state="migration_success")
    if share_type.id == share.type_id:
        return
    SHARES.update(
        tx,
        share,
        type_id=share_type.id,
        features=enabled_features(share_type.extra_specs, share.lacks),
        replication_type=replication_type_of(share_type.extra_specs, share.lacks),
    )
    for snapshot in SNAPSHOTS.all(tx, share_id=share.id):
        SNAPSHOTS.update(tx, snapshot, type_id=share_type.id)


def _require_snapshots_can_follow(
    ctx: Context[ShareService], share: Share, moved: Share, *, by_host: bool
) -> None:
    if not SNAPSHOTS.first(ctx.tx, share_id=share.id):
        return
    if by_host:
        raise Conflict(f"Share {share.id} has snapshots, which a host-assisted migration loses.")
    if changed := sorted(set(share.features) ^ set(moved.features)):
        raise Conflict(f"Share {share.id} has snapshots, so its {changed[0]} cannot change.")
    is_clone = SHARES.c.snapshot_id.in_(
        sa.select(SNAPSHOTS.c.id).where(SNAPSHOTS.c.share_id == share.id)
    )
    if clone := SHARES.first(ctx.tx, is_clone, status="creating"):
        raise Conflict(f"Share {clone.id} is still being made from one of the share's snapshots.")


@operation(
    "share.migrate.v1",
    SHARE_LIFECYCLE,
    during="migrating",
    failed="available",
    undo=undo_migration,
)
def start_migration_operation(job: ShareJob) -> None:
    """Fill the target. The share then stays `migrating` until it is completed or cancelled."""
    if await_target(job) == "host":
        freeze(job)
    fill(job)


@waiting_step
def await_target(job: ShareJob) -> str | None:
    """Wait for the target's share server. Return "host" if the files are copied in one pass."""
    pair = migration_pair(job)
    wait_for_server(job, pair.replica.share_server_id)
    return (
        None if has_two_passes(pair.active.backend, pair.other.backend) else pair.replica.migration
    )


@step
def fill(job: ShareJob) -> None:
    """Copy the share's data to the target. That ends the first phase of the migration."""
    pair = migration_pair(job)
    by_host = pair.replica.migration == "host"
    if by_host:
        copy_files(pair)
    else:
        send_data(pair)
    with job.write() as (tx, share):
        REPLICAS.update(tx, REPLICAS.get(tx, pair.replica.id), synced_at=tx.now)
        task_state = "data_copying_completed" if by_host else "migration_driver_phase1_done"
        SHARE_LIFECYCLE.settle(tx, share, "migrating", task_state=task_state)
