"""Giving a share's access rules to its other instances, and to snapshots that inherit them."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from msgspec import structs

from skerry.core.database import Transaction
from skerry.core.errors import DriverError, SkerryError, Unavailable
from skerry.share.driver_values import BackendInstance, driver_rule, other_backend_instances
from skerry.share.drivers.protocol import Granted, Rule
from skerry.share.instance_sync.pair import InstancePair, load_pair
from skerry.share.instance_sync.state import record_sync_failure
from skerry.share.service import ShareService
from skerry.share.tables import (
    IN_FORCE,
    LOCKS,
    REMOVING,
    REPLICAS,
    RULES,
    SHARES,
    SNAPSHOTS,
    AccessRule,
    Snapshot,
    inherits_access,
    rules_enforced_by,
)

log = logging.getLogger(__name__)


def access_lock(service: ShareService, share_id: str) -> AbstractContextManager[None]:
    """Lock a share's rules. While this is held, the rows say exactly which are in force."""
    return service.engine.locks.hold(f"{share_id}/access")


@contextmanager
def hiding_clients(service: ShareService, **locked: str) -> Iterator[None]:
    """Keep a driver's error from users if it may name a hidden client. `locked` selects locks."""
    try:
        yield
    except DriverError as error:
        with service.db.read() as tx:
            if not (lock := LOCKS.first(tx, action="show", **locked)):
                raise
        log.warning("A change of access to share %s failed: %s", lock.share_id, error)
        text = "The back end failed. A rule is hidden, so the reason is only in Skerry's log."
        raise type(error)(text) from None


def mirror_rules(pair: InstancePair, new_rule: AccessRule | None = None) -> dict[str, str | None]:
    """Make the other instance and its snapshots enforce the rules in force, and no others.

    `new_rule` is one that is about to become active. The caller holds the `access_lock`. Return the
    access keys that the other instance has, by the id of their rule.
    """
    with pair.service.db.read() as tx:
        share = SHARES.get(tx, pair.replica.share_id)
        rules = {
            rule.id: _as_rule_of(tx, pair.replica.project_id, rule)
            for rule in (*RULES.all(tx, share_id=share.id, status=IN_FORCE), new_rule)
            if rule
        }
        snapshots = SNAPSHOTS.all(tx, share_id=share.id)
    keys: dict[str, str | None] = {}
    with hiding_clients(pair.service, share_id=share.id):
        for snapshot in (None, *snapshots):
            wanted = rules_enforced_by(share, snapshot, rules.values())
            keys |= _enforce(pair.other, snapshot, wanted)
    return keys


def known_key(tx: Transaction, project_id: str, access_to: str) -> str | None:
    """Return a user's password. It is the same throughout a project, and so on every replica."""
    has_key = RULES.c.access_key.is_not(None)
    found = RULES.first(tx, has_key, project_id=project_id, access_to=access_to)
    return found.access_key if found else None


def _as_rule_of(tx: Transaction, project_id: str, rule: AccessRule) -> AccessRule:
    """In a transfer, a password must not follow its rule: it opens its project's other shares."""
    if rule.project_id == project_id:
        return rule
    return structs.replace(rule, access_key=known_key(tx, project_id, rule.access_to))


def _enforce(
    instance: BackendInstance, snapshot: Snapshot | None, rules: Iterable[AccessRule]
) -> dict[str, str | None]:
    """Make an instance, or its copy of a snapshot, admit exactly these. Return their keys."""
    target_id = instance.snapshot(snapshot).id if snapshot else instance.share.id
    if (granted := instance.backend.freezing().access(target_id, instance.server)) is None:
        return {}
    enforced, wanted = dict(granted), {driver_rule(rule): rule for rule in rules}
    for surplus in enforced.keys() - wanted.keys():
        instance.driver.deny(target_id, surplus, instance.server)
    for rule, row in wanted.items():
        if rule not in enforced:
            grant = Granted(rule, row.access_key)
            enforced[rule] = instance.driver.allow(target_id, grant, instance.server).key
    return {row.id: enforced[rule] for rule, row in wanted.items()}


def inherit_rules(
    service: ShareService,
    instance: BackendInstance,
    snapshot: Snapshot,
    new_rule: AccessRule | None = None,
) -> None:
    """Give a snapshot any rules that it inherits. The caller holds the `access_lock`."""
    with service.db.read() as tx:
        if not inherits_access(share := SHARES.get(tx, snapshot.share_id), snapshot):
            return
        rules = [*RULES.all(tx, share_id=share.id, status=IN_FORCE), *filter(None, [new_rule])]
    try:
        with hiding_clients(service, share_id=share.id):
            _enforce(instance, snapshot, rules_enforced_by(share, snapshot, rules))
    except DriverError:
        with service.db.read() as tx:
            current = SNAPSHOTS.find(tx, snapshot.id)
        if current and current.status not in (*REMOVING, "error_deleting"):
            raise


def deny_on(service: ShareService, instance: BackendInstance, rule: AccessRule) -> None:
    """Take a rule off an instance, and off those of its snapshots that enforce it."""
    for target_id, denied in _places_of(service, instance, rule):
        instance.driver.deny(target_id, denied, instance.server)


def _places_of(
    service: ShareService, instance: BackendInstance, rule: AccessRule
) -> list[tuple[str, Rule]]:
    """Return the driver's id of all that may enforce a rule, each with the rule as it has it."""
    with service.db.read() as tx:
        share = SHARES.get(tx, rule.share_id)
        snapshots = SNAPSHOTS.all(tx, share_id=share.id)
    # A change of level that was cut short may have left either.
    levels = filter(None, (rule.access_level, rule.wanted_level))
    forms = [structs.replace(rule, access_level=level) for level in levels]
    return [
        (instance.snapshot(snapshot).id if snapshot else instance.share.id, driver_rule(each))
        for snapshot in (None, *snapshots)
        for each in rules_enforced_by(share, snapshot, forms)
    ]


def mirror_rules_to_replicas(
    service: ShareService, share_id: str, new_rule: AccessRule | None = None
) -> None:
    """Give every replica the share's rules. One that fails is synced later, and blocks nothing."""
    with service.db.read() as tx:
        live = REPLICAS.all(tx, REPLICAS.c.pool.is_not(None), share_id=share_id, migration=None)
    for replica in live:
        try:
            mirror_rules(load_pair(service, replica.id), new_rule)
        except (SkerryError, OSError) as error:
            with service.db.write() as tx:
                if found := REPLICAS.find(tx, replica.id):
                    reason = f"The replica lacks the share's latest access rules. {error}"
                    REPLICAS.update(tx, record_sync_failure(tx, found, reason), due_at=tx.now)


def deny_on_other_instances(service: ShareService, rule: AccessRule) -> None:
    """Revoke a rule on every other instance, and raise if one of them goes on enforcing it.

    That includes an instance which a migration could not delete. One whose node is unreachable is
    skipped, since its next sync revokes the rule. The caller holds the `access_lock`.
    """
    with service.db.read() as tx:
        others = other_backend_instances(service, tx, SHARES.get(tx, rule.share_id))
    for replica, instance in others:
        try:
            for target_id, denied in _places_of(service, instance, rule):
                # The rule is denied even if the driver does not list it, because a rebuilt ledger
                # lacks a rule whose earlier revocation failed.
                if instance.backend.freezing().access(target_id, instance.server) is not None:
                    instance.driver.deny(target_id, denied, instance.server)
        except Unavailable:
            continue
        except DriverError as error:
            raise DriverError(
                f"Access is not revoked on the share's instance {replica.id}. {error}"
            ) from None
