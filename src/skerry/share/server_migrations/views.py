"""The result of a migration's check as JSON."""

from skerry.core.fields import Json
from skerry.share.server_migrations.check import Plan, ServerMigration


def check_view(request: ServerMigration, plan: Plan) -> Json:
    """Manila's reply does not say why a server cannot move, so `reason` is Skerry's own."""
    objection, is_possible = plan.objection_to(request), plan.obstacle is None
    always = ("writable", "preserve_snapshots", "migration_cancel", "migration_get_progress")
    return {
        "compatible": objection is None,
        **({"reason": objection} if objection else {}),
        "requested_capabilities": {
            **request.guarantees,
            "share_network_id": request.new_share_network_id,
            "host": request.host,
        },
        "supported_capabilities": {
            **dict.fromkeys(always, is_possible),
            "nondisruptive": is_possible and not plan.disruption,
            "share_network_id": plan.destination.share_network_id,
        },
    }
