"""Domains, and the names within them."""

from tests.identity.factories import (
    DOMAINS,
    PROJECTS,
    USERS,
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
