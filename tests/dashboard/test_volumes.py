"""The dashboard's pages for volumes."""

import hashlib
import os
from types import SimpleNamespace

from playwright.sync_api import expect

from skerry.cli.client import until
from tests.compute.factories import make_server
from tests.image.factories import IMAGES, make_image
from tests.support.scenarios import id_in
from tests.volume import factories as volumes


def test_a_volume_from_creation_to_deletion(member):
    make_server(member.api, name="web")
    member.open("/volumes")
    member.do("Create volume", {"Name": "data", "Size in GiB": 2})
    member.do("Extend", {"New size in GiB": 4})
    expect(member.fact("Size")).to_have_text("4 GiB")
    member.do("Take snapshot", {"Name": "monday"})
    expect(member.row("monday")).to_contain_text("Available")
    member.do("Attach", {"Server": "web"})
    member.sees("In-use")
    member.press("web", member.fact("Attached to"))
    member.press("data", member.panel("Volumes"))
    member.do("Detach")
    member.sees("Available")
    member.do("Delete snapshot")
    expect(member.row("monday")).to_have_count(0)
    member.do("Delete volume")
    expect(member.page.get_by_text("No volumes")).to_be_visible()


def test_a_volume_is_made_from_each_source(member, root):
    api = member.api
    make_image(api, name="debian")
    kind = volumes.make_type(SimpleNamespace(admin=root), replication_enabled="<is> True")
    origin = volumes.make_volume(api, name="origin", size=2, volume_type=kind)
    volumes.make_snapshot(api, origin, name="monday")
    until(lambda: volumes.extras(api, origin)["replica"]["status"] == "active", "the replica")
    sources = {"Image": "debian", "Snapshot": "monday", "Volume": "origin", "Replica": "origin"}
    for source, name in sources.items():
        member.open("/volumes")
        member.do("Create volume", {"Start from": source, source: name, "Size in GiB": 2})
        member.sees("Available")
        if source == "Image":
            expect(member.panel("What was done")).to_contain_text("Made from its image by:")
        if source != "Replica":
            expect(member.fact(f"From {source.lower()}")).to_have_text(name)


def test_the_page_of_what_was_deleted_elsewhere_leads_back_to_the_list(member):
    volume = volumes.make_volume(member.api)
    member.open(f"/volumes/{id_in(volume)}")
    member.api.remove(volume)
    member.lands_on("/volumes")
    assert member.open(f"/volumes/{id_in(volume)}/extend").status == 404
    expect(member.page.locator("main")).to_contain_text("It has been deleted")


def test_the_console_log_of_a_deleted_server_leads_back_to_the_list(member):
    server = make_server(member.api)
    member.open(f"/servers/{id_in(server)}/console")
    member.api.remove(server)
    member.lands_on("/servers")


def test_a_volume_whose_extend_failed_is_extended_again(member, fault):
    member.open(f"/volumes/{id_in(volumes.make_volume(member.api))}")
    fault("volume.extend", fail=True, times=1)
    member.do("Extend")
    member.sees("Error extending")
    expect(member.page.locator("#progress")).to_contain_text("Extend it again")
    member.do("Extend")
    member.sees("Available")
    expect(member.fact("Size")).to_have_text("2 GiB")


def test_an_image_is_uploaded_with_a_progress_bar(member, tmp_path):
    (file := tmp_path / "disk").write_bytes(data := bytes(1024) + os.urandom(2**21))
    member.open("/images")
    member.press("Upload image")
    member.page.get_by_label("File").set_input_files(file)
    button = member.page.get_by_role("button", name="Upload image")
    for name, label, text in (("n" * 256, "Name", "255"), ("disk", "File", "qcow2")):
        member.fill({"Name": name})
        button.click()
        expect(member.field(label).get_by_role("alert")).to_contain_text(text)
    assert member.api.get(IMAGES, name="disk")["images"] == []

    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 2**19}
    developer_tools = member.page.context.new_cdp_session(member.page)
    developer_tools.send("Network.enable")
    developer_tools.send("Network.emulateNetworkConditions", slow)
    member.fill({"Format": "raw"})
    button.click()
    expect(member.page.get_by_text("Uploading: ")).to_be_visible()
    member.sees("Active")
    expect(member.fact("MD5")).to_contain_text(hashlib.md5(data).hexdigest())
    member.do("Delete image")
    expect(member.row("disk")).to_have_count(0)
