"""Signing in to the dashboard, and its cookies and CSRF tokens."""

import copy
import uuid

import httpx
import pytest
from playwright.sync_api import expect

from tests.dashboard.browsing import administrator
from tests.share import factories as shares
from tests.support.scenarios import id_in


def cookie_of(person, name):
    (found,) = [each for each in person.page.context.cookies() if name in each["name"]]
    return found


def csrf_of(person):
    person.open("/networks/new")
    return person.page.locator("main [name=csrf]").input_value()


def browser_csrf_of(person):
    return person.page.locator(".topbar [name=csrf]").input_value()


def works(person, token):
    return person.api.http.get(shares.SHARES, headers={"X-Auth-Token": token}).is_success


def end_session(person):
    token = {"X-Subject-Token": cookie_of(person, "session")["value"]}
    person.api.request("DELETE", "/identity/v3/auth/tokens", headers=token)


def second_tab(person):
    tab = copy.copy(person)
    tab.page = person.page.context.new_page()
    return tab


def second_project(person, root, role="member", **fields):
    fields = {"name": f"z{person.auth['username']}"} | fields
    project = root.post("/identity/v3/projects", project=fields)
    root.grant(person.auth["username"], role, project["id"])
    return project


def switch(person, text):
    person.open("/project")
    person.press("Switch", person.row(text))


def is_in(person, project_name):
    expect(person.page.locator(".switcher strong")).to_have_text(project_name)


def post(person, path, **form):
    return person.page.request.post(person.base + path, form=form, max_redirects=0)


def test_a_browser_is_led_from_the_root_through_signing_in_to_the_overview(newcomer):
    person = newcomer("member")
    person.page.goto(person.base.removesuffix("/dashboard"))
    person.lands_on("/sign-in")
    person.sign_in(password="wrong")
    expect(person.field("Password")).to_contain_text("the password is wrong")
    expect(person.page.get_by_label("User name")).to_have_value(person.auth["username"])
    person.sign_in()
    expect(person.page.get_by_role("heading", level=1)).to_have_text("Overview")


def test_a_client_at_the_root_still_gets_the_api(root):
    assert "The services are at" in root.refused(404, "GET", "/")


def test_signing_in_leads_on_only_within_the_dashboard(member):
    outside = ["//127.0.0.1:1", "/../volume", "/%2e%2e/volume", "http://127.0.0.1:1", "volumes"]
    kept = {"/volumes?a=b c\r\n": "/volumes?a=b%20c%0D%0A", "/..\\volume": "/..%5Cvolume"}
    form = {"csrf": browser_csrf_of(member), "user": member.auth["username"]}
    for wanted, reached in (dict.fromkeys(outside, "/") | kept).items():
        reply = post(member, "/sign-in", next=wanted, password=member.auth["password"], **form)
        assert reply.headers["location"] == f"/dashboard{reached}"


def test_the_cookie_is_out_of_scripts_reach_and_signing_out_revokes_it(member):
    cookie = cookie_of(member, "session")
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["path"]) == (True, "Lax", "/dashboard")
    assert cookie["value"] not in member.page.content()
    member.press("Sign out", member.page)
    member.lands_on("/sign-in")
    assert not works(member, cookie["value"])


def test_an_ended_session_resumes_in_the_same_project_and_on_the_same_page(member, root):
    project = second_project(member, root)
    switch(member, project["name"])
    member.open(page := "/volumes?search=a+b%26c")
    end_session(member)
    expect(member.page.get_by_role("status")).to_contain_text("Your session has ended.")
    member.sign_in().lands_on(page)
    is_in(member, project["name"])

    member.open("/networks/new")
    end_session(member)
    member.submit("Create network", {"Name": "late"})
    expect(member.page.get_by_role("status")).to_contain_text("nothing was done")
    root.request("DELETE", f"/identity/v3/projects/{project['id']}")
    member.sign_in().lands_on("/")
    expect(member.page.get_by_role("status")).to_contain_text("no longer open to you")


def test_a_tab_says_that_another_has_switched_and_can_still_sign_out(member, root):
    project, form = second_project(member, root), second_tab(member)
    member.open(f"/shares/{id_in(shares.make_share(member.api, name='first'))}")
    form.open("/networks/new")
    switch(second_tab(member), project["name"])
    expect(member.page.get_by_text("Another tab has switched")).to_be_visible()
    expect(member.page.locator("h1")).to_have_text("first")
    form.submit("Create network", {"Name": "astray"})
    expect(form.page.get_by_role("alert")).to_contain_text(f"in project {project['name']}")
    assert root.get("/network/v2.0/networks", name="astray") == []
    token = cookie_of(member, "session")["value"]
    member.press("Sign out", member.page)
    member.lands_on("/sign-in")
    assert not works(member, token)


def test_signing_in_as_another_user_revokes_the_first_token(member, root):
    first, tab = cookie_of(member, "session")["value"], second_tab(member)
    tab.auth = root.register(uuid.uuid4().hex, "member")
    tab.sign_in(password="wrong")
    assert works(member, first)
    tab.sign_in()
    assert not works(member, first)
    expect(member.page.get_by_text("Another tab has switched")).to_be_visible()


