"""Neutron gets tags, revisions, RBAC policies, pools, scopes, address groups and forwarding."""

import uuid
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "address_groups",
        *_described(),
        sa.Column("addresses", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_address_groups")),
    )
    op.create_index(
        op.f("ix_address_groups_project_id"), "address_groups", ["project_id"], unique=False
    )
    op.create_table(
        "address_scopes",
        *_described(),
        sa.Column("ip_version", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_address_scopes")),
    )
    op.create_index(
        op.f("ix_address_scopes_project_id"), "address_scopes", ["project_id"], unique=False
    )
    op.create_table(
        "rbac_policies",
        *_described(),
        sa.Column("object_type", TEXT, nullable=False),
        sa.Column("object_id", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("target_tenant", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rbac_policies")),
        sa.UniqueConstraint(
            "object_id",
            "action",
            "target_tenant",
            name=op.f("uq_rbac_policies_object_id_action_target_tenant"),
        ),
    )
    op.create_index(
        op.f("ix_rbac_policies_project_id"), "rbac_policies", ["project_id"], unique=False
    )
    op.create_index(
        op.f("ix_rbac_policies_target_tenant"), "rbac_policies", ["target_tenant"], unique=False
    )
    op.create_table(
        "subnet_pools",
        *_described(),
        sa.Column("ip_version", sa.BigInteger(), nullable=False),
        sa.Column("prefixes", sa.JSON(), nullable=False),
        sa.Column("min_prefixlen", sa.BigInteger(), nullable=False),
        sa.Column("default_prefixlen", sa.BigInteger(), nullable=False),
        sa.Column("max_prefixlen", sa.BigInteger(), nullable=False),
        sa.Column("default_quota", sa.BigInteger(), nullable=True),
        sa.Column("is_default", sa.Boolean(), nullable=False),
        sa.Column("address_scope_id", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["address_scope_id"],
            ["address_scopes.id"],
            name=op.f("fk_subnet_pools_address_scope_id"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_subnet_pools")),
    )
    op.create_index(
        op.f("ix_subnet_pools_address_scope_id"), "subnet_pools", ["address_scope_id"], unique=False
    )
    op.create_index(
        op.f("ix_subnet_pools_project_id"), "subnet_pools", ["project_id"], unique=False
    )
    op.create_table(
        "port_forwardings",
        *_described(),
        sa.Column("floatingip_id", TEXT, nullable=False),
        sa.Column("protocol", TEXT, nullable=False),
        sa.Column("external_port", sa.BigInteger(), nullable=False),
        sa.Column("last_external_port", sa.BigInteger(), nullable=False),
        sa.Column("internal_port_id", TEXT, nullable=False),
        sa.Column("internal_ip_address", TEXT, nullable=False),
        sa.Column("internal_port", sa.BigInteger(), nullable=False),
        sa.Column("last_internal_port", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["floatingip_id"], ["floating_ips.id"], name=op.f("fk_port_forwardings_floatingip_id")
        ),
        sa.ForeignKeyConstraint(
            ["internal_port_id"], ["ports.id"], name=op.f("fk_port_forwardings_internal_port_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_port_forwardings")),
    )
    op.create_index(
        op.f("ix_port_forwardings_floatingip_id"),
        "port_forwardings",
        ["floatingip_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_port_forwardings_internal_port_id"),
        "port_forwardings",
        ["internal_port_id"],
        unique=False,
    )
    _add_columns()
    _write_policies()


def _described() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.Column("revision_number", sa.BigInteger(), nullable=False),
    ]


def _add_columns() -> None:
    groups = ("security_groups", "security_group_rules")
    for table in ("networks", "subnets", "ports", "routers", "floating_ips", *groups):
        op.add_column(table, sa.Column("tags", sa.JSON(), nullable=False, server_default="[]"))
        revisions = sa.Column(
            "revision_number", sa.BigInteger(), nullable=False, server_default="1"
        )
        op.add_column(table, revisions)
    for table, name in (("networks", "dns_domain"), ("ports", "dns_name"), ("ports", "host_id")):
        op.add_column(table, sa.Column(name, TEXT, nullable=False, server_default=""))
    for table, name in (
        ("networks", "availability_zone_hints"),
        ("routers", "availability_zone_hints"),
        ("ports", "extra_dhcp_opts"),
    ):
        op.add_column(table, sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))
    for name in ("subnetpool_id", "ipv6_address_mode", "ipv6_ra_mode"):
        op.add_column("subnets", sa.Column(name, TEXT, nullable=True))
    op.create_index(op.f("ix_subnets_subnetpool_id"), "subnets", ["subnetpool_id"], unique=False)
    op.add_column("security_group_rules", sa.Column("remote_address_group_id", TEXT, nullable=True))


def _write_policies() -> None:
    """A network that is shared or external is so for every project."""
    connection = op.get_bind()
    insert = sa.text(
        "INSERT INTO rbac_policies (id, created_at, updated_at, project_id, name, description, "
        "tags, revision_number, object_type, object_id, action, target_tenant) "
        "SELECT :id, created_at, created_at, project_id, '', '', '[]', 1, 'network', id, :action, "
        "'*' FROM networks WHERE id = :network"
    )
    for flag in ("shared", "external"):
        for (found,) in connection.execute(sa.text(f"SELECT id FROM networks WHERE {flag}")).all():
            values = {"id": str(uuid.uuid4()), "action": f"access_as_{flag}", "network": found}
            connection.execute(insert, values)
