"""Listing role assignments."""

from tests.identity.factories import V3, grant, make_user


def test_assignments_are_listed_by_scope_and_with_what_they_imply(cloud):
    admin, user = cloud.admin, make_user(cloud.admin)
    grant(admin, f"projects/{cloud.demo.project_id}", user, "member")
    grant(admin, "domains/default", user, "reader")
    grant(admin, "system", user, "reader")

    def held(query=""):
        found = admin.get(f"{V3}/role_assignments?user.id={user['id']}&{query}")["role_assignments"]
        return [(*each["scope"], each["role"]["name"]) for each in found]

    assert held() == [("project", "member"), ("domain", "reader"), ("system", "reader")]
    assert held("scope.system=all") == [("system", "reader")]
    on_project = held(f"scope.project.id={cloud.demo.project_id}&effective")
    assert on_project == [("project", "member"), ("project", "reader")]
