"""Accepting a transfer, which gives the share and its snapshots to the caller's project.

Without share networks, a driver that serves from its own node has a hidden server for each project,
with file systems and passwords of its own. So the share moves to the new project's server, as in a
migration, and gets a new export path. The new project has the share from the moment that it
accepts, and loses it again if that move fails.
"""

from collections import Counter

from msgspec import Struct, structs

from skerry.core import counters, messages
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, NoValidHost, as_invalid, translate_error
from skerry.core.fields import Flag, Name, boolean
from skerry.core.lifecycle import first_held
from skerry.core.operations import operation, step, waiting_step
from skerry.placement.scheduler import Demand, choose
from skerry.share.access.deny import deny_access_operation
from skerry.share.instance_sync.data import send_data
from skerry.share.instance_sync.freeze import freeze, thaw
from skerry.share.jobs import ShareJob
from skerry.share.migrations.lookup import IS_TARGET
from skerry.share.migrations.steps import migration_pair
from skerry.share.replicas.create import assign_pool, replica_row
from skerry.share.replicas.delete import delete_replica_operation
from skerry.share.replicas.promote import swap_active_instance, switching_over
from skerry.share.scheduler.hints import HINT_KEYS, remove_from_hints
from skerry.share.servers.steps import wait_for_server
from skerry.share.service import ShareService
from skerry.share.shares.lookup import require_size_allowed
from skerry.share.shares.ownership import cancel_transfer, set_owner
from skerry.share.tables import (
    REPLICAS,
    RULES,
    SERVERS,
    SHARE_LIFECYCLE,
    SHARE_TYPES,
    SHARES,
    SNAPSHOTS,
    TRANSFERS,
    Share,
    Transfer,
)
from skerry.share.transfers.create import require_transferable
from skerry.storage import transfer_keys
from skerry.storage.pools import GIB_UNIT


class Acceptance(Struct):
    auth_key: Name
    clear_access_rules: Flag | None = False


def accept_transfer(ctx: Context[ShareService], transfer_id: str, body: Acceptance) -> None:
    tx, caller = ctx.tx, ctx.caller
    transfer = _get_open_transfer(tx, transfer_id, body.auth_key)
    clears_rules = boolean(body.clear_access_rules or False, "clear_access_rules")
    require_transferable(ctx, share := SHARES.get(tx, transfer.share_id))
    if not SHARE_TYPES.table.first(tx, SHARE_TYPES.open_to(caller.project_id), id=share.type_id):
        raise Invalid("The share's type is not open to this project.")
    _require_quota(ctx, share)
    share = set_owner(tx, share, caller.project_id, caller.user_id)
    if (
        share.share_server_id
        and SERVERS.get(tx, share.share_server_id).project_id != caller.project_id
    ):
        _add_target(ctx, share)
    elif clears_rules and share.other_clients:
        raise Invalid("The share has clients that no rule names, so its access cannot be cleared.")
    TRANSFERS.update(
        tx, transfer, destination_project_id=caller.project_id, clears_rules=clears_rules
    )
    ctx.service.engine.start(tx, accept_transfer_operation, share)


def _get_open_transfer(tx: Transaction, transfer_id: str, key: str) -> Transfer:
    with as_invalid():
        transfer = TRANSFERS.get(tx, transfer_id)
    transfer_keys.require_key(key, transfer.key_hash)
    if transfer.destination_project_id:
        raise Invalid(f"Transfer {transfer.id} has already been accepted.")
    if transfer.expires_at <= tx.now:
        raise Invalid(f"Transfer {transfer.id} has expired.")
    return transfer


def _require_quota(ctx: Context[ShareService], share: Share) -> None:
    owner = {"project_id": ctx.caller.project_id, "user_id": ctx.caller.user_id}
    require_size_allowed(ctx, given := structs.replace(share, **owner), share.size)
    growth = Counter(counters.difference(SHARES.charges(share), SHARES.charges(given)))
    for snapshot in SNAPSHOTS.all(ctx.tx, share_id=share.id):
        after = SNAPSHOTS.charges(structs.replace(snapshot, **owner))
        growth.update(counters.difference(SNAPSHOTS.charges(snapshot), after))
    ctx.service.quota.admit(ctx.tx, growth)


