"""Sample identity resources, for the tests that call every route."""

from skerry.identity.users.records import NewUser, UserChanges
from tests.identity.factories import USERS, V3, user_id_of

SHAPES = {"POST /users": NewUser, "PATCH /users/{user_id}": UserChanges}
NEEDED = {"POST /auth/tokens": "token"}


def furnish(cloud, user, name):
    user_id = user_id_of(user)
    credentials = f"{USERS}/{user_id}/application_credentials"
    role_id = cloud.admin.get(f"{V3}/roles", name="member")["roles"][0]["id"]
    for target in ("system", "domains/default"):
        cloud.admin.request("PUT", f"{V3}/{target}/users/{user_id}/roles/{role_id}")
    return {
        "user_id": user_id,
        "project_id": user.project_id,
        **dict.fromkeys(["tenant_id", "tenant", "project", "owner"], user.project_id),
        "auth/methods": "token",
        "auth/id": cloud.admin.http.headers["X-Auth-Token"],
        "domain_id": "default",
        "role_id": role_id,
        "service_id": cloud.admin.get(f"{V3}/services")["services"][0]["id"],
        "credential_id": user.post(credentials, application_credential={"name": name})["id"],
    }
