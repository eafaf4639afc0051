"""`skerry recover`."""

import os
import shlex
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from skerry.backup.lookup import percents
from skerry.backup.repositories.protocol import Listed, Progress, Repository
from skerry.backup.repositories.restic import Restic
from skerry.cli import loading, printing
from skerry.core import files, logs
from skerry.core.errors import DriverError, Invalid
from skerry.core.inventory import Holding
from skerry.node import backup, configuration, lifecycle, recovery, saved_records
from skerry.node.cloud import Cloud
from skerry.node.recovery import Source
from skerry.node.saved_records import Contents
from skerry.node.settings import Settings
from skerry.node.state_directory import StateDirectory

_TLS_FILES = {"tls_cert": "tls.crt", "tls_key": "tls.key"}
_WITH_BACKUPS = ("share", "volume")


def recover(
    state_dir: Path | None,
    config: Path | None,
    sets: Sequence[str],
    records: str | None,
    *,
    apply: bool,
    images: bool,
) -> int:
    """Return the exit status, which is 1 if something that has a backup is not back."""
    logs.configure("error")
    state = StateDirectory(state_dir)
    if apply and recovery.is_resumable(state):
        recovery.require_same_records(state, records)
        with state.hold("recover"):
            saved = msgspec.to_builtins(state.settings())
            return _restore_data(state, configuration.load(config, sets, {}, saved))
    given = configuration.load_backup(config, sets)
    if not given.repository:
        raise Invalid("Name the repository: set backup.repository and backup.password_file.")
    with TemporaryDirectory() as scratch:
        repository = Restic(given, Path(scratch))
        source = recovery.find(repository, records)
        source = source if images else source._replace(images=None)
        recovery.fetch(repository, source.records, unpacked := Path(scratch, "records"), Progress())
        settings = _settings(state, unpacked, config, sets)
        printing.lines(_plan(source, saved_records.read_contents(unpacked)))
        if not apply:
            print(f"Nothing was changed. Pass --apply to recover this into {state.path}.")
            return 0
        with state.hold("recover"):
            recovery.require_empty(state, settings)
            _install(state, settings, repository, source, unpacked)
            return _restore_data(state, settings)


def _settings(
    state: StateDirectory, unpacked: Path, config: Path | None, sets: Sequence[str]
) -> Settings:
    """Return the saved settings under the given ones, with the repository as it is reached now."""
    saved = msgspec.to_builtins(backup.read_settings(unpacked))
    del saved["backup"]
    for key, name in _TLS_FILES.items():
        if (unpacked / name).exists() and not Path(saved[key]).expanduser().exists():
            saved[key] = str(state.restored / name)
    return configuration.load(config, sets, {}, saved)


def _plan(source: Source, contents: Contents) -> Iterator[str]:
    counts = ", ".join(_counted(*each) for each in contents.counts.items())
    yield f"The records of {_when(source.records)} ({source.records.snapshot[:8]}) have {counts}."
    others = Counter(each.noun for each in contents.holdings if each.noun not in _WITH_BACKUPS)
    if source.images and others.pop("image", 0):
        yield f"Images come back as of {_when(source.images)}."
    rows = []
    for holding in (each for each in contents.holdings if each.noun in _WITH_BACKUPS):
        newest = source.newest_backup(holding)
        fate = f"from its backup of {_when(newest)}" if newest else "has no backup"
        if newest and holding.is_elsewhere:
            fate = f"is on another node: restore its backup of {_when(newest)} yourself"
        rows.append([holding.noun, holding.id, holding.name or "-", fate])
    yield from printing.columns(rows)
    if others:
        yield f"No backup holds {', '.join(_counted(*each) for each in others.items())}."


def _install(
    state: StateDirectory,
    settings: Settings,
    repository: Repository,
    source: Source,
    unpacked: Path,
) -> None:
    recovery.mark_installing(state, source)
    for partial in (images := state.path / "images", state.restored):
        files.remove_tree(partial)
    if source.images:
        meter = printing.Meter()
        progress = Progress(lambda now: meter.show("Restoring the images", now.percent))
        try:
            recovery.fetch(repository, source.images, images, progress)
        except DriverError as error:
            raise DriverError(f"{error} To recover all but the images, pass --no-images.") from None
        meter.show("Restoring the images", 100)
    shutil.move(unpacked, state.restored)
    os.sync()
    saved_records.install(state, settings, state.restored)


def _restore_data(state: StateDirectory, settings: Settings) -> int:
    state.require_same_cloud(settings)
    config = backup.write_settings(settings, state.restored)
    scheme = "https" if settings.tls_cert else "http"
    with loading.opened(state, settings) as cloud:
        lifecycle.prepare(cloud, settings.public_origin or f"{scheme}://{settings.listen}")
        recovery.recover_lost(cloud)
        with lifecycle.running(cloud):
            _follow(cloud)
        printing.lines(lifecycle.shut_down(cloud))
        lost = recovery.losses(cloud)
    saved = saved_records.read_contents(state.restored).holdings
    printing.lines(f"Is on another node: {_title(each)}" for each in saved if each.is_elsewhere)
    failed = [left for _, left in lost if left and left.backup_ids]
    printing.lines(f"Had no backup: {_title(was)}" for was, left in lost if left not in failed)
    printing.lines(f"Is not back: {_title(each)}. {each.loss}" for each in failed)
    if failed:
        print("Mend the cause, and run this command again while the cloud is down.")
    else:
        files.remove(state.recovery)
    up = shlex.join(["skerry", "up", "--state-dir", str(state.path), "--config", str(config)])
    print(f"{'Partly recovered' if failed else 'Recovered'}. Start the cloud with `{up}`.")
    return int(bool(failed))


def _follow(cloud: Cloud) -> None:
    """Show each restore's progress until no operation runs."""
    meter = printing.Meter()
    with cloud.db.read() as tx:
        holdings = [each for hooks in cloud.service_hooks for each in hooks.holdings(tx)]
    waiting = {each.id: each for each in holdings if each.loss and each.backup_ids}
    try:
        while True:
            with cloud.db.read() as tx:
                held, running = {each.id for each in cloud.engine.held(tx)}, percents(tx, "restore")
            for holding in list(waiting.values()):
                label = f"Restoring {_title(holding)}"
                for percent in (running[key] for key in holding.backup_ids if key in running):
                    meter.show(label, min(percent, 99))
                if holding.id not in held:
                    printing.lines([f"{label}: ended"])
                    del waiting[holding.id]
            if not held:
                return
            time.sleep(0.1)
    except KeyboardInterrupt:
        print("Interrupted. This command, or `skerry up`, restores the rest.", flush=True)
        os._exit(130)  # Steps are safe to cut short, and their threads would delay the exit.


def _title(holding: Holding) -> str:
    return f"{holding.noun} {holding.id}" + (f" ({holding.name})" if holding.name else "")


def _counted(noun: str, count: int) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _when(listed: Listed) -> str:
    return f"{listed.time:%Y-%m-%d %H:%M:%S} UTC"
