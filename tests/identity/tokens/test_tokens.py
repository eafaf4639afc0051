"""Issuing, validating and revoking tokens."""

import pytest

from tests.identity.factories import (
    DOMAINS,
    PASSWORD,
    PROJECTS,
    TOKENS,
    USERS,
    V3,
    by_password,
    grant,
    is_valid,
    make_user,
    sign_in,
    token_for,
    with_token,
)


@pytest.fixture
def admin(cloud):
    return cloud.admin


def test_a_token_is_validated_revoked_and_expires(cloud, admin):
    user = make_user(admin)
    revoked, kept = (token_for(admin, by_password(user)) for _ in range(2))
    subject = {"X-Subject-Token": revoked}
    assert admin.request("GET", TOKENS, headers=subject).json()["token"]["user"]["name"] == "ada"
    assert cloud.demo.http.get(TOKENS, headers=subject).status_code == 403
    assert cloud.demo.http.delete(TOKENS, headers=subject).status_code == 403
    admin.request("DELETE", TOKENS, headers=subject)
    assert admin.http.get(TOKENS, headers=subject).status_code == 404
    assert (is_valid(admin, revoked), is_valid(admin, kept)) == (False, True)

    cloud.clock.advance(minutes=59)
    exchanged = token_for(admin, {"methods": ["token"], "token": {"id": kept}})
    cloud.clock.advance(minutes=2)
    assert not is_valid(admin, kept)
    assert not is_valid(admin, exchanged)


@pytest.mark.parametrize("taken", ["user", "project", "domain", "role", "password"])
def test_taking_a_right_away_ends_its_tokens_at_once(admin, taken):
    domain = admin.post(DOMAINS, domain={"name": "lab"})
    project = admin.post(PROJECTS, project={"name": "bench", "domain_id": domain["id"]})
    assignment = grant(admin, f"projects/{project['id']}", user := make_user(admin), "member")
    scope = {"project": {"name": "bench", "domain": {"name": "lab"}}}
    assert is_valid(admin, token := token_for(admin, by_password(user), **scope))
    method, path, body = {
        "user": ("PATCH", f"{USERS}/{user['id']}", {"user": {"enabled": False}}),
        "project": ("PATCH", f"{PROJECTS}/{project['id']}", {"project": {"enabled": "False"}}),
        "domain": ("PATCH", f"{DOMAINS}/{domain['id']}", {"domain": {"enabled": False}}),
        "role": ("DELETE", assignment, None),
        "password": ("PATCH", f"{USERS}/{user['id']}", {"user": {"password": "new"}}),
    }[taken]
    admin.request(method, path, json=body)
    assert not is_valid(admin, token)
    assert sign_in(admin, by_password(user), **scope).status_code == 401


def test_a_user_changes_a_password_by_knowing_it(admin):
    token = token_for(admin, by_password(user := make_user(admin)))
    path = f"{USERS}/{user['id']}/password"
    admin.refused(401, "POST", path, user={"password": "new", "original_password": "wrong"})
    change = {"password": "nöw", "original_password": PASSWORD}
    assert with_token(admin, "", "POST", path, user=change).status_code == 204
    assert not is_valid(admin, token)
    assert sign_in(admin, by_password(user)).status_code == 401
    assert sign_in(admin, by_password(user, "nöw")).status_code == 201


def test_a_refusal_does_not_tell_whether_the_user_exists(admin):
    known = sign_in(admin, by_password(make_user(admin), "wrong"))
    unknown = sign_in(admin, by_password({"id": "nobody"}))
    assert (known.status_code, known.json()) == (unknown.status_code, unknown.json())


def test_a_system_reader_reads_identity_and_nothing_else(admin):
    user = make_user(admin)
    assert sign_in(admin, by_password(user), system={"all": True}).status_code == 401
    grant(admin, "system", user, "reader")
    token = token_for(admin, by_password(user), system={"all": True})
    assert with_token(admin, token, "GET", USERS).status_code == 200
    assert with_token(admin, token, "POST", USERS, user={"name": "eve"}).status_code == 403
    refusal = with_token(admin, token, "GET", "/image/v2/images")
    assert (refusal.status_code, "scoped to a project" in refusal.text) == (403, True)


def test_a_domain_token_names_its_domain_and_owns_no_resource(admin):
    domain = admin.post(DOMAINS, domain={"name": "lab"})
    grant(admin, f"domains/{domain['id']}", user := make_user(admin), "member")
    reply = sign_in(admin, by_password(user), domain={"name": "LAB"})
    assert reply.json()["token"]["domain"] == {"id": domain["id"], "name": "lab"}
    token = reply.headers["X-Subject-Token"]
    assert len(with_token(admin, token, "GET", f"{V3}/auth/domains").json()["domains"]) == 1
    assert with_token(admin, token, "GET", USERS).json()["users"] == []  # The domain has none.
    assert with_token(admin, token, "POST", USERS, user={"name": "bob"}).status_code == 403
    assert with_token(admin, token, "POST", "/image/v2/images", name="x").status_code == 403


def test_a_default_project_scopes_a_token_that_names_none(cloud, admin):
    user = make_user(admin, default_project_id=cloud.demo.project_id)
    assert "project" not in sign_in(admin, by_password(user)).json()["token"]
    grant(admin, f"projects/{cloud.demo.project_id}", user, "member")
    token = sign_in(admin, by_password(user)).json()["token"]
    assert token["project"]["id"] == cloud.demo.project_id
    assert sorted(role["name"] for role in token["roles"]) == ["member", "reader"]
