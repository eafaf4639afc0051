"""Counting a disk once, however many pools and compute hosts keep their data on it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from skerry.core import counters
from skerry.core.counters import Account
from skerry.core.database import Transaction
from skerry.placement.capacity import Space


class DiskUser(NamedTuple):
    """A pool or a compute host, with the figures in GiB of the whole disk under it."""

    name: str  # "volume alpha#pool1".
    account: Account  # What its provisioned space is charged to.
    node: str
    device: int
    total: float
    free: float
    ratio: float
    limit: int | None = None  # Its `capacity_gib`.
    reserved_percentage: int = 0
    overhead: float = 0  # It counts as provisioned.


class SharedDisks:
    """The disks of all nodes. Each service adds a source that lists its own users of them."""

    def __init__(self) -> None:
        self.sources: list[Callable[[], Iterable[DiskUser]]] = []

    def by_disk(self) -> dict[tuple[str, int], list[DiskUser]]:
        found = defaultdict(list)
        for user in (each for source in self.sources for each in source()):
            found[user.node, user.device].append(user)
        return found

    def neighbours(self, scopes: set[str]) -> set[str]:
        """Return the scopes of all that is on the same disks as these."""
        disks = ({user.account.scope for user in users} for users in self.by_disk().values())
        return {scope for disk in disks if disk & scopes for scope in disk}

    def spaces(self, tx: Transaction) -> dict[Account, Space]:
        """Return the space of each pool or host that shares its disk with another."""
        if not (shared := [users for users in self.by_disk().values() if len(users) > 1]):
            return {}
        used = counters.read(tx, {user.account.scope for users in shared for user in users})
        return {
            user.account: space
            for users in shared
            for user, space in zip(
                users,
                divide(users, [used.get(each.account, 0) + each.overhead for each in users]),
                strict=True,
            )
        }


def divide(users: Sequence[DiskUser], provisioned: Sequence[float]) -> Iterator[Space]:
    """Split one disk's figures among its users, and let each provision what the others have not.

    Thinly provisioned space takes from the disk its size divided by its pool's ratio.
    """
    total, free = max(user.total for user in users), max(user.free for user in users)
    taken = [amount / user.ratio for user, amount in zip(users, provisioned, strict=True)]
    all_taken, limited = sum(taken), sum(user.limit or 0 for user in users)
    unlimited = sum(user.limit is None for user in users)
    for user, amount, own in zip(users, provisioned, taken, strict=True):
        if user.limit:
            part = user.limit * min(1, total / limited)
        else:
            part = max(total - limited, 0) / unlimited
        most = user.limit or total
        whole = Space(
            total=max(0, min(most, user.total, total - (all_taken - own))),
            free=min(most, user.free),
            provisioned=amount,
            reserved_percentage=user.reserved_percentage,
            ratio=user.ratio,
        )
        free_part = min(user.free, free * part / total) if total else 0
        yield replace(whole, total=_down(part), free=_down(free_part), whole=whole)


def _down(gib: float) -> float:
    """Round down, so that the parts never add up to more than the disk."""
    return int(gib * 100 + 1e-6) / 100
