"""Signing in to the dashboard, and its cookies and CSRF tokens."""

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
    return person.page.locator("[name=csrf]").first.input_value()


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


@pytest.mark.parametrize(
    ("wanted", "reached"), [("/volumes", "/volumes"), ("//127.0.0.1:1", "/"), ("/../volume", "/")]
)
def test_signing_in_leads_on_only_within_the_dashboard(newcomer, wanted, reached):
    person = newcomer("member")
    person.open(f"/sign-in?next={wanted}")
    person.sign_in().lands_on(reached)


def test_the_cookie_is_out_of_scripts_reach_and_signing_out_revokes_it(member):
    cookie = cookie_of(member, "session")
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["path"]) == (True, "Lax", "/dashboard")
    assert cookie["value"] not in member.page.content()
    member.press("Sign out", member.page)
    member.lands_on("/sign-in")
    asked = member.api.http.get(shares.SHARES, headers={"X-Auth-Token": cookie["value"]})
    assert asked.status_code == 401


def test_an_open_page_notices_that_its_session_has_ended(member):
    member.open("/volumes")
    token = {"X-Subject-Token": cookie_of(member, "session")["value"]}
    member.api.request("DELETE", "/identity/v3/auth/tokens", headers=token)
    expect(member.page.get_by_role("button", name="Sign in")).to_be_visible()
    member.sign_in().lands_on("/volumes")


def test_the_switcher_changes_the_project(member, newcomer, root):
    other = newcomer("member")
    shares.make_share(other.api, name="theirs")
    root.grant(member.auth["username"], "reader", other.api.project_id)
    member.open("/shares")
    expect(member.page.get_by_text("No shares yet")).to_be_visible()
    member.page.get_by_label("Project").select_option(label=other.auth["project_name"])
    member.press("Switch", member.page)
    member.open("/shares")
    expect(member.row("theirs")).to_be_visible()
    expect(member.page.get_by_role("link", name="Create share")).to_have_count(0)


def test_a_switch_to_a_closed_project_keeps_the_session(member, root):
    assert post(member, "/project", csrf=csrf_of(member), project=root.project_id).status == 403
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
    for path in ("/nowhere", "/shares/detail", "/share-rules"):
        assert member.open(path).status == 404, path
    for path in ("/shares?marker=%00", "/shares?marker=gone"):
        assert member.open(path).status == 400, path
    assert post(member, "/shares/new", name="x" * 2**21).status == 400


@pytest.mark.settings("public_url=https://127.0.0.1:8443/cloud")
def test_behind_a_proxy_links_and_cookies_have_its_path(skerry):
    origin = skerry.log.read_text().partition("is up at ")[2].partition(",")[0]
    assert administrator(skerry)["auth_url"].startswith("https://127.0.0.1:8443/cloud")
    reply = httpx.get(f"{origin}/dashboard/sign-in", trust_env=False)
    assert 'action="/cloud/dashboard/sign-in"' in reply.text
    assert {"Path=/cloud/dashboard", "Secure"} <= set(reply.headers["Set-Cookie"].split("; "))
