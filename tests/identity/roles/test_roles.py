"""Roles, what they imply, and the role `service`."""

from tests.identity.factories import (
    TOKENS,
    V3,
    by_password,
    grant,
    is_valid,
    make_user,
    role_path,
    roles_in_token,
    token_for,
)


def make_role(admin, name, **fields):
    return f"roles/{admin.post(f'{V3}/roles', role={'name': name} | fields)['id']}"


def implication(prior, implied):
    return f"{V3}/{prior}/implies/{implied.removeprefix('roles/')}"


def test_a_role_gives_what_it_implies_until_the_rule_is_removed(cloud):
    admin, user, scope = (
        cloud.admin,
        make_user(cloud.admin),
        {"project": {"id": cloud.demo.project_id}},
    )
    own, member = make_role(admin, "developer"), role_path(admin, "member")
    grant(admin, f"projects/{cloud.demo.project_id}", user, "developer")
    admin.request("PUT", rule := implication(own, member))
    assert admin.http.head(rule).status_code == 204
    assert roles_in_token(admin, user, **scope) == {"developer", "member", "reader"}

    assert "itself" in admin.refused(409, "PUT", implication(role_path(admin, "reader"), own))
    assert "admin" in admin.refused(403, "PUT", implication(own, role_path(admin, "admin")))
    assert "built in" in admin.refused(
        403, "DELETE", implication(member, role_path(admin, "reader"))
    )
    assert "built in" in admin.refused(403, "PATCH", f"{V3}/{member}", role={"name": "other"})

    token = token_for(admin, by_password(user), **scope)
    admin.request("DELETE", rule)
    assert not is_valid(admin, token)
    admin.request("PATCH", f"{V3}/{own}", json={"role": {"name": "engineer"}})
    assert roles_in_token(admin, user, **scope) == {"engineer"}


def test_a_domain_s_role_named_admin_is_not_the_global_one(cloud):
    admin, user, scope = (
        cloud.admin,
        make_user(cloud.admin),
        {"project": {"id": cloud.demo.project_id}},
    )
    own = make_role(admin, "admin", domain_id="default")
    admin.request("PUT", f"{V3}/projects/{cloud.demo.project_id}/users/{user['id']}/{own}")
    assert roles_in_token(admin, user, **scope) is None
    admin.request("PUT", implication(own, role_path(admin, "reader")))
    assert roles_in_token(admin, user, **scope) == {"reader"}
    assert "only in domain" in admin.refused(403, "PUT", f"{V3}/system/users/{user['id']}/{own}")


def test_a_service_validates_the_tokens_of_others_and_cannot_revoke_them(cloud):
    service = cloud.new_user("service", cloud.stranger.project_id)
    subject = {"X-Subject-Token": cloud.demo.http.headers["X-Auth-Token"]}
    assert service.http.get(TOKENS, headers=subject).status_code == 200
    assert cloud.stranger.http.get(TOKENS, headers=subject).status_code == 403
    assert service.http.delete(TOKENS, headers=subject).status_code == 403
