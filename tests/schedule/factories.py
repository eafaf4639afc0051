"""Making schedules through the API."""

from tests.support.scenarios import id_in

SCHEDULES = "/skerry/v1/schedules"


def wanted(action, resource, **fields):
    """`resource` is the path of a share or a volume, or None for the cloud."""
    kind = resource.split("/")[1] if resource else "cloud"
    target = {"resource_type": kind, "resource_id": resource and id_in(resource)}
    return {"action": action, "interval": "1h"} | target | fields


def make_schedule(user, action, resource, **fields):
    return f"{SCHEDULES}/{user.post(SCHEDULES, schedule=wanted(action, resource, **fields))['id']}"
