"""The schema's revisions, and which of them a database has. `upgrade_schema.py` applies them.

Alembic is slow to import, so it is loaded only to migrate.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from skerry.core import schema
from skerry.core.database import Database, Transaction
from skerry.core.errors import Invalid

if TYPE_CHECKING:
    from alembic.config import Config

_DIRECTORY = Path(__file__).parent
REVISIONS = sorted(path.name.partition("_")[0] for path in _DIRECTORY.glob("versions/[0-9]*.py"))
_VERSION = sa.Table(  # As Alembic makes it.
    "alembic_version",
    sa.MetaData(),
    sa.Column("version_num", sa.String(32), nullable=False),
    sa.PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


def revision_of(db: Database) -> str | None:
    with db.read() as tx:
        return read_revision(tx)


def outdated_revision(db: Database) -> str | None:
    """Return the database's format, unless it is empty or in this release's format."""
    revision = revision_of(db)
    return None if revision == REVISIONS[-1] else revision


def require_current(db: Database) -> None:
    if revision_of(db) != REVISIONS[-1]:
        raise Invalid("The database is not yet in this release's format. Run `skerry up`.")


def require_known(revision: str | None) -> None:
    if revision not in (None, *REVISIONS):
        raise Invalid(f"The database is from a later release of Skerry (format {revision}).")


def create_current(tx: Transaction) -> None:
    """Give an empty database the declared tables, which is quicker than every migration in turn."""
    for declared in (schema.metadata, _VERSION.metadata):
        declared.create_all(tx.connection, checkfirst=False)
    tx.execute(sa.insert(_VERSION).values(version_num=REVISIONS[-1]))


def alembic_config(connection: sa.Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_DIRECTORY).replace("%", "%%"))
    return config


def read_revision(tx: Transaction) -> str | None:
    if not sa.inspect(tx.connection).has_table(_VERSION.name):
        return None
    revision: str | None = tx.execute(sa.select(_VERSION)).scalar()
    require_known(revision)
    return revision
