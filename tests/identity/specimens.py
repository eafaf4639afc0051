"""Sample identity resources, for the tests that call every route."""

from skerry.identity.users.records import NewUser, UserChanges
from tests.identity.factories import PROJECTS, USERS, V3, limit_on, make_group, user_id_of

SHAPES = {"POST /users": NewUser, "PATCH /users/{user_id}": UserChanges}
NEEDED = {"POST /auth/tokens": "token"}
_LIMITED = ("image_count_total", "image_size_total")
REACHING = {"POST /limits": {"service_id": "glance_id", "resource_name": "image_size_total"}}


def furnish(cloud, user, name):
    user_id = user_id_of(user)
    credentials = f"{USERS}/{user_id}/application_credentials"
    role_id = cloud.admin.get(f"{V3}/roles", name="member")["roles"][0]["id"]
    for target in ("system", "domains/default"):
        cloud.admin.request("PUT", f"{V3}/{target}/users/{user_id}/roles/{role_id}")
    admin, rule = cloud.admin, {"service": "image", "method": "GET", "path": f"/{name}"}
    group = make_group(admin, {"id": user_id}, name=name)
    admin.request("PUT", f"{PROJECTS}/{user.project_id}/tags/tag")
    limited = admin.post(f"{V3}/limits", limits=[limit_on(admin, user.project_id, 1000)])
    registered = admin.get(f"{V3}/registered_limits")["registered_limits"] or admin.post(
        f"{V3}/registered_limits",
        registered_limits=[limit_on(admin, None, 1000, each) for each in _LIMITED],
    )
    credential = user.post(
        credentials, application_credential={"name": name, "access_rules": [rule]}
    )
    return {
        "user_id": user_id,
        "project_id": user.project_id,
        **dict.fromkeys(["tenant_id", "tenant", "project", "owner"], user.project_id),
        "auth/methods": "token",
        "auth/id": cloud.admin.http.headers["X-Auth-Token"],
        "domain_id": "default",
        "role_id": role_id,
        "service_id": cloud.admin.get(f"{V3}/services")["services"][0]["id"],
        "credential_id": credential["id"],
        "rule_id": credential["access_rules"][0]["id"],
        "group_id": group["id"],
        "implied_id": admin.get(f"{V3}/roles", name="reader")["roles"][0]["id"],
        **dict.fromkeys(["region_id", "parent_region_id"], "RegionOne"),
        "glance_id": limited[0]["service_id"],
        "endpoint_id": admin.get(f"{V3}/endpoints")["endpoints"][0]["id"],
        "limit_id": limited[0]["id"],
        "registered_limit_id": registered[0]["id"],
        "tag": "tag",
    }
