"""The btrfs driver's calls that allow and deny access, through Ganesha or Samba."""

from skerry.core.errors import DriverError
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.shares import BtrfsShares, daemon_for
from skerry.share.drivers.protocol import Granted, Rule, Server


class BtrfsAccess(BtrfsShares):
    def allow(self, target_id: str, wanted: Granted, server: Server | None) -> Granted:
        rule = wanted.rule
        with self._locked(server) as local:
            entry = local.record.get(target_id)
            is_new_level = any(each.is_other_level_of(rule) for each in entry.rules)
            local.record.set_rule(entry, rule, allowed=True, password=wanted.key)
            # A narrower read-only rule takes rights from clients that are connected.
            evict = is_new_level or (rule.level == "ro" and len(entry.rules) > 1)
            daemon_for(local, entry).export(entry, evict=evict, changed=rule)
            self._ledger.save(local.record)
            return local.record.granted(rule)

    def deny(self, target_id: str, rule: Rule, server: Server | None) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record and (entry := record.find(target_id)):
                record.set_rule(entry, rule, allowed=False)
                try:
                    daemon = daemon_for(LocalServer(self._backend, record), entry)
                    daemon.export(entry, evict=True, changed=rule)
                except DriverError as error:
                    raise DriverError(f"Access for {rule.to} is not revoked. {error}") from None
                self._ledger.save(record)
