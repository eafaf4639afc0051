"""Bringing another instance of a share into line with the active one.

A sync does not replay changes. It compares, and so mends whatever an earlier one missed.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace

from skerry.core import messages
from skerry.core.database import Transaction
from skerry.core.errors import DriverError, SkerryError, Unavailable
from skerry.share import secondaries
from skerry.share.drivers.protocol import Granted, Served, Source
from skerry.share.located import (
    Located,
    locate,
    locate_secondaries,
    rule_of,
    source_for,
    store_copy,
    store_exports,
)
from skerry.share.service import ShareService
from skerry.share.statuses import SNAPSHOT_LIFECYCLE
from skerry.share.tables import (
    REPLICAS,
    RULES,
    SHARES,
    SNAPSHOTS,
    AccessRule,
    Replica,
    Share,
    Snapshot,
)


@dataclass(frozen=True)
class Pair:
    service: ShareService
    replica: Replica
    active: Located
    other: Located

    @classmethod
    def of(cls, service: ShareService, replica_id: str) -> "Pair":
        with service.db.read() as tx:
            share = SHARES.get(tx, (replica := REPLICAS.get(tx, replica_id)).share_id)
            other = locate(service, tx, replica.as_share(share))
            return cls(service, replica, locate(service, tx, share), other)

    def send(self) -> None:
        """Send the data, and the snapshots that either side lacks."""
        active, other, link = self.active, self.other, self.replica.link
        sender, receiver = active.backend.replicating(), other.backend.replicating()
        with self.service.engine.locks.hold(self.replica.id):
            self._rescue()
            known = [path.name for path in receiver.checkpoints(other.share, link, other.server)]
            increment = sender.checkpoint(active.share, link, known, active.server)
            increment = source_for(self.service, other, active, increment)
            receiver.receive(other.share, link, increment, other.server)
            with self.service.db.read() as tx:
                snapshots = SNAPSHOTS.all(tx, share_id=self.replica.share_id)
            for snapshot in snapshots:
                self._copy(snapshot.id, active, other)
                self._copy(snapshot.id, other, active)

    def expose(self, served: Served) -> None:
        """Publish the other instance's export, under the share's rules."""
        with access_lock(self.service, self.replica.share_id):
            self.mirror_access()
        with self.service.db.write() as tx:
            store_exports(tx, self.replica.id, served.export_paths)

    def mirror_access(self, arriving: AccessRule | None = None) -> dict[str, str | None]:
        """Return the keys that the other instance has, by rule. Hold the `access_lock`."""
        at, share_id = self.other, self.replica.share_id
        with self.service.db.read() as tx:
            rules = [*RULES.all(tx, share_id=share_id, status="active"), *filter(None, [arriving])]
            targets: dict[str | None, str] = {None: at.share.id}
            targets |= {
                each.id: at.snapshot(each).id for each in SNAPSHOTS.all(tx, share_id=share_id)
            }
        keys: dict[str, str | None] = {}
        for snapshot_id, target_id in targets.items():
            if (granted := at.backend.copying().access(target_id, at.server)) is None:
                continue
            held = dict(granted)
            wanted = {rule_of(rule): rule for rule in rules if rule.snapshot_id == snapshot_id}
            for surplus in held.keys() - wanted.keys():
                at.driver.deny(target_id, surplus, at.server)
            for rule, row in wanted.items():
                if rule not in held:
                    held[rule] = at.driver.allow(
                        target_id, Granted(rule, row.access_key), at.server
                    ).key
                keys[row.id] = held[rule]
        return keys

    @contextmanager
    def taking_over(self, served: Served) -> Iterator[Transaction]:
        """Make the other instance ready, and yield the transaction that is to make it active."""
        with access_lock(self.service, self.replica.share_id):
            keys = self.mirror_access()
            with self.service.db.write() as tx:
                store_exports(tx, self.replica.id, served.export_paths)
                for rule in RULES.all(tx, RULES.c.id.in_(keys)):
                    RULES.update(tx, rule, access_key=keys[rule.id])
                yield tx

    def _rescue(self) -> None:
        """Keep as a snapshot what an instance took while it was active, and never sent."""
        if not (rescue_id := self.replica.rescue_id):
            return
        active, other, replica = self.active, self.other, self.replica
        other.backend.copying().set_read_only(other.share, other.server, read_only=True)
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
        with self.service.db.write() as tx:
            if served and not SNAPSHOTS.find(tx, rescue_id):
                store_copy(tx, SNAPSHOTS.insert(tx, snapshot), replica.id, served)
                text = f"Writes that had not been replicated are kept in snapshot {rescue_id}."
                share = SHARES.get(tx, replica.share_id)
                messages.leave(tx, "share.replica.sync", SHARES.noun, share, text)
            REPLICAS.update(tx, REPLICAS.get(tx, replica.id), rescue_id=None)

    def _copy(self, snapshot_id: str, source: Located, target: Located) -> None:
        def missing(tx: Transaction) -> Snapshot | None:
            found = SNAPSHOTS.find(tx, snapshot_id)
            if found and source.share.id in found.copies and target.share.id not in found.copies:
                return None if found.in_doubt and "deleting" in found.status else found
            return None

        with self.service.db.read() as tx:
            if missing(tx) is None:
                return
        with self.service.engine.locks.hold(snapshot_id):  # A deletion waits, and finds the copy.
            with self.service.db.read() as tx:
                if (snapshot := missing(tx)) is None:
                    return
            path = source.driver.snapshot_source(source.snapshot(snapshot), source.server)
            sender, receiver = source.backend.replicating(), target.backend.replicating()
            base = sender.checkpoints(source.share, self.replica.link, source.server)[-1]
            sent = source_for(self.service, target, source, Source(path, base))
            served = receiver.receive_snapshot(target.snapshot(snapshot), sent, target.server)
            with self.service.db.write() as tx:
                snapshot = store_copy(tx, SNAPSHOTS.get(tx, snapshot_id), target.share.id, served)
                if target is self.active and snapshot.status == "error":
                    SNAPSHOT_LIFECYCLE.reset(tx, snapshot, "available")
        if target is self.active:
            with access_lock(self.service, self.replica.share_id):
                replace(self, other=target).mirror_access()


def access_lock(service: ShareService, share_id: str) -> AbstractContextManager[None]:
    """While it is held, the rules that are `active` are exactly those that the share enforces."""
    return service.engine.locks.hold(f"{share_id}/access")


def spread_access(service: ShareService, share_id: str, arriving: AccessRule | None = None) -> None:
    """Give every secondary the share's rules. One that is broken does not block the change."""
    with service.db.read() as tx:
        live = REPLICAS.all(tx, REPLICAS.c.pool.is_not(None), share_id=share_id, migration=None)
    for replica in live:
        try:
            Pair.of(service, replica.id).mirror_access(arriving)
        except (SkerryError, OSError) as error:
            with service.db.write() as tx:
                if found := REPLICAS.find(tx, replica.id):
                    reason = f"The replica lacks the share's latest access rules. {error}"
                    REPLICAS.update(tx, secondaries.note_trouble(tx, found, reason), due_at=tx.now)


