"""The schema of format 1. Clouds were made with it, so it never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "cluster_keys",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("pem", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cluster_keys")),
    )
    op.create_table(
        "counters",
        sa.Column("scope", TEXT, nullable=False),
        sa.Column("resource", TEXT, nullable=False),
        sa.Column("used", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("scope", "resource", name=op.f("pk_counters")),
    )
    op.create_table(
        "decisions",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("resource_id", TEXT, nullable=False),
        sa.Column("wanted", sa.JSON(), nullable=False),
        sa.Column("rulings", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_decisions")),
    )
    op.create_index(op.f("ix_decisions_created_at"), "decisions", ["created_at"], unique=False)
    op.create_index(op.f("ix_decisions_resource_id"), "decisions", ["resource_id"], unique=False)
    op.create_table(
        "disabled_compute_hosts",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("reason", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_disabled_compute_hosts")),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("event_type", TEXT, nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("resource_id", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("request_id", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_events")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_events_created_at"), "events", ["created_at"], unique=False)
    op.create_index(op.f("ix_events_resource_id"), "events", ["resource_id"], unique=False)
    op.create_table(
        "export_locations",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("instance_id", TEXT, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("preferred", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_export_locations")),
    )
    op.create_index(
        op.f("ix_export_locations_instance_id"), "export_locations", ["instance_id"], unique=False
    )
    op.create_index(op.f("ix_export_locations_path"), "export_locations", ["path"], unique=False)
    op.create_table(
        "flavors",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("ram", sa.BigInteger(), nullable=False),
        sa.Column("vcpus", sa.BigInteger(), nullable=False),
        sa.Column("disk", sa.BigInteger(), nullable=False),
        sa.Column("ephemeral", sa.BigInteger(), nullable=False),
        sa.Column("swap", sa.BigInteger(), nullable=False),
        sa.Column("rxtx_factor", TEXT, nullable=False),
        sa.Column("is_public", sa.Boolean(), nullable=False),
        sa.Column("project_ids", sa.JSON(), nullable=False),
        sa.Column("extra_specs", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_flavors")),
        sa.UniqueConstraint("name", name=op.f("uq_flavors_name")),
    )
    op.create_table(
        "guests",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("server_id", TEXT, nullable=False),
        sa.Column("role", TEXT, nullable=False),
        sa.Column("host", TEXT, nullable=False),
        sa.Column("takes_room", sa.Boolean(), nullable=False),
        sa.Column("source_id", TEXT, nullable=True),
        sa.Column("admin_password", TEXT, nullable=True),
        sa.Column("flavor_id", TEXT, nullable=False),
        sa.Column("ram", sa.BigInteger(), nullable=False),
        sa.Column("vcpus", sa.BigInteger(), nullable=False),
        sa.Column("disk", sa.BigInteger(), nullable=False),
        sa.Column("ephemeral", sa.BigInteger(), nullable=False),
        sa.Column("swap", sa.BigInteger(), nullable=False),
        sa.Column("image_id", TEXT, nullable=True),
        sa.Column("image_properties", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_guests")),
    )
    op.create_index(op.f("ix_guests_server_id"), "guests", ["server_id"], unique=False)
    op.create_table(
        "images",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("visibility", TEXT, nullable=False),
        sa.Column("protected", sa.Boolean(), nullable=False),
        sa.Column("os_hidden", sa.Boolean(), nullable=False),
        sa.Column("disk_format", TEXT, nullable=True),
        sa.Column("container_format", TEXT, nullable=True),
        sa.Column("min_disk", sa.BigInteger(), nullable=False),
        sa.Column("min_ram", sa.BigInteger(), nullable=False),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.Column("properties", sa.JSON(), nullable=False),
        sa.Column("node", TEXT, nullable=True),
        sa.Column("size", sa.BigInteger(), nullable=True),
        sa.Column("virtual_size", sa.BigInteger(), nullable=True),
        sa.Column("md5", TEXT, nullable=True),
        sa.Column("sha512", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_images")),
    )
    op.create_index(op.f("ix_images_name"), "images", ["name"], unique=False)
    op.create_index(op.f("ix_images_operation_id"), "images", ["operation_id"], unique=False)
    op.create_index(op.f("ix_images_project_id"), "images", ["project_id"], unique=False)
    op.create_table(
        "key_pairs",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("public_key", TEXT, nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_key_pairs")),
        sa.UniqueConstraint("user_id", "name", name=op.f("uq_key_pairs_user_id_name")),
    )
    op.create_table(
        "leases",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("holder", TEXT, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_leases")),
    )
    op.create_table(
        "messages",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("service", TEXT, nullable=False),
        sa.Column("resource_type", TEXT, nullable=False),
        sa.Column("resource_id", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("request_id", TEXT, nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_messages")),
    )
    op.create_index(op.f("ix_messages_expires_at"), "messages", ["expires_at"], unique=False)
    op.create_index(
        op.f("ix_messages_project_id_created_at"),
        "messages",
        ["project_id", "created_at"],
        unique=False,
    )
    op.create_table(
        "networks",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("external", sa.Boolean(), nullable=False),
        sa.Column("mtu", sa.BigInteger(), nullable=False),
        sa.Column("port_security_enabled", sa.Boolean(), nullable=False),
        sa.Column("provider", TEXT, nullable=True),
        sa.Column("is_public", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_networks")),
    )
    op.create_index(op.f("ix_networks_project_id"), "networks", ["project_id"], unique=False)
    op.create_table(
        "nodes",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("address", TEXT, nullable=True),
        sa.Column("version", TEXT, nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("offers", sa.JSON(), nullable=False),
        sa.Column("beat_at", sa.DateTime(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_nodes")),
    )
    op.create_table(
        "projects",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("domain_id", TEXT, nullable=True),
        sa.Column("parent_id", TEXT, nullable=True),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["domain_id"], ["projects.id"], name=op.f("fk_projects_domain_id")),
        sa.ForeignKeyConstraint(["parent_id"], ["projects.id"], name=op.f("fk_projects_parent_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_projects")),
        sa.UniqueConstraint("name", "domain_id", name=op.f("uq_projects_name_domain_id")),
    )
    op.create_index(op.f("ix_projects_domain_id"), "projects", ["domain_id"], unique=False)
    op.create_index(op.f("ix_projects_parent_id"), "projects", ["parent_id"], unique=False)
    op.create_table(
        "quota_overrides",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("scope", TEXT, nullable=False),
        sa.Column("resource", TEXT, nullable=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_quota_overrides")),
        sa.UniqueConstraint("scope", "resource", name=op.f("uq_quota_overrides_scope_resource")),
    )
    op.create_table(
        "roles",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_roles")),
        sa.UniqueConstraint("name", name=op.f("uq_roles_name")),
    )
    op.create_table(
        "routers",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.Column("admin_state_up", sa.Boolean(), nullable=False),
        sa.Column("enable_snat", sa.Boolean(), nullable=False),
        sa.Column("routes", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_routers")),
    )
    op.create_index(op.f("ix_routers_project_id"), "routers", ["project_id"], unique=False)
    op.create_table(
        "security_groups",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_security_groups")),
    )
    op.create_index(
        op.f("ix_security_groups_project_id"), "security_groups", ["project_id"], unique=False
    )
    op.create_table(
        "security_services",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("type", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("dns_ip", TEXT, nullable=True),
        sa.Column("server", TEXT, nullable=True),
        sa.Column("domain", TEXT, nullable=True),
        sa.Column("ou", TEXT, nullable=True),
        sa.Column("user", TEXT, nullable=True),
        sa.Column("password", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_security_services")),
    )
    op.create_index(
        op.f("ix_security_services_project_id"), "security_services", ["project_id"], unique=False
    )
    op.create_table(
        "server_actions",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("server_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("request_id", TEXT, nullable=False),
        sa.Column("hard", sa.Boolean(), nullable=False),
        sa.Column("image_id", TEXT, nullable=True),
        sa.Column("rotation", sa.BigInteger(), nullable=True),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("failure", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_server_actions")),
    )
    op.create_index(
        op.f("ix_server_actions_server_id"), "server_actions", ["server_id"], unique=False
    )
    op.create_table(
        "server_groups",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("policy", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_server_groups")),
    )
    op.create_index(
        op.f("ix_server_groups_project_id"), "server_groups", ["project_id"], unique=False
    )
    op.create_table(
        "server_migrations",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("server_id", TEXT, nullable=False),
        sa.Column("guest_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.Column("destination", TEXT, nullable=False),
        sa.Column("was_running", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_server_migrations")),
    )
    op.create_index(
        op.f("ix_server_migrations_server_id"), "server_migrations", ["server_id"], unique=False
    )
    op.create_table(
        "server_shutdowns",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("server_id", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("request_id", TEXT, nullable=True),
        sa.Column("hard", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("deadline", sa.DateTime(), nullable=False),
        sa.Column("signals", sa.BigInteger(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("outcome", TEXT, nullable=False),
        sa.Column("reason", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_server_shutdowns")),
    )
    op.create_index(
        op.f("ix_server_shutdowns_server_id"), "server_shutdowns", ["server_id"], unique=False
    )
    op.create_table(
        "servers",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.Column("user_data", TEXT, nullable=True),
        sa.Column("key_name", TEXT, nullable=True),
        sa.Column("public_key", TEXT, nullable=True),
        sa.Column("access_ipv4", TEXT, nullable=False),
        sa.Column("access_ipv6", TEXT, nullable=False),
        sa.Column("disk_config", TEXT, nullable=False),
        sa.Column("reservation_id", TEXT, nullable=False),
        sa.Column("launch_index", sa.BigInteger(), nullable=False),
        sa.Column("group_id", TEXT, nullable=True),
        sa.Column("locked_by", TEXT, nullable=True),
        sa.Column("launched_at", sa.DateTime(), nullable=True),
        sa.Column("flavor_id", TEXT, nullable=False),
        sa.Column("ram", sa.BigInteger(), nullable=False),
        sa.Column("vcpus", sa.BigInteger(), nullable=False),
        sa.Column("disk", sa.BigInteger(), nullable=False),
        sa.Column("ephemeral", sa.BigInteger(), nullable=False),
        sa.Column("swap", sa.BigInteger(), nullable=False),
        sa.Column("image_id", TEXT, nullable=True),
        sa.Column("image_properties", sa.JSON(), nullable=False),
        sa.Column("asked_zone", TEXT, nullable=True),
        sa.Column("zone", TEXT, nullable=True),
        sa.Column("host", TEXT, nullable=True),
        sa.Column("spare_ram", sa.BigInteger(), nullable=False),
        sa.Column("spare_vcpus", sa.BigInteger(), nullable=False),
        sa.Column("runs", sa.Boolean(), nullable=False),
        sa.Column("shelved_image_id", TEXT, nullable=True),
        sa.Column("shelved_at", sa.DateTime(), nullable=True),
        sa.Column("new_volumes", sa.JSON(), nullable=False),
        sa.Column("action_id", TEXT, nullable=True),
        sa.Column("interrupted_state", TEXT, nullable=False),
        sa.Column("interrupted_guest_id", TEXT, nullable=True),
        sa.Column("recovered_state", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_servers")),
    )
    op.create_index(op.f("ix_servers_group_id"), "servers", ["group_id"], unique=False)
    op.create_index(op.f("ix_servers_operation_id"), "servers", ["operation_id"], unique=False)
    op.create_index(
        op.f("ix_servers_project_id_created_at_id"),
        "servers",
        ["project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(op.f("ix_servers_status"), "servers", ["status"], unique=False)
    op.create_table(
        "share_group_types",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("extra_specs", sa.JSON(), nullable=False),
        sa.Column("is_default", sa.Boolean(), nullable=False),
        sa.Column("is_public", sa.Boolean(), nullable=False),
        sa.Column("project_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_group_types")),
        sa.UniqueConstraint("name", name=op.f("uq_share_group_types_name")),
    )
    op.create_table(
        "share_networks",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("security_service_ids", sa.JSON(), nullable=False),
        sa.Column("edited_at", sa.DateTime(), nullable=True),
        sa.Column("leaving", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_networks")),
    )
    op.create_index(
        op.f("ix_share_networks_project_id"), "share_networks", ["project_id"], unique=False
    )
    op.create_table(
        "share_types",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("extra_specs", sa.JSON(), nullable=False),
        sa.Column("is_default", sa.Boolean(), nullable=False),
        sa.Column("is_public", sa.Boolean(), nullable=False),
        sa.Column("project_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_types")),
        sa.UniqueConstraint("name", name=op.f("uq_share_types_name")),
    )
    op.create_table(
        "spent_image_ids",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_spent_image_ids")),
    )
    op.create_table(
        "volume_backend_states",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.Column("disabled_reason", TEXT, nullable=True),
        sa.Column("frozen", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_backend_states")),
    )
    op.create_table(
        "volume_group_types",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("extra_specs", sa.JSON(), nullable=False),
        sa.Column("is_default", sa.Boolean(), nullable=False),
        sa.Column("is_public", sa.Boolean(), nullable=False),
        sa.Column("project_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_group_types")),
        sa.UniqueConstraint("name", name=op.f("uq_volume_group_types_name")),
    )
    op.create_table(
        "volume_qos_specs",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("consumer", TEXT, nullable=False),
        sa.Column("specs", sa.JSON(), nullable=False),
        sa.Column("type_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_qos_specs")),
        sa.UniqueConstraint("name", name=op.f("uq_volume_qos_specs_name")),
    )
    op.create_table(
        "volume_types",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("extra_specs", sa.JSON(), nullable=False),
        sa.Column("is_default", sa.Boolean(), nullable=False),
        sa.Column("is_public", sa.Boolean(), nullable=False),
        sa.Column("project_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_types")),
        sa.UniqueConstraint("name", name=op.f("uq_volume_types_name")),
    )
    op.create_table(
        "image_members",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("image_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["image_id"], ["images.id"], name=op.f("fk_image_members_image_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_image_members")),
        sa.UniqueConstraint(
            "project_id", "image_id", name=op.f("uq_image_members_project_id_image_id")
        ),
    )
    op.create_index(op.f("ix_image_members_image_id"), "image_members", ["image_id"], unique=False)
    op.create_table(
        "ports",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.Column("network_id", TEXT, nullable=False),
        sa.Column("mac_address", TEXT, nullable=False),
        sa.Column("device_id", TEXT, nullable=False),
        sa.Column("device_owner", TEXT, nullable=False),
        sa.Column("admin_state_up", sa.Boolean(), nullable=False),
        sa.Column("port_security_enabled", sa.Boolean(), nullable=False),
        sa.Column("security_groups", sa.JSON(), nullable=False),
        sa.Column("allowed_address_pairs", sa.JSON(), nullable=False),
        sa.Column("bound", sa.Boolean(), nullable=False),
        sa.Column("transient", sa.Boolean(), nullable=False),
        sa.Column("node", TEXT, nullable=True),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["network_id"], ["networks.id"], name=op.f("fk_ports_network_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ports")),
        sa.UniqueConstraint(
            "mac_address", "network_id", name=op.f("uq_ports_mac_address_network_id")
        ),
    )
    op.create_index(op.f("ix_ports_device_id"), "ports", ["device_id"], unique=False)
    op.create_index(op.f("ix_ports_device_owner"), "ports", ["device_owner"], unique=False)
    op.create_index(op.f("ix_ports_network_id"), "ports", ["network_id"], unique=False)
    op.create_index(op.f("ix_ports_project_id"), "ports", ["project_id"], unique=False)
    op.create_table(
        "security_group_rules",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.Column("security_group_id", TEXT, nullable=False),
        sa.Column("direction", TEXT, nullable=False),
        sa.Column("ethertype", TEXT, nullable=False),
        sa.Column("protocol", TEXT, nullable=True),
        sa.Column("port_range_min", sa.BigInteger(), nullable=True),
        sa.Column("port_range_max", sa.BigInteger(), nullable=True),
        sa.Column("remote_ip_prefix", TEXT, nullable=True),
        sa.Column("remote_group_id", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["remote_group_id"],
            ["security_groups.id"],
            name=op.f("fk_security_group_rules_remote_group_id"),
        ),
        sa.ForeignKeyConstraint(
            ["security_group_id"],
            ["security_groups.id"],
            name=op.f("fk_security_group_rules_security_group_id"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_security_group_rules")),
    )
    op.create_index(
        op.f("ix_security_group_rules_project_id"),
        "security_group_rules",
        ["project_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_security_group_rules_remote_group_id"),
        "security_group_rules",
        ["remote_group_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_security_group_rules_security_group_id"),
        "security_group_rules",
        ["security_group_id"],
        unique=False,
    )
    op.create_table(
        "share_group_type_members",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("group_type_id", TEXT, nullable=False),
        sa.Column("share_type_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["group_type_id"],
            ["share_group_types.id"],
            name=op.f("fk_share_group_type_members_group_type_id"),
        ),
        sa.ForeignKeyConstraint(
            ["share_type_id"],
            ["share_types.id"],
            name=op.f("fk_share_group_type_members_share_type_id"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_group_type_members")),
    )
    op.create_index(
        op.f("ix_share_group_type_members_group_type_id"),
        "share_group_type_members",
        ["group_type_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_share_group_type_members_share_type_id"),
        "share_group_type_members",
        ["share_type_id"],
        unique=False,
    )
    op.create_table(
        "share_subnets",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("share_network_id", TEXT, nullable=False),
        sa.Column("zone", TEXT, nullable=True),
        sa.Column("neutron_net_id", TEXT, nullable=True),
        sa.Column("neutron_subnet_id", TEXT, nullable=True),
        sa.Column("leaving", sa.Boolean(), nullable=False),
        sa.Column("network_type", TEXT, nullable=True),
        sa.Column("segmentation_id", sa.BigInteger(), nullable=True),
        sa.Column("cidr", TEXT, nullable=True),
        sa.Column("gateway", TEXT, nullable=True),
        sa.Column("mtu", sa.BigInteger(), nullable=True),
        sa.Column("ip_version", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["share_network_id"],
            ["share_networks.id"],
            name=op.f("fk_share_subnets_share_network_id"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_subnets")),
    )
    op.create_index(
        op.f("ix_share_subnets_share_network_id"),
        "share_subnets",
        ["share_network_id"],
        unique=False,
    )
    op.create_table(
        "subnets",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.Column("network_id", TEXT, nullable=False),
        sa.Column("ip_version", sa.BigInteger(), nullable=False),
        sa.Column("cidr", TEXT, nullable=False),
        sa.Column("gateway_ip", TEXT, nullable=True),
        sa.Column("enable_dhcp", sa.Boolean(), nullable=False),
        sa.Column("allocation_pools", sa.JSON(), nullable=False),
        sa.Column("dns_nameservers", sa.JSON(), nullable=False),
        sa.Column("host_routes", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["network_id"], ["networks.id"], name=op.f("fk_subnets_network_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_subnets")),
    )
    op.create_index(op.f("ix_subnets_network_id"), "subnets", ["network_id"], unique=False)
    op.create_index(op.f("ix_subnets_project_id"), "subnets", ["project_id"], unique=False)
    op.create_table(
        "users",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("domain_id", TEXT, nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("default_project_id", TEXT, nullable=True),
        sa.Column("password_hash", TEXT, nullable=True),
        sa.Column("extra", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["domain_id"], ["projects.id"], name=op.f("fk_users_domain_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_users")),
        sa.UniqueConstraint("name", "domain_id", name=op.f("uq_users_name_domain_id")),
    )
    op.create_index(op.f("ix_users_domain_id"), "users", ["domain_id"], unique=False)
    op.create_table(
        "volume_default_types",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("type_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["type_id"], ["volume_types.id"], name=op.f("fk_volume_default_types_type_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_default_types")),
        sa.UniqueConstraint("project_id", name=op.f("uq_volume_default_types_project_id")),
    )
    op.create_index(
        op.f("ix_volume_default_types_type_id"), "volume_default_types", ["type_id"], unique=False
    )
    op.create_table(
        "volume_groups",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("group_type_id", TEXT, nullable=False),
        sa.Column("type_ids", sa.JSON(), nullable=False),
        sa.Column("zone", TEXT, nullable=True),
        sa.Column("group_snapshot_id", TEXT, nullable=True),
        sa.Column("source_group_id", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["group_type_id"],
            ["volume_group_types.id"],
            name=op.f("fk_volume_groups_group_type_id"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_groups")),
    )
    op.create_index(
        op.f("ix_volume_groups_group_type_id"), "volume_groups", ["group_type_id"], unique=False
    )
    op.create_index(
        op.f("ix_volume_groups_operation_id"), "volume_groups", ["operation_id"], unique=False
    )
    op.create_index(
        op.f("ix_volume_groups_project_id"), "volume_groups", ["project_id"], unique=False
    )
    op.create_table(
        "addresses",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("port_id", TEXT, nullable=False),
        sa.Column("subnet_id", TEXT, nullable=False),
        sa.Column("ip", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["port_id"], ["ports.id"], name=op.f("fk_addresses_port_id")),
        sa.ForeignKeyConstraint(["subnet_id"], ["subnets.id"], name=op.f("fk_addresses_subnet_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_addresses")),
        sa.UniqueConstraint("ip", "subnet_id", name=op.f("uq_addresses_ip_subnet_id")),
    )
    op.create_index(op.f("ix_addresses_port_id"), "addresses", ["port_id"], unique=False)
    op.create_index(op.f("ix_addresses_subnet_id"), "addresses", ["subnet_id"], unique=False)
    op.create_table(
        "application_credentials",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("roles", sa.JSON(), nullable=False),
        sa.Column("secret_hash", TEXT, nullable=False),
        sa.Column("unrestricted", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_application_credentials_project_id")
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_application_credentials_user_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_application_credentials")),
        sa.UniqueConstraint(
            "name", "user_id", name=op.f("uq_application_credentials_name_user_id")
        ),
    )
    op.create_index(
        op.f("ix_application_credentials_project_id"),
        "application_credentials",
        ["project_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_application_credentials_user_id"),
        "application_credentials",
        ["user_id"],
        unique=False,
    )
    op.create_table(
        "floating_ips",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=False),
        sa.Column("floating_network_id", TEXT, nullable=False),
        sa.Column("floating_ip_address", TEXT, nullable=False),
        sa.Column("port_id", TEXT, nullable=True),
        sa.Column("fixed_ip_address", TEXT, nullable=True),
        sa.Column("router_id", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["floating_network_id"],
            ["networks.id"],
            name=op.f("fk_floating_ips_floating_network_id"),
        ),
        sa.ForeignKeyConstraint(["port_id"], ["ports.id"], name=op.f("fk_floating_ips_port_id")),
        sa.ForeignKeyConstraint(
            ["router_id"], ["routers.id"], name=op.f("fk_floating_ips_router_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_floating_ips")),
    )
    op.create_index(
        op.f("ix_floating_ips_floating_network_id"),
        "floating_ips",
        ["floating_network_id"],
        unique=False,
    )
    op.create_index(op.f("ix_floating_ips_port_id"), "floating_ips", ["port_id"], unique=False)
    op.create_index(
        op.f("ix_floating_ips_project_id"), "floating_ips", ["project_id"], unique=False
    )
    op.create_index(op.f("ix_floating_ips_router_id"), "floating_ips", ["router_id"], unique=False)
    op.create_table(
        "role_assignments",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("target_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("role_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["role_id"], ["roles.id"], name=op.f("fk_role_assignments_role_id")
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_role_assignments_user_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_role_assignments")),
        sa.UniqueConstraint(
            "user_id",
            "target_id",
            "role_id",
            name=op.f("uq_role_assignments_user_id_target_id_role_id"),
        ),
    )
    op.create_index(
        op.f("ix_role_assignments_role_id"), "role_assignments", ["role_id"], unique=False
    )
    op.create_index(
        op.f("ix_role_assignments_target_id"), "role_assignments", ["target_id"], unique=False
    )
    op.create_index(
        op.f("ix_role_assignments_user_id"), "role_assignments", ["user_id"], unique=False
    )
    op.create_table(
        "share_servers",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("backend", TEXT, nullable=False),
        sa.Column("identifier", TEXT, nullable=False),
        sa.Column("share_network_id", TEXT, nullable=True),
        sa.Column("subnet_id", TEXT, nullable=True),
        sa.Column("is_imported", sa.Boolean(), nullable=False),
        sa.Column("is_auto_deletable", sa.Boolean(), nullable=False),
        sa.Column("is_built", sa.Boolean(), nullable=False),
        sa.Column("network_id", TEXT, nullable=True),
        sa.Column("addresses", sa.JSON(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("driver_options", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["share_network_id"],
            ["share_networks.id"],
            name=op.f("fk_share_servers_share_network_id"),
        ),
        sa.ForeignKeyConstraint(
            ["subnet_id"], ["share_subnets.id"], name=op.f("fk_share_servers_subnet_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_servers")),
    )
    op.create_index(
        op.f("ix_share_servers_operation_id"), "share_servers", ["operation_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_servers_project_id"), "share_servers", ["project_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_servers_share_network_id"),
        "share_servers",
        ["share_network_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_share_servers_subnet_id"), "share_servers", ["subnet_id"], unique=False
    )
    op.create_table(
        "volume_group_snapshots",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("group_id", TEXT, nullable=False),
        sa.Column("group_type_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["group_id"], ["volume_groups.id"], name=op.f("fk_volume_group_snapshots_group_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_group_snapshots")),
    )
    op.create_index(
        op.f("ix_volume_group_snapshots_group_id"),
        "volume_group_snapshots",
        ["group_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_volume_group_snapshots_operation_id"),
        "volume_group_snapshots",
        ["operation_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_volume_group_snapshots_project_id"),
        "volume_group_snapshots",
        ["project_id"],
        unique=False,
    )
    op.create_table(
        "volumes",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("type_id", TEXT, nullable=False),
        sa.Column("zone", TEXT, nullable=True),
        sa.Column("pool", TEXT, nullable=True),
        sa.Column("asked_zone", TEXT, nullable=True),
        sa.Column("same_host", sa.JSON(), nullable=False),
        sa.Column("different_host", sa.JSON(), nullable=False),
        sa.Column("failed_pools", sa.JSON(), nullable=False),
        sa.Column("group_id", TEXT, nullable=True),
        sa.Column("role", TEXT, nullable=True),
        sa.Column("bootable", sa.Boolean(), nullable=False),
        sa.Column("read_only", sa.Boolean(), nullable=True),
        sa.Column("multiattach", sa.Boolean(), nullable=False),
        sa.Column("thick", sa.Boolean(), nullable=False),
        sa.Column("replica_pool", TEXT, nullable=True),
        sa.Column("snapshot_id", TEXT, nullable=True),
        sa.Column("source_volid", TEXT, nullable=True),
        sa.Column("source_replica", TEXT, nullable=True),
        sa.Column("image_id", TEXT, nullable=True),
        sa.Column("image_route", TEXT, nullable=True),
        sa.Column("image_metadata", sa.JSON(), nullable=False),
        sa.Column("managed_from", TEXT, nullable=True),
        sa.Column("wanted_size", sa.BigInteger(), nullable=True),
        sa.Column("wanted_type_id", TEXT, nullable=True),
        sa.Column("upload_image_id", TEXT, nullable=True),
        sa.Column("other_pool", TEXT, nullable=True),
        sa.Column("other_replica_pool", TEXT, nullable=True),
        sa.Column("migration_status", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["group_id"], ["volume_groups.id"], name=op.f("fk_volumes_group_id")
        ),
        sa.ForeignKeyConstraint(["type_id"], ["volume_types.id"], name=op.f("fk_volumes_type_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volumes")),
    )
    op.create_index(op.f("ix_volumes_created_at_id"), "volumes", ["created_at", "id"], unique=False)
    op.create_index(op.f("ix_volumes_group_id"), "volumes", ["group_id"], unique=False)
    op.create_index(
        op.f("ix_volumes_name_project_id_created_at_id"),
        "volumes",
        ["name", "project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(op.f("ix_volumes_operation_id"), "volumes", ["operation_id"], unique=False)
    op.create_index(
        op.f("ix_volumes_project_id_created_at_id"),
        "volumes",
        ["project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(op.f("ix_volumes_role"), "volumes", ["role"], unique=False)
    op.create_index(op.f("ix_volumes_type_id"), "volumes", ["type_id"], unique=False)
    op.create_table(
        "share_groups",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("group_type_id", TEXT, nullable=False),
        sa.Column("share_type_ids", sa.JSON(), nullable=False),
        sa.Column("share_network_id", TEXT, nullable=True),
        sa.Column("source_id", TEXT, nullable=True),
        sa.Column("zone", TEXT, nullable=True),
        sa.Column("pool", TEXT, nullable=True),
        sa.Column("share_server_id", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["group_type_id"], ["share_group_types.id"], name=op.f("fk_share_groups_group_type_id")
        ),
        sa.ForeignKeyConstraint(
            ["share_network_id"],
            ["share_networks.id"],
            name=op.f("fk_share_groups_share_network_id"),
        ),
        sa.ForeignKeyConstraint(
            ["share_server_id"], ["share_servers.id"], name=op.f("fk_share_groups_share_server_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_groups")),
    )
    op.create_index(
        op.f("ix_share_groups_group_type_id"), "share_groups", ["group_type_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_groups_operation_id"), "share_groups", ["operation_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_groups_project_id"), "share_groups", ["project_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_groups_share_network_id"), "share_groups", ["share_network_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_groups_share_server_id"), "share_groups", ["share_server_id"], unique=False
    )
    op.create_table(
        "tokens",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("target_id", TEXT, nullable=True),
        sa.Column("scope", TEXT, nullable=True),
        sa.Column("roles", sa.JSON(), nullable=False),
        sa.Column("methods", sa.JSON(), nullable=False),
        sa.Column("credential_id", TEXT, nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["credential_id"], ["application_credentials.id"], name=op.f("fk_tokens_credential_id")
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_tokens_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tokens")),
    )
    op.create_index(op.f("ix_tokens_credential_id"), "tokens", ["credential_id"], unique=False)
    op.create_index(op.f("ix_tokens_expires_at"), "tokens", ["expires_at"], unique=False)
    op.create_index(op.f("ix_tokens_target_id"), "tokens", ["target_id"], unique=False)
    op.create_index(op.f("ix_tokens_user_id"), "tokens", ["user_id"], unique=False)
    op.create_table(
        "volume_attachments",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("volume_id", TEXT, nullable=False),
        sa.Column("server_id", TEXT, nullable=True),
        sa.Column("device", TEXT, nullable=True),
        sa.Column("tag", TEXT, nullable=True),
        sa.Column("delete_on_termination", sa.Boolean(), nullable=False),
        sa.Column("read_only", sa.Boolean(), nullable=False),
        sa.Column("attached_at", sa.DateTime(), nullable=True),
        sa.Column("external", sa.Boolean(), nullable=False),
        sa.Column("host_name", TEXT, nullable=True),
        sa.Column("connector", sa.JSON(), nullable=False),
        sa.Column("connection", sa.JSON(), nullable=False),
        sa.Column("link", sa.JSON(), nullable=False),
        sa.Column("link_node", TEXT, nullable=True),
        sa.Column("port", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["volume_id"], ["volumes.id"], name=op.f("fk_volume_attachments_volume_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_attachments")),
    )
    op.create_index(
        op.f("ix_volume_attachments_operation_id"),
        "volume_attachments",
        ["operation_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_volume_attachments_port"), "volume_attachments", ["port"], unique=False
    )
    op.create_index(
        op.f("ix_volume_attachments_project_id"), "volume_attachments", ["project_id"], unique=False
    )
    op.create_index(
        op.f("ix_volume_attachments_server_id"), "volume_attachments", ["server_id"], unique=False
    )
    op.create_index(
        op.f("ix_volume_attachments_volume_id"), "volume_attachments", ["volume_id"], unique=False
    )
    op.create_table(
        "volume_replicas",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("volume_id", TEXT, nullable=False),
        sa.Column("pool", TEXT, nullable=False),
        sa.Column("copied_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["volume_id"], ["volumes.id"], name=op.f("fk_volume_replicas_volume_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_replicas")),
    )
    op.create_index(
        op.f("ix_volume_replicas_operation_id"), "volume_replicas", ["operation_id"], unique=False
    )
    op.create_index(
        op.f("ix_volume_replicas_volume_id"), "volume_replicas", ["volume_id"], unique=False
    )
    op.create_table(
        "volume_snapshots",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("volume_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("type_id", TEXT, nullable=False),
        sa.Column("pool", TEXT, nullable=True),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("bootable", sa.Boolean(), nullable=False),
        sa.Column("image_metadata", sa.JSON(), nullable=False),
        sa.Column("progress", TEXT, nullable=False),
        sa.Column("group_snapshot_id", TEXT, nullable=True),
        sa.Column("managed_from", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["group_snapshot_id"],
            ["volume_group_snapshots.id"],
            name=op.f("fk_volume_snapshots_group_snapshot_id"),
        ),
        sa.ForeignKeyConstraint(
            ["volume_id"], ["volumes.id"], name=op.f("fk_volume_snapshots_volume_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_snapshots")),
    )
    op.create_index(
        op.f("ix_volume_snapshots_group_snapshot_id"),
        "volume_snapshots",
        ["group_snapshot_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_volume_snapshots_operation_id"), "volume_snapshots", ["operation_id"], unique=False
    )
    op.create_index(
        op.f("ix_volume_snapshots_project_id_created_at_id"),
        "volume_snapshots",
        ["project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_volume_snapshots_volume_id"), "volume_snapshots", ["volume_id"], unique=False
    )
    op.create_table(
        "volume_transfers",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("volume_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("key_hash", TEXT, nullable=False),
        sa.Column("no_snapshots", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["volume_id"], ["volumes.id"], name=op.f("fk_volume_transfers_volume_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_transfers")),
    )
    op.create_index(
        op.f("ix_volume_transfers_project_id"), "volume_transfers", ["project_id"], unique=False
    )
    op.create_index(
        op.f("ix_volume_transfers_volume_id"), "volume_transfers", ["volume_id"], unique=False
    )
    op.create_table(
        "share_group_snapshots",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("group_id", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["group_id"], ["share_groups.id"], name=op.f("fk_share_group_snapshots_group_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_group_snapshots")),
    )
    op.create_index(
        op.f("ix_share_group_snapshots_group_id"),
        "share_group_snapshots",
        ["group_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_share_group_snapshots_operation_id"),
        "share_group_snapshots",
        ["operation_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_share_group_snapshots_project_id"),
        "share_group_snapshots",
        ["project_id"],
        unique=False,
    )
    op.create_table(
        "shares",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("type_id", TEXT, nullable=False),
        sa.Column("zone", TEXT, nullable=True),
        sa.Column("pool", TEXT, nullable=True),
        sa.Column("instance_id", TEXT, nullable=False),
        sa.Column("protocol", TEXT, nullable=False),
        sa.Column("is_public", sa.Boolean(), nullable=False),
        sa.Column("features", sa.JSON(), nullable=False),
        sa.Column("share_network_id", TEXT, nullable=True),
        sa.Column("share_server_id", TEXT, nullable=True),
        sa.Column("snapshot_id", TEXT, nullable=True),
        sa.Column("group_id", TEXT, nullable=True),
        sa.Column("is_from_group_snapshot", sa.Boolean(), nullable=False),
        sa.Column("replication_type", TEXT, nullable=True),
        sa.Column("task_state", TEXT, nullable=True),
        sa.Column("is_frozen", sa.Boolean(), nullable=False),
        sa.Column("wanted_size", sa.BigInteger(), nullable=True),
        sa.Column("managed_from", TEXT, nullable=True),
        sa.Column("driver_options", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["share_groups.id"], name=op.f("fk_shares_group_id")),
        sa.ForeignKeyConstraint(
            ["share_network_id"], ["share_networks.id"], name=op.f("fk_shares_share_network_id")
        ),
        sa.ForeignKeyConstraint(
            ["share_server_id"], ["share_servers.id"], name=op.f("fk_shares_share_server_id")
        ),
        sa.ForeignKeyConstraint(["type_id"], ["share_types.id"], name=op.f("fk_shares_type_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_shares")),
        sa.UniqueConstraint("instance_id", name=op.f("uq_shares_instance_id")),
    )
    op.create_index(op.f("ix_shares_created_at_id"), "shares", ["created_at", "id"], unique=False)
    op.create_index(op.f("ix_shares_group_id"), "shares", ["group_id"], unique=False)
    op.create_index(op.f("ix_shares_is_frozen"), "shares", ["is_frozen"], unique=False)
    op.create_index(
        op.f("ix_shares_name_project_id_created_at_id"),
        "shares",
        ["name", "project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(op.f("ix_shares_operation_id"), "shares", ["operation_id"], unique=False)
    op.create_index(
        op.f("ix_shares_project_id_created_at_id"),
        "shares",
        ["project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_shares_share_network_id"), "shares", ["share_network_id"], unique=False
    )
    op.create_index(op.f("ix_shares_share_server_id"), "shares", ["share_server_id"], unique=False)
    op.create_index(op.f("ix_shares_snapshot_id"), "shares", ["snapshot_id"], unique=False)
    op.create_index(op.f("ix_shares_type_id"), "shares", ["type_id"], unique=False)
    op.create_table(
        "share_replicas",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("share_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("type_id", TEXT, nullable=False),
        sa.Column("features", sa.JSON(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("pool", TEXT, nullable=True),
        sa.Column("zone", TEXT, nullable=True),
        sa.Column("share_network_id", TEXT, nullable=True),
        sa.Column("share_server_id", TEXT, nullable=True),
        sa.Column("migration", TEXT, nullable=True),
        sa.Column("state", TEXT, nullable=False),
        sa.Column("link", TEXT, nullable=False),
        sa.Column("synced_at", sa.DateTime(), nullable=True),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("rescue_id", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["share_id"], ["shares.id"], name=op.f("fk_share_replicas_share_id")
        ),
        sa.ForeignKeyConstraint(
            ["share_network_id"],
            ["share_networks.id"],
            name=op.f("fk_share_replicas_share_network_id"),
        ),
        sa.ForeignKeyConstraint(
            ["share_server_id"],
            ["share_servers.id"],
            name=op.f("fk_share_replicas_share_server_id"),
        ),
        sa.ForeignKeyConstraint(
            ["type_id"], ["share_types.id"], name=op.f("fk_share_replicas_type_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_replicas")),
    )
    op.create_index(op.f("ix_share_replicas_due_at"), "share_replicas", ["due_at"], unique=False)
    op.create_index(
        op.f("ix_share_replicas_operation_id"), "share_replicas", ["operation_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_replicas_project_id"), "share_replicas", ["project_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_replicas_share_id"), "share_replicas", ["share_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_replicas_share_network_id"),
        "share_replicas",
        ["share_network_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_share_replicas_share_server_id"),
        "share_replicas",
        ["share_server_id"],
        unique=False,
    )
    op.create_index(op.f("ix_share_replicas_type_id"), "share_replicas", ["type_id"], unique=False)
    op.create_table(
        "share_snapshots",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("share_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("type_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("group_snapshot_id", TEXT, nullable=True),
        sa.Column("location", TEXT, nullable=True),
        sa.Column("copies", sa.JSON(), nullable=False),
        sa.Column("driver_options", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["group_snapshot_id"],
            ["share_group_snapshots.id"],
            name=op.f("fk_share_snapshots_group_snapshot_id"),
        ),
        sa.ForeignKeyConstraint(
            ["share_id"], ["shares.id"], name=op.f("fk_share_snapshots_share_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_snapshots")),
    )
    op.create_index(
        op.f("ix_share_snapshots_group_snapshot_id"),
        "share_snapshots",
        ["group_snapshot_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_share_snapshots_operation_id"), "share_snapshots", ["operation_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_snapshots_project_id_created_at_id"),
        "share_snapshots",
        ["project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_share_snapshots_share_id"), "share_snapshots", ["share_id"], unique=False
    )
    op.create_table(
        "access_rules",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("share_id", TEXT, nullable=False),
        sa.Column("snapshot_id", TEXT, nullable=True),
        sa.Column("access_type", TEXT, nullable=False),
        sa.Column("access_to", TEXT, nullable=False),
        sa.Column("access_level", TEXT, nullable=False),
        sa.Column("access_key", TEXT, nullable=True),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["share_id"], ["shares.id"], name=op.f("fk_access_rules_share_id")),
        sa.ForeignKeyConstraint(
            ["snapshot_id"], ["share_snapshots.id"], name=op.f("fk_access_rules_snapshot_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_access_rules")),
    )
    op.create_index(
        op.f("ix_access_rules_operation_id"), "access_rules", ["operation_id"], unique=False
    )
    op.create_index(
        op.f("ix_access_rules_project_id_access_to"),
        "access_rules",
        ["project_id", "access_to"],
        unique=False,
    )
    op.create_index(op.f("ix_access_rules_share_id"), "access_rules", ["share_id"], unique=False)
    op.create_index(
        op.f("ix_access_rules_snapshot_id"), "access_rules", ["snapshot_id"], unique=False
    )
