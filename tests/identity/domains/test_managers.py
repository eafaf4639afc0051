"""What the reader and the manager of a domain can do."""

from functools import partial

import pytest

from tests.identity.factories import (
    DOMAINS,
    PROJECTS,
    USERS,
    V3,
    by_password,
    grant,
    make_group,
    make_user,
    role_path,
    token_for,
    user_id_of,
    with_token,
)


@pytest.fixture
def domain_id(cloud):
    return cloud.admin.post(DOMAINS, domain={"name": "school"})["id"]


def signed_in_as(cloud, domain_id, role):
    user = make_user(cloud.admin, role, domain_id=domain_id)
    grant(cloud.admin, f"domains/{domain_id}", user, role)
    token = token_for(cloud.admin, by_password(user), domain={"id": domain_id})
    return user, partial(with_token, cloud.admin, token)


def test_a_manager_runs_one_domain_and_a_reader_sees_it(cloud, domain_id):
    _, manager = signed_in_as(cloud, domain_id, "manager")
    _, reader = signed_in_as(cloud, domain_id, "reader")
    project = manager("POST", PROJECTS, project={"name": "class"}).json()["project"]
    user = manager("POST", USERS, user={"name": "pupil"}).json()["user"]
    assert project["domain_id"] == user["domain_id"] == domain_id
    held = f"{PROJECTS}/{project['id']}/users/{user['id']}"
    assert manager("PUT", f"{held}/{role_path(cloud.admin, 'member')}").status_code == 204
    assert manager("PUT", f"{PROJECTS}/{project['id']}/tags/a").status_code == 201
    assert manager("GET", f"{PROJECTS}/{project['id']}/tags").json() == {"tags": ["a"]}

    def names(kind):
        return [each["name"] for each in reader("GET", f"{V3}/{kind}").json()[kind]]

    assert (names("projects"), names("domains")) == (["class"], ["school"])
    assert names("users") == ["manager", "pupil", "reader"]
    assert len(reader("GET", f"{V3}/role_assignments").json()["role_assignments"]) == 3
    assert reader("DELETE", f"{USERS}/{user['id']}").status_code == 403
    assert manager("DELETE", f"{USERS}/{user['id']}").status_code == 204


def test_a_manager_cannot_reach_beyond_the_domain(cloud, domain_id):
    admin, (own, manager) = cloud.admin, signed_in_as(cloud, domain_id, "manager")
    strong = make_user(admin, "strong", domain_id=domain_id)
    grant(admin, f"domains/{domain_id}", strong, "admin")
    visitor = make_user(admin, "visitor", domain_id=domain_id)
    outside, group = (
        f"projects/{cloud.demo.project_id}",
        make_group(admin, visitor, domain_id=domain_id),
    )
    grant(admin, outside, group, "member")
    self_path, password = f"users/{own['id']}", {"user": {"password": "mine"}}
    for method, path, body in (
        ("PUT", f"domains/{domain_id}/{self_path}/{role_path(admin, 'admin')}", {}),
        ("PUT", f"domains/{domain_id}/{self_path}/{role_path(admin, 'service')}", {}),
        ("PUT", f"domains/default/{self_path}/{role_path(admin, 'manager')}", {}),
        ("PUT", f"system/{self_path}/{role_path(admin, 'reader')}", {}),
        ("PUT", f"{outside}/{self_path}/{role_path(admin, 'member')}", {}),
        ("PUT", f"groups/{group['id']}/{self_path}", {}),
        ("PATCH", f"users/{strong['id']}", password),
        ("PATCH", f"users/{visitor['id']}", password),
        ("PATCH", f"users/{user_id_of(cloud.demo)}", password),
        ("GET", f"users/{strong['id']}/application_credentials", {}),
        ("GET", outside, {}),
        ("DELETE", f"projects/{domain_id}", {}),
        ("POST", "users", {"user": {"name": "x", "domain_id": "default"}}),
        ("POST", "projects", {"project": {"name": "x", "is_domain": True}}),
    ):
        assert manager(method, f"{V3}/{path}", **body).status_code == 403, path
    below = {"name": "x", "parent_id": cloud.demo.project_id}
    assert manager("POST", PROJECTS, project=below).status_code == 400
