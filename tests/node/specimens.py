"""Samples for Skerry's own routes, for the tests that call every route."""

from tests.schedule.factories import make_schedule
from tests.support.scenarios import id_in


def furnish(cloud, user, name):
    """Skerry's own routes are about the other services' resources."""
    share = f"/share/v2/shares/{user.get('/share/v2/shares')[0]['id']}"
    return {
        "schedule_id": id_in(make_schedule(user, "backup", share, name=name, enabled=False)),
        "backup_id": user.get("/skerry/v1/backups")[0]["id"],
        "servers/server_id": user.get("/compute/v2.1/servers")[0]["id"],
        "share-servers/server_id": cloud.admin.get("/share/v2/share-servers")[0]["id"],
        "resource_id": id_in(share),
        "action": "backup",
        "resource_type": "share",
        "interval": "1h",
        "node": cloud.admin.get("/skerry/v1/status")["nodes"][0]["name"],
        "call": "volume.create",
    }
