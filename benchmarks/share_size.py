"""The ways to give a share a size: what `df` says of each, and whether it can be overwritten."""

import errno
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import clouds, printing, timing
from benchmarks.printing import duration, number, progress
from skerry.core.errors import DriverError
from skerry.core.fields import GIB
from skerry.host import btrfs, mounts, programs
from tests.share import factories
from tests.share.drivers.btrfs.helpers import write_file
from tests.share.drivers.btrfs.sizes.helpers import overwrite

_POOL_GIB, _FULL = 16, 0.95
_ROUNDS, _ROUND_MIB, _BLOCK_KIB = 64, 32, 16


def _file_system(point: Path, gib: int, mkfs: Sequence[str], options: str = "loop") -> Path:
    programs.run("truncate", "--size", f"{gib}G", image := point.with_suffix(".img"))
    programs.run(*mkfs, image)
    mounts.mount(image, point, "--options", options)
    return point


def _own_btrfs(point: Path, gib: int = 1) -> Path:
    return _file_system(point, gib, ("mkfs.btrfs", "--quiet", "--metadata", "single"))


def _own_ext4(point: Path) -> Path:
    return _file_system(point, 1, ("mkfs.ext4", "-q", "-m", "0"))


def _on_xfs(point: Path, options: str = "loop") -> Path:
    (share := _file_system(point, _POOL_GIB, ("mkfs.xfs", "-q"), options) / "share").mkdir()
    return share


def _project_quota(point: Path) -> Path:
    share = _on_xfs(point, "loop,prjquota")
    for command in (f"project -s -p {share} 1", "limit -p bhard=1g 1"):
        programs.run("xfs_quota", "-x", "-c", command, point)
    return share


def _subvolume(point: Path) -> Path:
    btrfs.enforce_quota(_own_btrfs(point, _POOL_GIB))
    btrfs.create(share := point / "share")
    btrfs.limit(share, GIB)
    return share


def _in_place(point: Path) -> Path:
    btrfs.overwrite_in_place(share := _subvolume(point))
    return share


def _snapshot(share: Path) -> None:
    btrfs.snapshot(share, share.with_name("snapshot"), read_only=True)


def _row(title: str, share: Path, then: Callable[[Path], object] | None) -> Sequence[str]:
    """Fill a share, and overwrite it until a write fails."""
    progress(title)
    status, done = os.statvfs(share), -1
    try:
        write_file(share / "data", _FULL)
        if then:
            then(share)
        for done in range(_ROUNDS):  # noqa: B007
            overwrite(share / "data", _ROUND_MIB, _BLOCK_KIB)
        outcome = f"None in {_ROUNDS * _ROUND_MIB:,} MiB"
    except OSError as error:
        if error.errno not in (errno.EDQUOT, errno.ENOSPC):
            raise
        outcome = f"Within {(done + 1) * _ROUND_MIB} MiB" if done >= 0 else "While it is filled"
    return title, f"{number(status.f_blocks * status.f_frsize / GIB)} GiB", outcome


def _ways(directory: Path) -> list[Sequence[str]]:
    rows = []
    for title, make, then in (
        ("A subvolume with a quota group", _subvolume, None),
        ("The same, overwritten in place", _in_place, None),
        ("The same, with a snapshot", _in_place, _snapshot),
        ("A btrfs for each share", _own_btrfs, None),
        ("An ext4 for each share", _own_ext4, None),
        ("A project quota on XFS", _project_quota, None),
    ):
        try:
            rows.append(_row(title, make(directory / "way"), then))
        except DriverError as error:  # Not every kernel has project quotas.
            rows.append((title, "", f"Not measured: {error}"))
        finally:
            mounts.unmount_below(directory / "way")
            (directory / "way.img").unlink(missing_ok=True)
    return rows


def _copy_times(directory: Path, files: int) -> list[Sequence[str]]:
    """XFS has no snapshots, so its files would have to be cloned one by one."""
    try:
        on_btrfs, on_xfs = _subvolume(directory / "btrfs"), _on_xfs(directory / "xfs")
        for share in (on_btrfs, on_xfs):
            for each in range(files):
                (share / str(each)).write_bytes(bytes(8192))
            programs.run("sync", "--file-system", share, timeout=600)
        clone = ("cp", "--archive", "--reflink", on_xfs, on_xfs.with_name("snapshot"))
        ways = {
            "A btrfs snapshot": lambda: _snapshot(on_btrfs),
            "`cp --reflink` on XFS": lambda: programs.run(*clone, timeout=600),
            "A count of the files' blocks": lambda: btrfs.file_bytes(on_btrfs),
        }
        return [(title, duration(timing.seconds(way))) for title, way in ways.items()]
    finally:
        for name in ("btrfs", "xfs"):
            mounts.unmount_below(directory / name)


def run() -> None:
    """Overwrite a nearly full share of 1 GiB, made in several ways. It needs 5 GiB in TMPDIR."""
    with clouds.scratch() as directory:
        rows, times = _ways(directory), _copy_times(directory, files := 50_000)
    with clouds.real() as skerry:
        share = factories.make_share(user := skerry.user())
        (top,) = skerry.state.path.glob("shares/*/servers/*/disks/*/shares/*")
        title, _, outcome = _row(
            "Skerry, with a snapshot", top, lambda _: factories.make_snapshot(user, share)
        )
        rows.append((title, "", f"{outcome}, charged {number(btrfs.usage(top).used / GIB)} GiB"))
    printing.table(("Way", "Size that `statfs` gives", "First failed write"), rows)
    printing.table((f"With {files:,} files", "Takes"), times)
