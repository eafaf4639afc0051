"""The rows that mark a compute host as disabled."""

from skerry.core.table import Record, Table


class DisabledHost(Record, frozen=True, kw_only=True):
    """A host that takes no new guest. The id is its name."""

    reason: str | None


DISABLED_HOSTS = Table("disabled_compute_hosts", DisabledHost, "host", cached=True)


class ForcedDownHost(Record, frozen=True, kw_only=True):
    """A host that an administrator has declared dead. The id is its name."""


FORCED_DOWN_HOSTS = Table("forced_down_compute_hosts", ForcedDownHost, "host", cached=True)
