"""Groups, and the roles that their members have through them."""

import pytest

from tests.identity.factories import (
    USERS,
    V3,
    by_password,
    grant,
    is_valid,
    make_group,
    make_user,
    roles_in_token,
    token_for,
    with_token,
)


@pytest.mark.parametrize("loss", ["membership", "assignment", "group"])
def test_a_role_through_a_group_ends_with_its_tokens(cloud_on_each_database, loss):
    admin, project_id = cloud_on_each_database.admin, cloud_on_each_database.demo.project_id
    scope, target = {"project": {"id": project_id}}, f"projects/{project_id}"
    user, other = make_user(admin), make_user(admin, "bob")
    group = make_group(admin, user)
    grant(admin, target, user, "reader")
    assignment = grant(admin, target, group, "member")
    assert roles_in_token(admin, user, **scope) == {"member", "reader"}
    assert roles_in_token(admin, other, **scope) is None
    token = token_for(admin, by_password(user), **scope)
    credentials = f"{USERS}/{user['id']}/application_credentials"
    with_token(admin, token, "POST", credentials, application_credential={"name": "ci"})

    path = f"{V3}/groups/{group['id']}"
    paths = {"membership": f"{path}/users/{user['id']}", "assignment": assignment, "group": path}
    admin.request("DELETE", paths[loss])
    assert not is_valid(admin, token)
    assert roles_in_token(admin, user, **scope) == {"reader"}
    (credential,) = admin.get(credentials)["application_credentials"]
    assert [role["name"] for role in credential["roles"]] == ["reader"]


def test_effective_assignments_name_a_group_s_members(cloud):
    admin, user = cloud.admin, make_user(cloud.admin)
    group = make_group(admin, user, make_user(admin, "bob"))
    grant(admin, f"projects/{cloud.stranger.project_id}", group, "reader")

    def held(query):
        found = admin.get(f"{V3}/role_assignments?{query}")["role_assignments"]
        return [(each.get("user") or each["group"])["name"] for each in found]

    assert held(f"group.id={group['id']}") == ["team"]
    assert held(f"user.id={user['id']}") == []
    assert held(f"user.id={user['id']}&effective") == ["ada"]
    (project,) = admin.get(f"{USERS}/{user['id']}/projects")["projects"]
    assert project["id"] == cloud.stranger.project_id
    assert admin.get(f"{USERS}/{user['id']}/groups")["groups"] == [group]
    assert admin.get(f"{V3}/groups", name__icontains="EA")["groups"] == [group]
    assert admin.get(f"{V3}/groups", name__contains="%")["groups"] == []
    assert "taken" in admin.refused(409, "POST", f"{V3}/groups", group={"name": "team"})
