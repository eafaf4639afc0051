"""Sending a share's data and snapshots from its active instance to another."""

from dataclasses import replace

from skerry.core import messages
from skerry.share.driver_values import BackendInstance, store_snapshot_copy, with_source_address
from skerry.share.drivers.protocol import Source
from skerry.share.instance_sync.access_rules import access_lock, mirror_rules
from skerry.share.instance_sync.pair import InstancePair
from skerry.share.tables import REPLICAS, SHARES, SNAPSHOT_LIFECYCLE, SNAPSHOTS, Snapshot


def send_data(pair: InstancePair) -> None:
    """Send what has changed since the last checkpoint, and the snapshots that either side lacks."""
    service, active, other, link = pair.service, pair.active, pair.other, pair.replica.link
    sender, receiver = active.backend.replicating(), other.backend.replicating()
    with service.engine.locks.hold(pair.replica.id):
        _save_unsent_writes(pair)
        received = [path.name for path in receiver.checkpoints(other.share, link, other.server)]
        increment = sender.checkpoint(active.share, link, received, active.server)
        increment = with_source_address(service, other, active, increment)
        receiver.receive(other.share, link, increment, other.server)
        with service.db.read() as tx:
            snapshots = SNAPSHOTS.all(tx, share_id=pair.replica.share_id)
        for snapshot in snapshots:
            _copy_snapshot(pair, snapshot.id, active, other)
            _copy_snapshot(pair, snapshot.id, other, active)


def _save_unsent_writes(pair: InstancePair) -> None:
    """If the other instance was active before, keep what it never replicated as a snapshot."""
    active, other, replica = pair.active, pair.other, pair.replica
    if not (rescue_id := replica.rescue_id):
        return
    other.backend.freezing().set_read_only(other.share, other.server, read_only=True)
    sent = active.backend.replicating().checkpoints(active.share, replica.link, active.server)
    snapshot = Snapshot(
        id=rescue_id,
        project_id=replica.project_id,
        user_id=replica.user_id,
        status="error",  # Until it has reached the active instance.
        share_id=replica.share_id,
        type_id=replica.type_id,
        name="unsent-writes",
        description=f"What replica {replica.id} held when it stopped being the active one.",
        size=replica.size,
    )
    served = other.backend.replicating().rescue(
        other.snapshot(snapshot), replica.link, [path.name for path in sent], other.server
    )
    with pair.service.db.write() as tx:
        if served and not SNAPSHOTS.find(tx, rescue_id):
            store_snapshot_copy(tx, SNAPSHOTS.insert(tx, snapshot), replica.id, served)
            text = f"Writes that had not been replicated are kept in snapshot {rescue_id}."
            share = SHARES.get(tx, replica.share_id)
            messages.warn(tx, "share.replica.sync", SHARES.noun, share, text)
        REPLICAS.update(tx, REPLICAS.get(tx, replica.id), rescue_id=None)


def _copy_snapshot(
    pair: InstancePair, snapshot_id: str, source: BackendInstance, target: BackendInstance
) -> None:
    """Copy a snapshot if `source` has it and `target` lacks it, unless it is being deleted."""
    service = pair.service

    def snapshot_to_copy() -> Snapshot | None:
        with service.db.read() as tx:
            found = SNAPSHOTS.find(tx, snapshot_id)
        if found and source.share.id in found.copies and target.share.id not in found.copies:
            return None if found.in_doubt and "deleting" in found.status else found
        return None

    if snapshot_to_copy() is None:
        return
    # A deletion of the snapshot waits for this lock, and then finds the new copy too.
    with service.engine.locks.hold(snapshot_id):
        if (snapshot := snapshot_to_copy()) is None:
            return
        path = source.driver.snapshot_source(source.snapshot(snapshot), source.server)
        sender, receiver = source.backend.replicating(), target.backend.replicating()
        base = sender.checkpoints(source.share, pair.replica.link, source.server)[-1]
        sent = with_source_address(service, target, source, Source(path, base))
        served = receiver.receive_snapshot(target.snapshot(snapshot), sent, target.server)
        with service.db.write() as tx:
            snapshot = store_snapshot_copy(
                tx, SNAPSHOTS.get(tx, snapshot_id), target.share.id, served
            )
            if target is pair.active and snapshot.status == "error":
                SNAPSHOT_LIFECYCLE.reset(tx, snapshot, "available")
    if target is pair.active:  # The snapshot's rules must be applied to its new copy.
        with access_lock(service, pair.replica.share_id):
            mirror_rules(replace(pair, other=target))
