"""The dashboard's pages for backups, schedules, the recycle bin, locks and transfers."""

import pytest
from playwright.sync_api import expect

from tests.share import factories as shares
from tests.support.scenarios import id_in
from tests.volume import factories as volumes


def test_a_share_is_backed_up_and_restored(typist):
    share = shares.make_share(typist.api, name="files")
    shares.make_snapshot(typist.api, share)
    typist.open(f"/shares/{id_in(share)}")
    backup = typist.do("Back up", {"Name": "friday"})
    typist.sees("Available")
    typist.go_to("Backups")
    typist.press("friday")
    typist.do("Restore")
    typist.api.wait(share, "available")
    assert typist.api.get(share)["source_backup_id"] == backup


def test_a_volumes_backup_is_restored_into_a_new_one(typist):
    volume = volumes.make_volume(typist.api, size=2)
    typist.open(f"/volumes/{id_in(volume)}")
    typist.do("Back up", {"Name": "friday"})
    typist.sees("Available")
    typist.api.remove(volume)
    typist.go_to("Backups", "Volume backups")
    typist.press("friday")
    typist.do("Restore", {"Name": "again"})
    typist.sees("Available")
    expect(typist.page.locator("h1")).to_have_text("again")
    expect(typist.fact("Size")).to_have_text("2 GiB")


def test_a_schedule_runs_and_is_changed_and_paused(typist):
    volumes.make_volume(typist.api, name="data")
    typist.go_to("Schedules")
    entries = {"Of": "A volume", "Name": "often", "Every": "6h", "Keep the last": 3}
    path = f"/skerry/v1/schedules/{typist.do('Create schedule', entries)}"
    expect(typist.panel("What it keeps").get_by_role("link")).to_have_count(1)
    expect(typist.fact("Next run")).to_have_text("in 5 hours")
    typist.press("Edit")
    typist.submit("Edit", {"Every": "soon"})
    expect(typist.field("Every").get_by_role("alert")).to_be_visible()
    typist.submit("Edit", {"Every": "2d"})
    typist.press("Pause")
    typist.sees("Paused")
    now = typist.api.get(path)
    assert (now["name"], now["interval"], now["keep"]["last"]) == ("often", 2 * 86400, 3)


def test_a_locked_share_stays_and_one_in_the_recycle_bin_comes_back(typist):
    share = shares.make_share(typist.api, name="files")
    typist.open(f"/shares/{id_in(share)}")
    typist.do("Lock", {"Reason": "in use"})
    expect(typist.why_not("Delete share")).to_contain_text("lock")
    typist.go_to("Shares", "Locks")
    typist.press("in use")
    typist.do("Remove lock")
    typist.press("Move to recycle bin")
    expect(typist.page.locator("#progress")).to_contain_text("in 6 days")
    typist.go_to("Shares")
    expect(typist.row("files")).to_have_count(0)
    typist.press("Recycle bin")
    typist.press("files")
    typist.press("Restore")
    assert not typist.api.send("GET", share, "2.69").json()["share"]["is_soft_deleted"]


@pytest.mark.parametrize(
    ("noun", "make"), [("share", shares.make_share), ("volume", volumes.make_volume)]
)
def test_a_transfer_is_offered_and_accepted(typist, member, noun, make):
    made = make(member.api, name="gift")
    member.open(f"/{noun}s/{id_in(made)}")
    member.do("Transfer")
    given = {name: member.copy(member.fact(name)) for name in ("Transfer ID", "Key")}
    typist.go_to(f"{noun.capitalize()}s", f"{noun.capitalize()} transfers")
    typist.press("Accept a transfer")
    typist.submit("Accept a transfer", given | {"Key": "wrong"})
    expect(typist.field("Key").get_by_role("alert")).to_be_visible()
    typist.submit("Accept a transfer", given)
    expect(typist.row("gift")).to_contain_text("Available")
    member.api.refused(404, "GET", made)
