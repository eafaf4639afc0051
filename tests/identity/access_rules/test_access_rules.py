"""Application credentials that are limited to some requests."""

import pytest

from skerry.identity.access_rules.enforce import covers
from tests.identity.factories import TOKENS, USERS, token_for, user_id_of, with_token


def test_a_credential_makes_only_the_requests_that_its_rules_allow(cloud):
    user, rules = (
        f"{USERS}/{user_id_of(cloud.demo)}",
        [
            {"service": "volumev3", "method": "GET", "path": "/v3/volumes/*"},
            {"service": "image", "method": "GET", "path": "/image/v2/**"},
        ],
    )
    made = cloud.demo.post(
        f"{user}/application_credentials",
        application_credential={"name": "ci", "access_rules": rules},
    )
    secret = {"id": made["id"], "secret": made["secret"]}
    identity = {"methods": ["application_credential"], "application_credential": secret}
    token = token_for(cloud.demo, identity)
    for method, path, status in (
        ("GET", "/volume/v3/volumes/detail", 200),
        ("GET", "/image/v2/images", 200),
        ("GET", "/volume/v3/volumes", 401),
        ("DELETE", "/volume/v3/volumes/x", 401),
        ("GET", "/share/v2/shares", 401),
        ("GET", user, 401),
    ):
        assert with_token(cloud.demo, token, method, path).status_code == status, path

    subject = {"X-Subject-Token": token}
    assert cloud.admin.http.get(TOKENS, headers=subject).status_code == 404
    reply = cloud.admin.http.get(TOKENS, headers=subject | {"OpenStack-Identity-Access-Rules": "1"})
    assert reply.json()["token"]["application_credential"]["access_rules"] == made["access_rules"]
    rule = f"{user}/access_rules/{made['access_rules'][0]['id']}"
    assert "'ci'" in cloud.demo.refused(403, "DELETE", rule)


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("/servers/{id}/ips", "/servers/a/ips", True),
        ("/servers/*/ips", "/servers/a/b/ips", False),
        ("/servers/*", "/servers/", False),
        ("/servers**", "/servers", True),
        ("/**/ips", "/servers/a/ips", True),
        ("/v2.1", "/v2x1", False),
        ("/" + "*a" * 100 + "b", "/" + "a" * 999, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_wildcards(pattern, path, expected):
    assert covers(pattern, path) is expected
