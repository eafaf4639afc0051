"""The `linux` driver's calls that allow and deny access, and make a share read-only."""

from collections.abc import Sequence

from skerry.core.errors import DriverError, Refusal
from skerry.share.drivers.linux.records import LostRecord
from skerry.share.drivers.linux.shares import LinuxShares
from skerry.share.drivers.protocol import Granted, Rule, Server, Share


class LinuxAccess(LinuxShares):
    def allow(self, target_id: str, wanted: Granted, server: Server | None) -> Granted:
        """A user signs in with the password of the machine's own account, so no key is returned."""
        rule = wanted.rule
        with self._managed(server) as managed:
            entry = managed.record.get(target_id)
            if entry.write_access is not None:
                raise Refusal("The share is read-only for a migration.")
            if outage := managed.server.outage(entry.protocol):
                raise Refusal(outage)
            if entry.to_revoke:
                managed.revoke_pending(entry)
            entry.to_revoke = [] if rule in entry.rules else [rule]  # In case the machine is lost.
            kept = [each for each in entry.rules if not each.is_other_level_of(rule)]
            with managed.changing(entry) as (daemon, name):
                try:
                    (daemon.allow if kept == entry.rules else daemon.change_level)(name, rule)
                except Refusal:
                    entry.to_revoke = []
                    raise
                entry.rules, entry.to_revoke = list(dict.fromkeys([*kept, rule])), []
        return Granted(rule, None)

    def deny(self, target_id: str, rule: Rule, server: Server | None) -> None:
        """If this fails, it is tried again whenever the machine answers."""
        with self._required_record(server) as record:
            entry = record.find(target_id)
            if not (file := self._records.path(record.host)).exists():
                raise LostRecord(file, "it is missing")
            if entry is None or rule not in (*entry.rules, *entry.to_revoke):
                return
            entry.to_revoke = list(dict.fromkeys([*entry.to_revoke, rule]))
            self._records.save(record)
            try:
                self._with_machine(record).revoke_pending(entry)
            except DriverError as error:
                raise DriverError(f"Access for {rule.to} is not revoked yet. {error}") from None

    def access(self, target_id: str, server: Server | None) -> Sequence[Granted] | None:
        with self._required_record(server) as record:
            entry = record.find(target_id)
            return [Granted(rule, None) for rule in entry.rules] if entry and entry.name else None

    def set_read_only(self, share: Share, server: Server | None, *, read_only: bool) -> None:
        """The machine's files change too, so that a reboot does not make the share writable."""
        with self._required_record(server) as record:
            entry = record.get(share.id)
            if not read_only:
                if entry.write_access is not None:
                    self._with_machine(record).thaw(entry)
                return
            managed = self._with_machine(record)
            with managed.changing(entry) as (daemon, name):
                if entry.write_access is None:
                    entry.write_access = daemon.write_access(name)
                    managed.save()
                daemon.freeze(name)
