"""What holds for the dashboard as a whole, in a browser."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.dashboard import showcase
from tests.dashboard.accessibility import assert_accessible
from tests.share import factories as shares
from tests.volume import factories as volumes

MARKUP = """'"><img src=x onerror=alert(1)><b>{{7*7}}&amp;"""
UNNAMED = {
    *("share-servers", "share-replicas", "share-rules", "floating-ips", "security-group-rules"),
    *("nodes", "flavors", "key-pairs", "roles", "volume-backups", "cloud-backups"),
}


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_every_page_is_accessible_and_markup_in_every_name_stays_text(newcomer, root):
    person = newcomer("admin", MARKUP, viewport={"width": 360, "height": 700}).sign_in()
    origins = set()
    person.page.on("request", lambda request: origins.add(request.url.partition("/dashboard")[0]))
    specs = {"driver_handles_share_servers": False, "availability_zones": MARKUP}
    root.post(shares.TYPES, share_type={"name": MARKUP, "extra_specs": specs})
    ids = showcase.populate(person.api, root, lambda name: f"{name}{MARKUP}")
    for path in showcase.every_page(ids):
        assert person.open(path).status == 200, path
        assert person.page.locator("b, img[src=x]").count() == 0, path
        assert_accessible(person.page)
        if (slug := path.split("/")[1]) in ids.keys() - UNNAMED and path.endswith(ids[slug]):
            assert person.page.inner_text("h1").endswith(MARKUP), path
    person.open("/networks")
    person.do("Create network", {"Name": MARKUP})
    expect(person.page.locator("h1")).to_have_text(MARKUP)
    person.open("/networks/new")
    person.submit("Create network", {"Name": MARKUP, "Address range": MARKUP})
    expect(person.field("Address range").get_by_role("alert")).to_contain_text(MARKUP)
    expect(person.page.get_by_label("Name")).to_have_value(MARKUP)
    assert origins == {person.base.removesuffix("/dashboard")}


def test_the_overview_shows_an_administrator_capacity_and_health(admin, root):
    volumes.make_volume(admin.api, size=7, name="seven", availability_zone="az2")
    host = {"host": "host2", "binary": "nova-compute"}
    root.put("/compute/v2.1/os-services/disable", **host)
    try:
        zone, promised = (
            admin.panel("Zone az2"),
            volumes.provisioned(SimpleNamespace(admin=root))["beta"],
        )
        disks = zone.locator(".backend").filter(has_text="Volumes, up")
        expect(disks).to_contain_text(f"0 used · {promised:,} provisioned")
        expect(zone).to_contain_text("Compute, disabled")
    finally:
        root.put("/compute/v2.1/os-services/enable", **host)
    expect(admin.fact("Volume GiB")).to_contain_text("7 of 1,000")
    expect(admin.panel("Recent events").get_by_role("link", name="seven")).to_be_visible()
    expect(admin.page.get_by_text("Simulated drivers")).to_be_visible()


def test_a_tenant_follows_a_failure_to_its_reasons_and_meets_no_back_end(member, fault):
    fault("volume.create", fail=True)
    volumes.request_volume(member.api, name="doomed")
    expect(member.panel("Recent failures")).to_contain_text("An injected fault")
    expect(member.panel("Zone az1")).to_contain_text("Volumes")
    overview = member.page.content()
    member.press("doomed", member.panel("Recent failures"))
    member.sees("Error")
    expect(member.page.locator("#fault")).to_contain_text("An injected fault")
    expect(member.panel("Why it is here")).to_contain_text("Placement 3: nothing fits")
    expect(member.panel("What was done").get_by_text("Create on the back end")).to_have_count(2)
    assert not re.search("alpha|beta|gamma|host1", overview + member.page.content())


def test_the_theme_follows_the_system_until_it_is_switched(member):
    def is_dark():
        colour = member.page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0]) < 128

    assert not is_dark()
    member.page.emulate_media(color_scheme="dark")
    assert is_dark()
    member.page.get_by_label("Switch between light and dark").click()
    member.open("/shares")
    assert not is_dark()


def test_a_volume_is_made_by_keyboard_and_the_focus_survives_updates(member, fault):
    fault("volume.create", delay=2)
    member.open("/volumes")
    keys = member.page.keyboard
    for steps in (["Tab", "Enter", "Tab"], ["Tab", "Enter", "Tab", "Tab", *"keys"]):
        for key in steps:
            keys.press(key)
        with member.page.expect_navigation():
            keys.press("Enter")
    delete = member.page.get_by_role("link", name="Delete volume")
    delete.focus()
    member.sees("Available")
    expect(member.page.locator("h1")).to_have_text("keys")
    expect(delete).to_be_focused()