def _add_target(ctx: Context[ShareService], share: Share) -> None:
    """Add the instance on the new project's server. Its pool must have room for both meanwhile."""
    same_pool = [each for each in ctx.service.pools.candidates(ctx.tx) if each.name == share.pool]
    with translate_error(NoValidHost, Invalid):
        pool = choose(same_pool, Demand({GIB_UNIT: share.size}))
    target = assign_pool(ctx.service, ctx.tx, replica_row(share, "migrating_to"), pool)
    REPLICAS.insert(ctx.tx, structs.replace(target, migration="driver"))


def _undo(job: ShareJob) -> None:
    take_back(job)
    thaw(job)


@operation(
    "share.transfer.accept.v1",
    SHARE_LIFECYCLE,
    during="awaiting_transfer",
    failed="available",
    undo=_undo,
)
def accept_transfer_operation(job: ShareJob) -> None:
    if await_target(job):
        send(job)
        freeze(job)
        send(job)
        cut_over(job)
    else:
        hand_over(job)
    finish(job)


@waiting_step
def await_target(job: ShareJob) -> bool:
    """Wait for the new project's server. Return false if the share need not move."""
    with job.read() as (tx, share):
        target = REPLICAS.first(tx, IS_TARGET, share_id=share.id)
    if target:
        wait_for_server(job, target.share_server_id)
    return target is not None


@step
def send(job: ShareJob) -> None:
    send_data(migration_pair(job))


@step
def cut_over(job: ShareJob) -> None:
    """Make the copy on the new project's server the share, and start deleting the old one."""
    with job.read() as (tx, share):
        if (transfer := TRANSFERS.first(tx, share_id=share.id)) is None:
            return
    pair = migration_pair(job)
    target = pair.other
    served = target.backend.replicating().promote(target.share, pair.replica.link, target.server)
    with switching_over(pair, served, with_rules=not transfer.clears_rules) as tx:
        if transfer.clears_rules:  # The copy has none, and the old export goes with its data.
            RULES.delete_all(tx, share_id=share.id)
        share, source = swap_active_instance(tx, job.record(tx), REPLICAS.get(tx, pair.replica.id))
        job.service.engine.start(tx, delete_replica_operation, source)
        _complete(tx, share, transfer)


@step
def hand_over(job: ShareJob) -> None:
    """Complete the transfer of a share that stays where it is."""
    with job.write() as (tx, share):
        if transfer := TRANSFERS.first(tx, share_id=share.id):
            _complete(tx, share, transfer)
            for rule in RULES.all(tx, share_id=share.id) if transfer.clears_rules else ():
                job.service.engine.start(tx, deny_access_operation, rule)


def _complete(tx: Transaction, share: Share, transfer: Transfer) -> None:
    """Cut the share's last ties to its former project. From here on there is no way back."""
    for rule in RULES.all(tx, share_id=share.id):
        key = rule.access_key if rule.status == "active" else None
        RULES.update(tx, rule, project_id=share.project_id, access_key=key)
    remove_from_hints(tx, share)
    metadata = {key: value for key, value in share.metadata.items() if key not in HINT_KEYS}
    SHARES.update(tx, share, metadata=metadata)
    TRANSFERS.delete(tx, transfer)


@waiting_step
def finish(job: ShareJob) -> None:
    """Wait until the old export and the cleared rules are gone, and make the share available."""
    job.wait_for(
        lambda tx: first_held([*REPLICAS.all(tx, share_id=job.id), *RULES.all(tx, share_id=job.id)])
    )
    with job.write() as (tx, share):
        SHARE_LIFECYCLE.settle(tx, share, "available")


@step
def take_back(job: ShareJob) -> None:
    """Return the share to its former project, unless the transfer is complete."""
    with job.write() as (tx, share):
        for target in REPLICAS.all(tx, share_id=share.id, status="migrating_to"):
            job.service.engine.start(tx, delete_replica_operation, target)
        if cancel_transfer(tx, share).project_id != share.project_id:
            text = "The transfer failed, and the share is back in the project that offered it."
            messages.create(tx, "share.transfer.accept", SHARES.noun, share, text)
