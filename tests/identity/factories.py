"""Functions that make identity resources for tests."""

V3 = "/identity/v3"
TOKENS, DOMAINS, PROJECTS, USERS = (
    f"{V3}/{name}" for name in ("auth/tokens", "domains", "projects", "users")
)
PASSWORD = "s3cret"


def make_user(admin, name="ada", **fields):
    return admin.post(USERS, user={"name": name, "password": PASSWORD} | fields)


def make_group(admin, *members, name="team", **fields):
    group = admin.post(f"{V3}/groups", group={"name": name} | fields)
    for member in members:
        admin.request("PUT", f"{V3}/groups/{group['id']}/users/{member['id']}")
    return group


def role_path(admin, name):
    (found,) = admin.get(f"{V3}/roles", name=name)["roles"]
    return f"roles/{found['id']}"


def grant(admin, target, holder, role):
    """`target` is "projects/ID", "domains/ID" or "system". Return the assignment's path."""
    kind = "groups" if "/groups/" in str(holder.get("links")) else "users"
    admin.request("PUT", path := f"{V3}/{target}/{kind}/{holder['id']}/{role_path(admin, role)}")
    return path


def limit_on(admin, project_id, value, resource="image_count_total"):
    """Return the body of a project's limit, or with None of a registered one."""
    (glance,) = admin.get(f"{V3}/services", type="image")["services"]
    own = {"project_id": project_id, "resource_limit": value} if project_id else {}
    return {"service_id": glance["id"], "resource_name": resource} | (
        own or {"default_limit": value}
    )


def roles_in_token(client, user, **scope):
    reply = sign_in(client, by_password(user), **scope)
    return {role["name"] for role in reply.json()["token"]["roles"]} if reply.is_success else None


def by_password(user, password=PASSWORD):
    return {"methods": ["password"], "password": {"user": {"id": user["id"], "password": password}}}


def sign_in(client, identity, **scope):
    """Return the reply. `client` only lends its connection."""
    return client.send("POST", TOKENS, auth={"identity": identity, "scope": scope or None})


def token_for(client, identity, **scope):
    reply = sign_in(client, identity, **scope)
    assert reply.status_code == 201, reply.text
    return reply.headers["X-Subject-Token"]


def with_token(client, token, method, path, **body):
    return client.http.request(method, path, json=body or None, headers={"X-Auth-Token": token})


def is_valid(client, token):
    return with_token(client, token, "GET", f"{V3}/auth/projects").status_code == 200


def user_id_of(client):
    own = {"X-Subject-Token": client.http.headers["X-Auth-Token"]}
    return client.request("GET", TOKENS, headers=own).json()["token"]["user"]["id"]
