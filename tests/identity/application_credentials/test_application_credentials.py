"""Application credentials, and the tokens that they give."""

from datetime import timedelta

import pytest

from tests.identity.factories import (
    USERS,
    V3,
    grant,
    is_valid,
    sign_in,
    token_for,
    user_id_of,
    with_token,
)

IMAGES = "/image/v2/images"


@pytest.fixture
def path(cloud):
    return f"{USERS}/{user_id_of(cloud.demo)}/application_credentials"


def make(cloud, path, **fields):
    """Return a credential's path, and how to sign in with it."""
    made = cloud.demo.post(path, application_credential={"name": "robot"} | fields)
    method = {"id": made["id"], "secret": made["secret"]}
    identity = {"methods": ["application_credential"], "application_credential": method}
    return f"{path}/{made['id']}", identity


def test_a_credential_acts_with_its_own_roles_until_it_is_deleted(cloud, path):
    demo = cloud.demo
    own, identity = make(cloud, path, roles=[{"name": "reader"}])
    assert "secret" not in demo.get(own)
    token = token_for(demo, identity)
    assert with_token(demo, token, "GET", IMAGES).status_code == 200
    assert with_token(demo, token, "POST", IMAGES, name="x").status_code == 403
    demo.request("DELETE", own)
    assert not is_valid(demo, token)
    assert sign_in(demo, identity).status_code == 401


def test_a_credential_cannot_widen_its_rights(cloud, path):
    demo = cloud.demo
    greedy = {"name": "greedy", "roles": [{"name": "admin"}]}
    demo.refused(400, "POST", path, application_credential=greedy)
    cloud.admin.refused(403, "POST", path, application_credential={"name": "planted"})
    own, identity = make(cloud, path, roles=[{"name": "reader"}])
    token, scope = token_for(demo, identity), {"project": {"id": demo.project_id}}
    assert sign_in(demo, identity, **scope).status_code == 401
    assert sign_in(demo, {"methods": ["token"], "token": {"id": token}}, **scope).status_code == 403
    heir = {"application_credential": {"name": "heir"}}
    assert with_token(demo, token, "POST", path, **heir).status_code == 403
    assert with_token(demo, token, "DELETE", own).status_code == 403


def test_a_credential_and_its_tokens_expire_together(cloud, path):
    soon = (cloud.clock.now() + timedelta(minutes=5)).isoformat() + "Z"
    _, identity = make(cloud, path, expires_at=soon)
    token = token_for(cloud.demo, identity)
    cloud.clock.advance(minutes=6)
    assert not is_valid(cloud.demo, token)
    assert "expired" in sign_in(cloud.demo, identity).text
    late = {"name": "late", "expires_at": soon}
    assert "in the past" in cloud.demo.refused(400, "POST", path, application_credential=late)


def test_a_credential_is_found_by_name_and_goes_with_its_users_role(cloud, path):
    make(cloud, path, secret="chosen")
    user = {"id": user_id_of(cloud.demo)}
    method = {"name": "robot", "secret": "chosen", "user": user}
    identity = {"methods": ["application_credential"], "application_credential": method}
    assert sign_in(cloud.admin, identity).status_code == 201
    cloud.admin.request(
        "DELETE", grant(cloud.admin, f"projects/{cloud.demo.project_id}", user, "member")
    )
    assert sign_in(cloud.admin, identity).status_code == 401
    assert (
        cloud.admin.get(f"{V3}/users/{user['id']}/application_credentials")[
            "application_credentials"
        ]
        == []
    )
