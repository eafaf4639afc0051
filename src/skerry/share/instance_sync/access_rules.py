"""Giving a share's other instances the access rules of its active one."""

from contextlib import AbstractContextManager

from skerry.core.errors import DriverError, SkerryError, Unavailable
from skerry.share.driver_values import driver_rule, other_backend_instances
from skerry.share.drivers.protocol import Granted
from skerry.share.instance_sync.pair import InstancePair, load_pair
from skerry.share.instance_sync.state import record_sync_failure
from skerry.share.service import ShareService
from skerry.share.tables import REPLICAS, RULES, SHARES, SNAPSHOTS, AccessRule


def access_lock(service: ShareService, share_id: str) -> AbstractContextManager[None]:
    """Lock a share's rules. While this is held, the `active` ones are exactly those in force."""
    return service.engine.locks.hold(f"{share_id}/access")


def mirror_rules(pair: InstancePair, new_rule: AccessRule | None = None) -> dict[str, str | None]:
    """Make the other instance and its snapshots enforce the active rules, and no others.

    `new_rule` is one that is about to become active. The caller holds the `access_lock`. Return the
    access keys that the other instance has, by the id of their rule.
    """
    instance, share_id = pair.other, pair.replica.share_id
    with pair.service.db.read() as tx:
        rules = [*RULES.all(tx, share_id=share_id, status="active"), *filter(None, [new_rule])]
        snapshots = SNAPSHOTS.all(tx, share_id=share_id)
    # The id that the driver knows, by the `snapshot_id` that a rule for it has.
    targets: dict[str | None, str] = {None: instance.share.id}
    targets |= {each.id: instance.snapshot(each).id for each in snapshots}
    keys: dict[str, str | None] = {}
    for snapshot_id, target_id in targets.items():
        if (granted := instance.backend.freezing().access(target_id, instance.server)) is None:
            continue
        enforced = dict(granted)
        wanted = {driver_rule(rule): rule for rule in rules if rule.snapshot_id == snapshot_id}
        for surplus in enforced.keys() - wanted.keys():
            instance.driver.deny(target_id, surplus, instance.server)
        for rule, row in wanted.items():
            if rule not in enforced:
                grant = Granted(rule, row.access_key)
                enforced[rule] = instance.driver.allow(target_id, grant, instance.server).key
            keys[row.id] = enforced[rule]
    return keys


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
        snapshot = SNAPSHOTS.find(tx, rule.snapshot_id or "")
    for replica, instance in others:
        target_id = instance.snapshot(snapshot).id if snapshot else instance.share.id
        try:
            # The rule is denied even if the driver does not list it, because a rebuilt ledger
            # lacks a rule whose earlier revocation failed.
            if instance.backend.freezing().access(target_id, instance.server) is not None:
                instance.driver.deny(target_id, driver_rule(rule), instance.server)
        except Unavailable:
            continue
        except DriverError as error:
            raise DriverError(
                f"Access is not revoked on the share's instance {replica.id}. {error}"
            ) from None
