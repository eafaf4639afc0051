"""The dashboard's pages for servers."""

import re

import pytest
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    PublicFormat,
    load_pem_private_key,
    load_ssh_private_key,
)
from playwright.sync_api import expect

from skerry.dashboard.pages.compute.consoles import plain_text
from tests.compute import factories as compute
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.share.factories import make_share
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
    expect(member.page.get_by_text("No servers")).to_be_visible()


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


def test_a_paused_and_a_failed_server_offer_a_way_on(member, fault):
    open_new_server(member)
    member.press("Pause")
    member.sees("Paused")
    expect(member.why_not("Rescue")).to_contain_text("is paused")
    member.press("Unpause")
    member.sees("Active")
    fault("compute.start", fail=True, times=1)
    member.do("Reboot", {"Shutdown": "Immediate"})
    expect(member.page.locator("#fault")).to_contain_text("An injected fault")
    member.press("Reboot")
    member.submit("Reboot", {"Shutdown": "Immediate"})
    member.sees("Active")


def test_flavors_images_and_volumes_that_would_be_refused_cannot_be_chosen(member):
    make_image(member.api, name="large", min_ram=2048)
    small = make_image(member.api, name="small")
    make_volume(member.api, name="free", imageRef=id_in(small))
    taken = make_volume(member.api, name="taken", imageRef=id_in(small))
    compute.attach(member.api, compute.make_server(member.api, imageRef=id_in(small)), taken)
    member.open("/servers/new")
    member.fill({"Image": "large"})
    flavors = [each.split()[0] for each in member.offered("Flavor")]
    assert flavors[0] == "m1.small"
    expect(member.why_not("m1.tiny")).to_contain_text("2048")
    member.fill({"Boot from": "Volume"})
    expect(member.page.locator("[name=volume] :enabled")).to_have_text(["free (1 GiB)"])
    expect(member.why_not("taken")).to_contain_text("is in-use")


def test_a_key_pair_is_made_and_a_flavor_of_ones_own(admin_typist):
    admin, name = admin_typist, f"f-{admin_typist.api.project_id}"
    admin.go_to("Key pairs")
    admin.do("Create key pair", {"Name": "new"})
    private = admin.download("new.pem").encode()
    admin.press("Done")
    load = load_ssh_private_key if b"OPENSSH" in private else load_pem_private_key
    public = load(private, None).public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    assert admin.copy(admin.fact("Public key")).startswith(public.decode())
    admin.do("Delete key pair")
    admin.do("Import public key", {"Name": "my laptop", "Public key": f"{public.decode()} me\n"})
    expect(admin.page.locator("h1")).to_have_text("my laptop")

    admin.go_to("Flavors")
    flavor = admin.do("Create flavor", {"Name": name, "vCPUs": 3})
    admin.do("Set extra spec", {"Key": "hw:cpu_sockets", "Value": "1"})
    path = f"/compute/v2.1/flavors/{flavor}"
    assert admin.api.get(f"{path}/os-extra_specs") == {"hw:cpu_sockets": "1"}
    admin.do("Delete flavor")
    admin.api.refused(404, "GET", path)


def test_an_interface_and_a_share_are_attached_and_detached(typist):
    server = open_new_server(typist)
    subnet, _ = make_subnet(typist.api, "10.8.0.0/24"), make_share(typist.api, name="files")
    typist.do("Attach interface", {"Network": "net (10.8.0.0/24)"})
    interface = typist.row("10.8.0.", typist.panel("Interfaces"))
    expect(interface).to_be_visible()
    typist.do("Detach interface", within=interface)
    expect(interface).to_have_count(0)
    assert (
        typist.api.get(
            "/network/v2.0/ports", network_id=subnet["network_id"], device_id=id_in(server)
        )
        == []
    )

    expect(typist.panel("Attached shares")).to_contain_text("it must be stopped")
    typist.do("Stop")
    typist.sees("Shutoff")
    typist.do("Attach share", {"Tag": "docs"})
    expect(typist.row("files")).to_contain_text("mount -t virtiofs docs /mnt")
    typist.do("Detach share")
    expect(typist.row("files")).to_have_count(0)


def test_the_serial_console_takes_every_key_until_it_is_left(typist):
    open_new_server(typist)
    typist.press("Serial console")
    frame = typist.page.frame_locator("iframe")
    expect(frame.get_by_role("status")).to_contain_text("Connected.")
    frame.locator(".terminal").focus()
    for key in (*"<b>", "Tab", "|"):  # A simulated guest echoes them.
        typist.page.keyboard.press(key)
    expect(frame.locator(".terminal")).to_contain_text(re.compile(r"<b>\s{5}\|"))
    typist.page.keyboard.press("Control+]")
    expect(typist.page.locator("h1")).to_be_focused()


@pytest.mark.parametrize(
    ("log", "text"),
    [
        ("[\x1b[0;32m  OK  \x1b[0m] Started\r\n\x1b[?25h\x1bc\x1b(Bnext", "[  OK  ] Started\nnext"),
        ("\x1b]0;title\x07\x1b]104\x1b\\\x1bP+q6E\x1b\\login: \x00", "login: "),
        ("10%\r55%\r\x1b[K100%\r\r\nab\bc\n\b", "100%\nac\n"),
    ],
)
def test_a_console_log_is_shown_as_a_terminal_would_show_it(log, text):
    assert plain_text(log) == text
