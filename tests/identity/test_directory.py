"""Domains, projects, users and role assignments."""

from tests.identity.factories import (
    DOMAINS,
    PROJECTS,
    USERS,
    V3,
    by_password,
    grant,
    make_user,
    token_for,
)


def test_names_are_unique_within_a_domain_and_it_takes_its_contents_along(cloud):
    admin = cloud.admin
    domain = admin.post(DOMAINS, domain={"name": "lab"})
    path = f"{DOMAINS}/{domain['id']}"
    admin.refused(409, "POST", DOMAINS, domain={"name": "lab"})
    admin.refused(409, "POST", PROJECTS, project={"name": "demo"})
    project = admin.post(PROJECTS, project={"name": "demo", "domain_id": domain["id"]})
    child = admin.post(PROJECTS, project={"name": "child", "parent_id": project["id"]})
    user = make_user(admin, "demo", domain_id=domain["id"])
    grant(admin, f"projects/{child['id']}", user, "member")
    grant(admin, f"projects/{cloud.demo.project_id}", user, "member")
    token_for(admin, by_password(user), project={"id": child["id"]})
    cloud.demo.refused(403, "GET", path)

    assert "must be disabled" in admin.refused(403, "DELETE", path)
    admin.request("PATCH", path, json={"domain": {"enabled": False}})
    admin.request("DELETE", path)
    for gone in (path, f"{PROJECTS}/{child['id']}", f"{USERS}/{user['id']}"):
        admin.refused(404, "GET", gone)
    admin.refused(403, "PATCH", f"{DOMAINS}/default", domain={"enabled": False})


def test_projects_nest_and_are_disabled_and_deleted_from_the_leaves(cloud):
    admin, line = cloud.admin, ["default"]
    for depth in range(10):
        line.append(admin.post(PROJECTS, project={"name": str(depth), "parent_id": line[-1]})["id"])
    admin.refused(403, "POST", PROJECTS, project={"name": "deep", "parent_id": line[-1]})
    parent, leaf = (f"{PROJECTS}/{each}" for each in line[-2:])
    assert admin.get(parent, subtree_as_ids="")["subtree"] == {line[-1]: None}
    shown = admin.get(f"{PROJECTS}/{line[2]}", parents_as_ids="")
    assert shown["parents"] == {line[1]: {"default": None}}

    admin.refused(403, "PATCH", leaf, project={"parent_id": line[1]})
    admin.refused(403, "PATCH", parent, project={"enabled": False})
    for path in (leaf, parent):
        admin.request("PATCH", path, json={"project": {"enabled": False}})
    admin.refused(403, "PATCH", leaf, project={"enabled": True})
    admin.refused(403, "DELETE", parent)
    for path in (leaf, parent):
        admin.request("DELETE", path)


def test_projects_are_filtered_by_tags(cloud):
    for name, tags in (("both", ["a", "b"]), ("one", ["a"])):
        cloud.admin.post(PROJECTS, project={"name": name, "tags": tags})

    def names(query):
        return [each["name"] for each in cloud.admin.get(f"{PROJECTS}?{query}")["projects"]]

    assert names("tags=a, b") == ["both"]
    assert names("tags-any=a,b") == ["both", "one"]
    assert names("not-tags-any=b") == ["admin", "demo", "one", "service"]


def test_a_user_keeps_further_attributes_and_never_shows_a_password(cloud):
    user = make_user(cloud.admin, email="ada@example.org", desk="7")
    assert "s3cret" not in str(user)
    changed = cloud.admin.request("PATCH", f"{USERS}/{user['id']}", json={"user": {"desk": None}})
    assert changed.json()["user"] == {key: user[key] for key in user if key != "desk"}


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


def test_the_catalog_is_also_listed_as_services_and_endpoints(cloud):
    (service,) = cloud.admin.get(f"{V3}/services", type="image")["services"]
    found = cloud.admin.get(f"{V3}/endpoints", service_id=service["id"], interface="public")
    assert [each["url"] for each in found["endpoints"]] == ["http://127.0.0.1:5000/image"]
