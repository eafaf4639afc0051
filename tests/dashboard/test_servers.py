"""The dashboard's pages for servers."""

import re

import pytest
from playwright.sync_api import expect

from tests.compute import factories as compute
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume


def open_new_server(person, **image_properties):
    image = make_image(person.api, **image_properties)
    server = compute.make_server(person.api, imageRef=id_in(image))
    person.open(f"/servers/{id_in(server)}")
    return server


@pytest.mark.parametrize("source", ["Image", "Volume"])
def test_a_server_from_creation_to_deletion(member, source):
    image = make_image(member.api, name="debian")
    make_volume(member.api, name="debian", imageRef=id_in(image))
    subnet = make_subnet(member.api)
    member.open("/servers")
    entries = {"Name": "web", "Boot from": source, source: "debian", "User data": "#!/bin/sh\n"}
    member.press("Create server")
    member.submit("Create server", entries)
    expect(member.field("Networks").get_by_role("alert")).to_have_text("This is required.")
    expect(member.page.get_by_label("User data")).to_have_value("#!/bin/sh\n")
    member.submit("Create server", {"Networks": subnet["cidr"]})
    member.sees("Active")
    server = f"{compute.SERVERS}/{id_in(member.page.url)}"
    assert bool(member.api.get(server)["image"]) == (source == "Image")
    member.press("Console log")
    assert (
        member.page.inner_text("pre").strip() == compute.console(member.api, server).strip() != ""
    )
    member.press("web")
    member.do("Delete server")
    expect(member.page.get_by_text("No servers yet")).to_be_visible()


@pytest.mark.parametrize(("shutdown", "outcome"), [("Clean", "clean"), ("Immediate", "forced")])
def test_each_action_that_powers_off_has_the_choice(admin, shutdown, outcome):
    server, choice = open_new_server(admin), {"Shutdown": shutdown}
    journeys = [
        ("Stop", {}, "Shutoff", admin.press, "Start"),
        ("Rescue", {}, "Rescue", admin.press, "Unrescue"),
        ("Resize", {"Flavor": "m1.tiny"}, "Verify resize", admin.do, "Confirm resize"),
        ("Migrate", {}, "Verify resize", admin.do, "Revert resize"),
        ("Shelve", {}, "Shelved offloaded", admin.press, "Unshelve"),
    ]
    for action, entries, status, take, way_back in journeys:
        admin.do(action, entries | choice)
        admin.sees(status)
        expect(admin.fact("Last shutdown")).to_contain_text(outcome.capitalize())
        take(way_back)
        admin.sees("Active")
    outcomes = {each["action"]: each["outcome"] for each in compute.shutdowns(admin.api, server)}
    assert [outcomes[action.lower()] for action, *_ in journeys] == [outcome] * 5
    expect(admin.fact("Flavor")).to_have_text("m1.tiny")


def test_a_stopping_server_counts_down_and_can_be_cut_short(member, fault):
    open_new_server(member, os_shutdown_timeout="600")
    fault("compute.press_power_button", fail=True)
    member.do("Stop")
    banner = member.page.locator("#progress")
    expect(banner).to_contain_text(re.compile(r"\d+ s left"))
    expect(banner).not_to_have_text(banner.inner_text())
    member.open("/servers")
    expect(member.row("guest")).to_contain_text("s left")
    member.press("guest")
    member.press("Stop")
    member.submit("Stop")
    expect(member.field("Shutdown").get_by_role("alert")).to_contain_text("HARD")
    member.submit("Stop", {"Shutdown": "Immediate"})
    member.sees("Shutoff")
    expect(member.fact("Last shutdown")).to_contain_text("forced off")
    expect(member.panel("Shutdowns")).to_contain_text("cut the wait short")
