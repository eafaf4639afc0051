"""Applying the schema migrations in `migrations/versions/`, which a node does when it starts."""

import logging
import time
from collections.abc import Callable
from functools import partial

from skerry.cluster import membership
from skerry.core.database import Database
from skerry.core.errors import Conflict
from skerry.node import backup, migrations
from skerry.node.cloud import Cloud
from skerry.node.drain import tables as _drain  # noqa: F401 - `Cloud` declares all but these two.
from skerry.node.usage import tables as _usage  # noqa: F401

log = logging.getLogger(__name__)


def upgrade_schema(cloud: Cloud) -> None:
    """Migrate Skerry's tables, after a backup if they hold anything, and the engine's."""
    # Nodes that start together take turns, because one's dump would deadlock with the other's
    # migration. A lock lapses during a long dump, so each stage takes it anew.
    turn = partial(cloud.engine.locks.hold, "migration")
    with turn():
        if revision := migrations.outdated_revision(cloud.db):
            kept = backup.write_automatic(cloud.state, cloud.settings, revision, "migration")
            log.info("Migrating the database. Its present state is in %s.", kept)
    stages: list[Callable[[], None]] = [partial(apply_migrations, cloud.db), cloud.engine.migrate]
    if migrations.revision_of(cloud.db) is None:
        stages.reverse()  # SQLite rereads all tables' definitions for each one that DBOS alters.
    for stage in stages:
        with turn():
            stage()


def apply_migrations(db: Database) -> None:
    """Apply what is missing, all in one transaction."""
    with db.write() as tx:
        if (revision := migrations.read_revision(tx)) is None:
            migrations.create_current(tx)
        elif revision != migrations.REVISIONS[-1]:
            from alembic import command  # It is slow to import.

            command.upgrade(migrations.alembic_config(tx.connection), "head")


def await_earlier_release(cloud: Cloud) -> None:
    """Do not migrate the database while another node still uses it in its present format."""
    cluster = cloud.cluster
    timeout = cluster.settings.node_timeout  # A node that has stopped counts as up for this long.
    deadline = time.monotonic() + timeout + 1
    while migrations.outdated_revision(cloud.db):
        with cloud.db.read() as tx:
            others = ", ".join(sorted(membership.names_up(tx, timeout) - {cluster.name}))
        if not others:
            return
        if time.monotonic() > deadline:
            raise Conflict(
                "This release must migrate the database, which an earlier one is still using. "
                f"Stop `skerry up` on these nodes first: {others}."
            )
        cluster.locks.keep_alive()
        time.sleep(cluster.settings.beat_seconds)