def withdraw_access(service: ShareService, rule: AccessRule) -> None:
    """Raise if another instance goes on enforcing a rule. Hold the `access_lock`.

    That includes what a migration could not delete. One whose node is away catches up by a sync.
    """
    with service.db.read() as tx:
        others = locate_secondaries(service, tx, SHARES.get(tx, rule.share_id))
        snapshot = SNAPSHOTS.find(tx, rule.snapshot_id or "")
    for replica, at in others:
        target_id = at.snapshot(snapshot).id if snapshot else at.share.id
        try:
            # Listed or not: a ledger that was rebuilt lacks a rule whose revocation had failed.
            if at.backend.copying().access(target_id, at.server) is not None:
                at.driver.deny(target_id, rule_of(rule), at.server)
        except Unavailable:
            continue
        except DriverError as error:
            raise DriverError(
                f"Access is not revoked on the share's instance {replica.id}. {error}"
            ) from None


def thaw(service: ShareService, share: Share) -> None:
    """Let clients write to the active instance again."""
    if share.is_frozen:
        with service.db.read() as tx:
            at = locate(service, tx, share)
        at.backend.copying().set_read_only(at.share, at.server, read_only=False)
        with service.db.write() as tx:
            SHARES.update(tx, SHARES.get(tx, share.id), is_frozen=False)
