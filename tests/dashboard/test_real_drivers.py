"""The dashboard on real drivers."""

import pytest
from playwright.sync_api import expect

from tests.compute.consoles.client import SERIAL_SHELL
from tests.dashboard.browsing import Person, administrator

# The guest has no mount.nfs, so it tells the kernel what that program would.
WRITER = """
exec >/dev/console 2>&1
modprobe -a nfs nfsv4
mount -t nfs4 -o vers=4.1,addr={address} {export} /mnt && echo hello >/mnt/note && echo WROTE-NOTE
modprobe cifs
printf '[\\033[32m OK \\033[0m] In colour\\n'
"""


@pytest.mark.slow
def test_a_guest_made_in_the_browser_writes_to_a_share_and_shuts_down(
    real_skerry, guest_image, browser
):
    person = Person(browser, administrator(real_skerry)).sign_in()
    expect(person.panel("Zone az1")).to_contain_text("Shares, up")
    assert "imulated" not in person.page.inner_text("body")
    person.open("/shares")
    person.do("Create share", {"Name": "files"})
    person.do("Add rule", {"Access to": "172.24.4.0/24"})
    expect(person.row("172.24.4.0/24")).to_contain_text("Active")
    export = person.panel("Export locations").locator("code").first.inner_text()
    person.open("/shares")
    person.do("Create share", {"Protocol": "SMB"})
    person.do("Add rule", {"Kind": "User", "Access to": "alice"})
    expect(person.row("alice", person.panel("Access rules"))).to_contain_text("Active")
    mount = person.copy(person.panel("Export locations"))

    person.open("/images/new")
    person.page.get_by_label("File").set_input_files(guest_image)
    person.submit("Upload image", {"Name": "guest"})
    person.open("/servers")
    script = WRITER.format(address=export.partition(":")[0], export=export) + SERIAL_SHELL
    entries = {"Name": "writer", "Flavor": "m1.micro", "Networks": "public", "User data": script}
    server_id = person.do("Create server", entries)
    person.press("Console log")
    expect(person.page.locator("pre")).to_contain_text("GUEST-READY", timeout=300_000)
    expect(person.page.locator("pre")).to_contain_text("WROTE-NOTE")
    expect(person.page.locator("pre")).to_contain_text("[ OK ] In colour")
    assert "\x1b" not in person.page.inner_text("pre")

    frame = person.page.frame_locator("iframe")
    person.open(f"/servers/{server_id}/screen")
    expect(frame.locator("#status")).to_contain_text("Connected")
    person.open(f"/servers/{server_id}/serial")
    expect(frame.get_by_role("status")).to_contain_text("Connected.")
    frame.locator(".terminal").click()
    person.page.keyboard.type(f"umount /mnt; {mount} && touch /mnt/x && echo SMB-$((6 * 7))\n")
    expect(frame.locator(".terminal")).to_contain_text("SMB-42")
    person.press("writer")
    person.do("Stop")
    expect(person.fact("Last shutdown")).to_contain_text("The guest shut down cleanly.")
    assert "Shutdown for stop: clean" in real_skerry.run("explain", server_id)
    assert "real drivers" in real_skerry.run("status")
    assert person.mishaps == []
    person.close()
