"""Keystone gets groups, access rules, more of roles, limits and a catalog; Glance gets imports."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "catalog_endpoints",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("service_id", TEXT, nullable=False),
        sa.Column("interface", TEXT, nullable=False),
        sa.Column("url", TEXT, nullable=False),
        sa.Column("region_id", TEXT, nullable=True),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_catalog_endpoints")),
    )
    op.create_table(
        "catalog_regions",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.Column("parent_region_id", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_catalog_regions")),
    )
    op.create_table(
        "catalog_services",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("type", TEXT, nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_catalog_services")),
    )
    op.create_table(
        "user_groups",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("domain_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["domain_id"], ["projects.id"], name=op.f("fk_user_groups_domain_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_user_groups")),
        sa.UniqueConstraint("name", "domain_id", name=op.f("uq_user_groups_name_domain_id")),
    )
    op.create_index(op.f("ix_user_groups_domain_id"), "user_groups", ["domain_id"], unique=False)
    op.create_table(
        "credential_access_rules",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("service", TEXT, nullable=False),
        sa.Column("method", TEXT, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_credential_access_rules_user_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_credential_access_rules")),
    )
    op.create_index(
        op.f("ix_credential_access_rules_user_id"),
        "credential_access_rules",
        ["user_id"],
        unique=False,
    )
    op.create_table(
        "group_memberships",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("group_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["group_id"], ["user_groups.id"], name=op.f("fk_group_memberships_group_id")
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_group_memberships_user_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_group_memberships")),
        sa.UniqueConstraint(
            "group_id", "user_id", name=op.f("uq_group_memberships_group_id_user_id")
        ),
    )
    op.create_index(
        op.f("ix_group_memberships_group_id"), "group_memberships", ["group_id"], unique=False
    )
    op.create_index(
        op.f("ix_group_memberships_user_id"), "group_memberships", ["user_id"], unique=False
    )
    op.add_column(
        "application_credentials",
        sa.Column("access_rule_ids", sa.JSON(), nullable=False, server_default="[]"),
    )
    op.add_column("quota_overrides", sa.Column("description", TEXT, nullable=True))
    op.add_column("images", sa.Column("last_import", sa.JSON(none_as_null=True), nullable=True))
    _let_groups_hold_roles()
    _extend_roles()


def _let_groups_hold_roles() -> None:
    with op.batch_alter_table("role_assignments") as table:
        table.add_column(sa.Column("group_id", TEXT, nullable=True))
        table.alter_column("user_id", existing_type=TEXT, nullable=True)
        table.create_index(op.f("ix_role_assignments_group_id"), ["group_id"], unique=False)
        table.create_unique_constraint(
            op.f("uq_role_assignments_group_id_target_id_role_id"),
            ["group_id", "target_id", "role_id"],
        )
        table.create_foreign_key(
            op.f("fk_role_assignments_group_id"), "user_groups", ["group_id"], ["id"]
        )


def _extend_roles() -> None:
    # SQLite makes the table anew, which it refuses while rows refer to it.
    op.execute("CREATE TEMPORARY TABLE kept AS SELECT * FROM role_assignments")
    op.execute("DELETE FROM role_assignments")
    with op.batch_alter_table("roles") as table:
        table.add_column(sa.Column("domain_id", TEXT, nullable=True))
        table.add_column(sa.Column("implies", sa.JSON(), nullable=False, server_default="[]"))
        table.drop_constraint(op.f("uq_roles_name"), type_="unique")
        table.create_unique_constraint(op.f("uq_roles_name_domain_id"), ["name", "domain_id"])
    op.execute("INSERT INTO role_assignments SELECT * FROM kept")
    op.execute("DROP TABLE kept")
    # A cloud with no role at all is new, and gets all the built-in ones when it starts.
    op.execute(
        sa.text(
            "INSERT INTO roles (id, created_at, updated_at, name)"
            " SELECT :id, created_at, updated_at, 'service' FROM roles WHERE name = 'admin'"
            " AND NOT EXISTS (SELECT 1 FROM roles WHERE name = 'service')"
        ).bindparams(id=uuid.uuid4().hex)
    )
