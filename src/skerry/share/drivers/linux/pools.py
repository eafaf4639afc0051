"""What a pool has on each machine, and so what the pool as a whole can promise."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skerry.core.fields import GIB
from skerry.host.machine import DiskSpace
from skerry.share.drivers.common import SNAPSHOT_CAPABILITIES
from skerry.share.drivers.linux import paths, sizes
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.records import MachineRecord
from skerry.share.drivers.protocol import SIZE_ENFORCED


class PoolFacts(NamedTuple):
    """One pool on one machine."""

    space: DiskSpace
    protocols: frozenset[str]
    has_snapshots: bool
    has_quotas: bool
    has_ipv6: bool


def measure(
    server: FileServer, record: MachineRecord, directories: Mapping[str, str]
) -> dict[str, PoolFacts]:
    """An adopted share counts against a pool wherever it is, so its disk adds to the total."""
    real = paths.resolve(server.shell, list(directories.values()))
    protocols = frozenset(each for each in ("NFS", "CIFS") if not server.outage(each))
    has_ipv6, found = any(":" in each for each in server.addresses), {}
    for pool, directory in directories.items():
        own = server.mounts.holder(real[directory])
        adopted = (server.mounts.holder(e.directory) for e in record.entries if e.pool == pool)
        points = {mount.number: mount.point for mount in (own, *adopted)}
        shown = server.shell.run("stat", "--file-system", "--format=%S %b %a", *points.values())
        disks = [[*map(int, line.split())] for line in shown.splitlines()]
        total, free = sum(unit * blocks for unit, blocks, _ in disks), disks[0][0] * disks[0][2]
        space = DiskSpace(round(total / GIB, 2), round(free / GIB, 2))
        has_snapshots = own.fstype == "btrfs" and server.has("btrfs")
        has_quotas = sizes.has_quotas(server, own)
        found[pool] = PoolFacts(space, protocols, has_snapshots, has_quotas, has_ipv6)
    return found


def space_of(machines: Sequence[PoolFacts]) -> DiskSpace:
    return DiskSpace(
        round(sum(each.space.total for each in machines), 2),
        round(sum(each.space.free for each in machines), 2),
    )


def capabilities_of(machines: Sequence[PoolFacts]) -> dict[str, object]:
    """A pool has what it has on every machine, and the protocols of any."""

    def everywhere(values: Sequence[bool]) -> bool:
        return bool(values) and all(values)

    served = [p for p in ("NFS", "CIFS") if not machines or any(p in m.protocols for m in machines)]
    return {
        "storage_protocol": "_".join(served),
        **dict.fromkeys(SNAPSHOT_CAPABILITIES, everywhere([m.has_snapshots for m in machines])),
        SIZE_ENFORCED: everywhere([each.has_quotas for each in machines]),
        "ipv6_support": everywhere([each.has_ipv6 for each in machines]),
    }
