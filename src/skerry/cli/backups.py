"""`skerry backup` and `skerry restore`."""

from pathlib import Path

from skerry.cli import loading, printing
from skerry.core import files
from skerry.core.errors import Conflict, Unavailable
from skerry.core.table import new_id
from skerry.node import backup as archive
from skerry.node import migrations
from skerry.node.settings import Settings
from skerry.node.state_directory import StateDirectory
from skerry.schedule.cloud_backups import back_up_cloud


def backup(state_dir: Path | None, target: Path) -> None:
    if target.exists():
        raise Conflict(f"{target} exists already.")
    with loading.existing(state_dir) as cloud:
        archive.write(cloud.state, cloud.settings, migrations.REVISIONS[-1], target.absolute())
    print(f"Wrote {target}. It holds passwords, and none of the data of shares or disks.")


def backup_to_repository(state_dir: Path | None) -> None:
    meter, backup_id = printing.Meter(), new_id()
    with loading.existing(state_dir) as cloud:
        back_up_cloud(cloud.schedules, backup_id, lambda now: meter.show("Storing", now.percent))
        address = cloud.backups.repository.address
    print(f"Stored the records and the images in {address}, as backup {backup_id}.")


def restore(state_dir: Path | None, source: Path) -> None:
    state = StateDirectory(state_dir)
    unpacked = state.restored
    with state.hold("restore"):
        files.remove_tree(unpacked)
        try:
            settings = archive.unpack(source, unpacked)
            state.require_same_cloud(settings)
            if settings.advertise:
                _require_no_node_up(state, settings)
            _keep_present(state)
            archive.install(state, settings, unpacked)
        except BaseException:
            files.remove_tree(unpacked)
            raise
    print(f"Restored. Start it with `skerry up --config {unpacked / 'settings.json'}`.")
    print("`skerry check` then shows what has been made or deleted since the backup.")


def _require_no_node_up(state: StateDirectory, settings: Settings) -> None:
    with loading.opened(state, settings) as cloud:
        if migrations.revision_of(cloud.db):
            cloud.cluster.refresh()
            if others := cloud.cluster.peers_up:
                raise Conflict(f"Stop every node, and wait until it is down: {', '.join(others)}.")


def _keep_present(state: StateDirectory) -> None:
    if (settings := state.last_settings()) is None:
        return
    try:
        with loading.opened(state, settings) as cloud:
            revision = migrations.revision_of(cloud.db)
    except Unavailable:
        if settings.database:
            raise
        for damaged in list(state.path.glob(f"{state.database.name}*")):
            kept = damaged.rename(damaged.with_name(f"damaged-{damaged.name}"))
            print(f"Moved {damaged} to {kept}.")
    else:
        if revision:
            kept = archive.write_automatic(state, settings, revision, "restore")
            print(f"Kept the present records in {kept}.")
