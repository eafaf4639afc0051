"""Backups and restores of a share and of a volume, beside bare restic on the same data."""

import os
import random
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import clouds, printing, timing
from benchmarks.printing import duration, number, percent, progress
from skerry.host import programs
from tests.share import factories as shares
from tests.support.clients import User
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

_MIB = 1 << 20
_FILES_PER_MIB = 4
_POLL_SECONDS = 0.1  # Closer polling would take a core from restic.


class Bare:
    """restic alone, on a repository with the same key as Skerry's."""

    def __init__(self, directory: Path) -> None:
        self.password, self.own, self.skerrys = (directory / each for each in ("key", "a", "b"))
        self.password.write_text(os.urandom(16).hex())
        self.run("init")
        shutil.copytree(self.own, self.skerrys)

    def run(self, *arguments: str | Path) -> None:
        place = (f"--repo={self.own}", f"--password-file={self.password}", "--no-cache")
        programs.run("restic", "--quiet", *place, *arguments, timeout=3600)


def _cold(job: Callable[[], object]) -> float:
    """Time a job that finds nothing cached, until what it has written is on the disk."""
    os.sync()
    Path("/proc/sys/vm/drop_caches").write_text("1")
    return timing.seconds(lambda: (job(), os.sync()))


def _size(repository: Path) -> int:
    return sum(path.stat().st_size for path in repository.rglob("*") if path.is_file())


def _write_files(top: Path, numbers: Sequence[int]) -> None:
    for each in numbers:
        (directory := top / str(each // 100)).mkdir(exist_ok=True)
        (directory / str(each)).write_bytes(os.urandom(_MIB // _FILES_PER_MIB))


def _write_disk(path: Path, start: int, mib: int) -> None:
    with path.open("r+b") as file:
        file.seek(start * _MIB)
        for _ in range(mib):
            file.write(os.urandom(_MIB))


def _compare(
    bare: Bare,
    data: Path,
    back_up: Callable[[], str],
    restore: Callable[[str], object],
    change: Callable[[], None],
) -> list[float]:
    """Return the seconds of a backup and a restore, each bare first, and the growth."""
    made, before = [], _size(bare.skerrys)
    times = [_cold(lambda: bare.run("backup", data)), _cold(lambda: made.append(back_up()))]
    first = _size(bare.skerrys) - before
    change()
    back_up()
    growth = (_size(bare.skerrys) - before - first) / first
    target = data.with_name("bare")  # It is on the same file system.
    times.append(_cold(lambda: bare.run("restore", "latest", "--target", target)))
    shutil.rmtree(target)
    return [*times, _cold(lambda: restore(made[0])), growth]


def _share(user: User, state: Path, bare: Bare, mib: int) -> list[float]:
    share, count = shares.make_share(user, size=mib // 1024 + 1), mib * _FILES_PER_MIB
    (top,) = state.glob("shares/*/servers/*/disks/*/shares/*")
    _write_files(top, range(count))

    def restore(backup: str) -> None:
        user.act(backup, "restore")
        _await(user, share)

    def back_up() -> str:
        return _await(user, shares.request_backup(user, share))

    changed = random.sample(range(count), count // 100)
    return _compare(bare, top, back_up, restore, lambda: _write_files(top, changed))


def _volume(user: User, state: Path, bare: Bare, mib: int) -> list[float]:
    volume = volumes.make_volume(user, size=-(-mib // 1024))
    (disk,) = state.glob(f"volumes/**/*{id_in(volume)}*")
    _write_disk(disk, 0, mib)

    def restore(backup: str) -> None:
        volumes.request_restore(user, backup, volume)
        _await(user, volume)

    def back_up() -> str:
        return _await(user, volumes.request_backup(user, volume))

    def change() -> None:
        for start in random.sample(range(mib), mib // 100):
            _write_disk(disk, start, 1)

    return _compare(bare, disk, back_up, restore, change)


def _await(user: User, path: str) -> str:
    timing.until(lambda: user.get(path)["status"] == "available", path, lambda _: _POLL_SECONDS)
    return path


def _round(measure: Callable[[User, Path, Bare, int], list[float]], mib: int) -> list[float]:
    with clouds.scratch() as directory:
        bare = Bare(directory)
        given = (f"backup.repository={bare.skerrys}", f"backup.password_file={bare.password}")
        with clouds.real(*given) as skerry:
            return measure(skerry.user(), skerry.state.path, bare, mib)


def run(
    mib: Annotated[int, typer.Option(min=100, help="How much random data each has.")] = 1024,
    rounds: Annotated[int, typer.Option(min=1)] = 3,
) -> None:
    """Back up and restore a share and a volume, with Skerry and with bare restic."""
    rows = []
    for noun, measure in (("share", _share), ("volume", _volume)):
        progress(f"The {noun}")
        *times, growth = timing.medians([_round(measure, mib) for _ in range(rounds)])
        for verb, (bare, own) in {"Back up": times[:2], "Restore": times[2:]}.items():
            second = percent(growth) if verb == "Back up" else ""
            rows.append(
                (f"{verb} a {noun}", *map(duration, (bare, own)), number(own / bare), second)
            )
    print(programs.run("restic", "version"))
    printing.table(("", "Bare restic", "Skerry", "Ratio", "A second backup adds"), rows)
