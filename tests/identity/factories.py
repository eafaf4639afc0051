"""Functions that make identity resources for tests."""

V3 = "/identity/v3"
TOKENS, DOMAINS, PROJECTS, USERS = (
    f"{V3}/{name}" for name in ("auth/tokens", "domains", "projects", "users")
)
PASSWORD = "s3cret"


def make_user(admin, name="ada", **fields):
    return admin.post(USERS, user={"name": name, "password": PASSWORD} | fields)


def grant(admin, target, user, role):
    """`target` is "projects/ID", "domains/ID" or "system". Return the assignment's path."""
    (found,) = admin.get(f"{V3}/roles", name=role)["roles"]
    admin.request("PUT", path := f"{V3}/{target}/users/{user['id']}/roles/{found['id']}")
    return path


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
