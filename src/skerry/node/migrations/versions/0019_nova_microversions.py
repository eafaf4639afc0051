"""What Nova's microversions store: aggregates, deleted servers, tags and more."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

NO_FLAVOR = json.dumps({"name": "", "disk": 0, "extra_specs": {}})


def upgrade() -> None:
    op.create_table(
        "host_aggregates",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("hosts", sa.JSON(), nullable=False),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_host_aggregates")),
        sa.UniqueConstraint("name", name=op.f("uq_host_aggregates_name")),
    )
    op.add_column("flavors", sa.Column("description", TEXT, nullable=True))
    op.add_column("key_pairs", sa.Column("type", TEXT, nullable=False, server_default="ssh"))
    op.add_column("server_actions", sa.Column("host", TEXT, nullable=True))
    op.add_column("server_groups", sa.Column("max_server_per_host", sa.BigInteger(), nullable=True))
    for column in (
        sa.Column("description", TEXT, nullable=True),
        sa.Column("hostname", TEXT, nullable=True),
        sa.Column("tags", sa.JSON(), nullable=False, server_default="[]"),
        sa.Column("key_type", TEXT, nullable=False, server_default="ssh"),
        sa.Column("scheduler_hints", sa.JSON(), nullable=False, server_default="{}"),
        sa.Column("locked_reason", TEXT, nullable=True),
        sa.Column("terminated_at", sa.DateTime(), nullable=True),
    ):
        op.add_column("servers", column)
    for table in ("servers", "guests"):
        kind = sa.JSON(none_as_null=True)
        op.add_column(table, sa.Column("flavor", kind, nullable=False, server_default=NO_FLAVOR))
        _copy_flavors(table)
    _create_deleted_servers()


def _copy_flavors(name: str) -> None:
    """Give each row a copy of its flavor as it is now. A deleted flavor's name is its id."""
    connection, specs = op.get_bind(), sa.column("extra_specs", sa.JSON())
    flavors = sa.table("flavors", *map(sa.column, ("id", "name", "disk")), specs)
    rows = sa.table(name, *map(sa.column, ("flavor_id", "disk")), sa.column("flavor", sa.JSON()))
    known = {flavor.id: flavor for flavor in connection.execute(flavors.select())}
    used = sa.select(rows.c.flavor_id, rows.c.disk).distinct()
    for flavor_id, disk in connection.execute(used).all():
        copy = {"name": flavor_id, "disk": disk, "extra_specs": {}}
        if flavor := known.get(flavor_id):
            # These had no effect, and would now keep the server from moving.
            scope = "aggregate_instance_extra_specs:"
            kept = {k: v for k, v in flavor.extra_specs.items() if not k.startswith(scope)}
            copy = {"name": flavor.name, "disk": flavor.disk, "extra_specs": kept}
        alike = (rows.c.flavor_id == flavor_id, rows.c.disk == disk)
        connection.execute(rows.update().where(*alike).values(flavor=copy))


def _create_deleted_servers() -> None:
    """It has the columns of `servers`."""
    columns = sa.inspect(op.get_bind()).get_columns("servers")
    op.create_table(
        "deleted_servers",
        *(sa.Column(each["name"], each["type"], nullable=each["nullable"]) for each in columns),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_deleted_servers")),
    )
    for column in ("project_id", "updated_at"):
        op.create_index(op.f(f"ix_deleted_servers_{column}"), "deleted_servers", [column])
