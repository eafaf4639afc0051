"""`skerry node remove` and `skerry migrate-db`."""

from pathlib import Path

from skerry.cli import loading
from skerry.cluster import membership
from skerry.core.errors import Invalid
from skerry.node.move_to_postgresql import to_postgresql
from skerry.node.remove_node import mark_lost
from skerry.node.state_directory import StateDirectory


def remove(state_dir: Path | None, name: str) -> None:
    with loading.existing(state_dir) as cloud:
        cluster = cloud.cluster
        if not cluster.is_joined:
            raise Invalid("This node runs alone, so there is no other to remove.")
        if name == cluster.name:
            raise Invalid("A node cannot remove itself. Stop it, and run this on another.")
        with cloud.db.write() as tx:
            membership.remove(tx, name, cluster.settings.node_timeout)
            cluster.reread(tx)
            mark_lost(cloud, tx, name)
    print(f"Removed {name}. What it held is in error, and can be deleted.")


def migrate_database(state_dir: Path | None, url: str) -> None:
    state = StateDirectory(state_dir)
    state.settings()
    with state.hold("migrate-db"), loading.existing(state.path) as cloud:
        rows = to_postgresql(cloud, url)
    print(f"Copied {rows} rows. From now on, give `skerry up` that database.")
    print(f"{state.database} is no longer used.")
