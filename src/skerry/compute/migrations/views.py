"""Migrations as JSON."""

from skerry.compute.api_common import ComputeCall, number_of
from skerry.compute.tables import Migration
from skerry.core.fields import Json
from skerry.http.times import to_microsecond


def migration_view(call: ComputeCall, migration: Migration) -> Json:
    return {
        "id": number_of(migration),
        "instance_uuid": migration.server_id,
        "status": migration.status,
        "source_compute": migration.source,
        "source_node": migration.source,
        "dest_compute": migration.destination,
        "dest_node": migration.destination,
        "dest_host": None,
        "old_instance_type_id": None,
        "new_instance_type_id": None,
        "created_at": to_microsecond(migration.created_at),
        "updated_at": to_microsecond(migration.updated_at),
    }
