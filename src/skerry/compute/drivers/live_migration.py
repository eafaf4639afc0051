"""What the two hypervisors of a live migration exchange, and what the sending one reports."""

import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple

# The streams between the two. Only libvirt uses "control".
Channel = Literal["memory", "disks", "control"]

DOWNTIME_MILLISECONDS = 500  # The guest is paused once the rest can be sent within this time.

CANNOT_MIGRATE_SHARES = (
    "The server has a share, and its host cannot migrate a virtiofs device. That needs the qemu "
    "driver, with the QEMU and the virtiofsd of Debian 13 or later ones."
)


class Outline(NamedTuple):
    """A guest's files, as far as its destination needs them before the migration begins."""

    disk_bytes: Mapping[str, int]  # The size of each local disk, by its name.
    small_files: Mapping[str, bytes]  # Its config drive and its NVRAM, by their names.


class Amount(NamedTuple):
    """In bytes. What a guest changes is sent again, so more than the total may be processed."""

    total: int = 0
    processed: int = 0
    remaining: int = 0


class Progress(NamedTuple):
    memory: Amount = Amount()
    disks: Amount = Amount()


class Transfer(NamedTuple):
    """How a guest is to be sent. It holds functions, so it cannot cross between nodes."""

    slots: Sequence[int]  # Of the disks that are copied. Both ends open the others.
    connect: Callable[[Channel], AbstractContextManager[socket.socket]]
    watch: Callable[[Progress], object]  # It is called often, and raises to end the migration.
    mib_per_second: int = 0  # 0 is no limit.
    # A host that `migrates_shares` calls it once the guest has stopped for good, and sends the
    # state of the guest's devices only afterwards.
    before_switch: Callable[[], object] = lambda: None