def test_a_double_click_signs_in_or_switches_once(newcomer, root):
    def click_twice(button):
        with person.page.expect_navigation():
            button.evaluate("button => (button.click(), setTimeout(() => button.click(), 5))")

    person, sent = newcomer("member"), []
    project = second_project(person, root)
    person.page.on("request", lambda each: each.method == "POST" and sent.append(each.url))
    person.open("/sign-in")
    person.fill({"User name": person.auth["username"], "Password": person.auth["password"]})
    click_twice(person.page.get_by_role("button"))
    person.open("/project")
    click_twice(person.row(project["name"]).get_by_role("button"))
    is_in(person, project["name"])
    assert sent == [f"{person.base}/sign-in", f"{person.base}/project"]
    again = post(person, "/project", csrf=browser_csrf_of(person), project=project["id"])
    assert (again.status, "set-cookie" in again.headers) == (303, False)


def test_projects_of_one_name_are_told_apart_and_many_are_searched(member, root):
    name = member.auth["project_name"]
    domain = root.post("/identity/v3/domains", domain={"name": f"branch-{name}"})
    second_project(member, root, name=name, domain_id=domain["id"])
    for number in range(20):
        second_project(member, root, name=f"-{number}-{name[:8]}")
    member.press("Switch project", member.page)
    expect(member.page.get_by_text("the first 20 of 22 projects")).to_be_visible()
    member.page.get_by_label("Name of a project").fill(name.upper())
    member.press("Search")
    expect(member.row("Default")).to_contain_text("Current")
    is_in(member, name)
    member.press("Switch", member.row(domain["name"]))
    is_in(member, f"{name} ({domain['name']})")


def test_the_switcher_changes_the_project(member, newcomer, root):
    other = newcomer("member")
    shares.make_share(other.api, name="theirs")
    root.grant(member.auth["username"], "reader", other.api.project_id)
    member.open("/shares")
    expect(member.page.get_by_text("No shares")).to_be_visible()
    switch(member, other.auth["project_name"])
    member.open("/shares")
    expect(member.row("theirs")).to_be_visible()
    expect(member.page.get_by_role("link", name="Create share")).to_have_count(0)


def test_a_switch_to_a_closed_project_keeps_the_session(member, root):
    refused = post(member, "/project", csrf=browser_csrf_of(member), project=root.project_id)
    assert (refused.status, "no role on that project" in refused.text()) == (403, True)
    assert member.open("/shares").url.endswith("/shares")


def test_nothing_changes_without_the_forms_token(member, newcomer):
    share = shares.make_share(member.api)
    path, foreign = f"/shares/{id_in(share)}/delete", csrf_of(newcomer("member").sign_in())
    for each in (path, "/sign-out", "/project", "/sign-in"):
        assert [post(member, each, csrf=token).status for token in ("", "é", foreign)] == [403] * 3
    assert member.page.request.put(f"{member.base}/images/{id_in(share)}/file").status == 403
    member.open(f"{path}?csrf={csrf_of(member)}")
    assert member.api.get(share)["status"] == "available"
    assert post(member, path, csrf=csrf_of(member)).status == 303
    member.api.wait_until_gone(share)


def test_the_policy_stops_inline_script(member):
    member.page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'),"
        " {textContent: 'document.title = `ran`'}))"
    )
    assert member.page.title() == "Overview · Skerry"
    assert "Content Security Policy" in member.mishaps.pop().text


def test_a_tenant_gets_no_more_than_the_api_gives(member, newcomer):
    theirs = id_in(shares.make_share(newcomer("member").api))
    own = id_in(shares.make_share(member.api))
    expect(member.page.get_by_role("link", name="Share servers")).to_have_count(0)
    assert post(member, f"/shares/{own}/unmanage", csrf=csrf_of(member)).status == 403
    assert post(member, f"/shares/{theirs}/delete", csrf=csrf_of(member)).status == 404
    assert member.open(f"/shares/{theirs}").status == 404
    assert member.open("/share-servers").status == 403
    member.open("/shares?all_tenants=1")
    expect(member.page.locator("tbody tr")).to_have_count(1)


def test_a_wrong_address_or_a_huge_form_is_refused(member):
    for path in ("/nowhere", "/shares/detail", "/shares/..%2Ftypes", "/share-rules"):
        assert member.open(path).status == 404, path
    for path in ("/shares?page=%00", "/shares?page=0", "/shares?sort=host"):
        assert member.open(path).status == 400, path
    assert post(member, "/shares/new", name="x" * 2**21).status == 400


@pytest.mark.settings("public_url=https://127.0.0.1:8443/cloud")
def test_behind_a_proxy_links_and_cookies_have_its_path(skerry):
    origin = skerry.log.read_text().partition("is up at ")[2].partition(",")[0]
    assert administrator(skerry)["auth_url"].startswith("https://127.0.0.1:8443/cloud")
    reply = httpx.get(f"{origin}/dashboard/sign-in", trust_env=False)
    assert 'action="/cloud/dashboard/sign-in"' in reply.text
    assert {"Path=/cloud/dashboard", "Secure"} <= set(reply.headers["Set-Cookie"].split("; "))
