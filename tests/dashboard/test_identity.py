"""The dashboard's pages for projects, users, groups, roles, quotas and credentials."""

import uuid

import openstack
from playwright.sync_api import expect

from tests.dashboard.browsing import Person


def test_a_new_user_works_in_a_new_project_through_a_group(admin_typist, browser):
    admin, name = admin_typist, f"n{uuid.uuid4().hex[:8]}"
    admin.go_to("Projects and users", "Users")
    admin.press("Create user")
    admin.submit("Create user", {"Name": name, "Password": "first-try", "Password again": "typo"})
    expect(admin.field("Password again").get_by_role("alert")).to_contain_text("not the same")
    assert "first-try" not in admin.page.content()
    admin.submit("Create user", {"Password": "first-try", "Password again": "first-try"})
    admin.open("/roles")
    admin.do("Create role", {"Name": name})
    admin.open("/groups")
    admin.do("Create group", {"Name": name})
    admin.do("Add member", {"User": name})
    admin.open("/projects")
    project = admin.do("Create project", {"Name": name})
    admin.do("Grant role", {"For": "A group", "Group": name})
    expect(admin.row(name, admin.panel("Roles"))).to_contain_text("member")
    admin.do("Change volume quota", {"Volumes": 0})
    expect(admin.panel("Volume quota")).to_contain_text("0 of 0")

    auth = admin.auth | {"username": name, "password": "first-try", "project_name": name}
    newcomer = Person(browser, auth).sign_in()
    try:
        assert "Quota exceeded" in newcomer.api.refused(
            413, "POST", "/volume/v3/volumes", volume={"size": 1}
        )
        newcomer.open(f"/projects/{project}")
        expect(newcomer.panel("Volume quota")).to_contain_text("0 of 0")
        expect(newcomer.control("Change volume quota")).to_have_count(0)
        admin.do("Revoke role")
        assert "/sign-in" in newcomer.open("/shares").url
    finally:
        newcomer.close()


def test_a_user_is_renamed_and_disabled(admin, newcomer):
    name = newcomer("member").auth["username"]
    admin.open(f"/users?q={name}")
    admin.press(name)
    admin.do("Edit", {"Name": f"{name}-2", "Description": "On leave"})
    admin.do("Disable")
    admin.sees("Disabled")
    admin.do("Edit", {"Description": ""})
    expect(admin.page.locator("h1")).to_have_text(f"{name}-2")
    expect(admin.fact("Description")).to_have_count(0)


def test_a_user_changes_their_password(typist):
    typist.go_to("My credentials")
    typist.press("Change password")
    new = {"New password": "a new one", "New password again": "a new one"}
    typist.submit("Change password", {"Present password": "wrong"} | new)
    expect(typist.field("Present password").get_by_role("alert")).to_be_visible()
    typist.submit("Change password", {"Present password": typist.auth["password"]} | new)
    expect(typist.page.get_by_role("status")).to_contain_text("Your password is changed")
    typist.sign_in("a new one").lands_on("/")


def test_a_credentials_clouds_yaml_works_with_the_sdk_until_it_is_deleted(typist, tmp_path):
    typist.go_to("My credentials")
    typist.do("Create credential", {"Name": "terraform", "Roles": "reader"})
    (file := tmp_path / "clouds.yaml").write_text(typist.download("clouds.yaml"))
    region = openstack.config.OpenStackConfig([str(file)], load_envvars=False).get_one("skerry")
    with openstack.connection.Connection(config=region) as cloud:
        assert cloud.current_project_id == typist.api.project_id
        assert [each.name for each in cloud.network.networks()] == ["public"]
        token = {"X-Auth-Token": cloud.auth_token}
    typist.press("Done")
    expect(typist.row("terraform")).to_contain_text("reader")
    typist.press("terraform")
    typist.do("Delete credential")
    assert typist.api.http.get("/network/v2.0/networks", headers=token).status_code == 401
