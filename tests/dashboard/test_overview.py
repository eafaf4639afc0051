"""The overview, and what pages say of failures and of placements."""

import re
from types import SimpleNamespace

from playwright.sync_api import expect

from skerry.cli.client import until
from tests.compute import factories as compute
from tests.dashboard.accessibility import assert_accessible
from tests.network.factories import NETWORKS
from tests.share import factories as shares
from tests.support.scenarios import id_in
from tests.volume import factories as volumes


def replicated(person, root, **fields):
    share = shares.make_replicated(SimpleNamespace(admin=root, demo=person.api), **fields)
    return share, shares.make_replica(person.api, share)


def await_message(person, text):
    until(lambda: text in str(person.api.get("/skerry/v1/messages")), "the message")


def test_syncs_do_not_crowd_out_events_and_a_cut_feed_leads_to_the_rest(typist, root):
    def count():
        return str(typist.api.get("/skerry/v1/events")).count("share.replica.sync.end")

    _, replica = replicated(typist, root, name="mirrored")
    while (synced := count()) < 10:
        root.act(replica, "resync")
        until(lambda synced=synced: count() > synced, "a sync")
    typist.open("/")
    feed = typist.panel("Recent events")
    expect(feed).to_contain_text("Create share mirrored")
    expect(feed).not_to_contain_text("These are the latest")

    network = typist.api.post(NETWORKS, network={"name": "busy"})
    for number in range(50):
        typist.api.put(f"{NETWORKS}/{network['id']}", network={"description": str(number)})
    typist.open("/")
    expect(feed).to_contain_text("These are the latest 8.")
    typist.press("All events")
    expect(typist.page.locator(".feed li")).to_have_count(50)
    typist.press("Older")
    expect(typist.page.locator(".feed li")).to_contain_text(
        ["Create network busy", "Create share replica", "Create share mirrored"]
    )
    expect(typist.control("Older")).to_have_count(0)


def test_quota_shows_a_users_own_limit_and_what_failed_volumes_hold(typist, root):
    me = root.get("/identity/v3/users", name=typist.auth["username"])["users"][0]["id"]
    own = f"/share/v2/quota-sets/{typist.api.project_id}?user_id={me}"
    expect(typist.panel("Your own limits")).to_have_count(0)
    root.put(own, quota_set={"gigabytes": 7})
    shares.make_share(typist.api, size=3)
    nowhere = volumes.make_type(SimpleNamespace(admin=root), speed="none")
    for number in range(6):
        volumes.request_volume(typist.api, name=f"lost{number}", size=2, volume_type=nowhere)
    typist.open("/")
    expect(typist.panel("Your own limits").locator("dd")).to_have_text(["3 of 7"])
    expect(typist.fact("Volume GiB")).to_contain_text("12 of 1,000")
    expect(typist.panel("Quota")).to_contain_text("6 volumes in error hold quota")
    expect(typist.panel("Quota").get_by_role("link", name="lost5")).to_be_visible()
    assert_accessible(typist.page)
    typist.press("All failures")
    expect(typist.page.locator(".feed li")).to_have_count(6)


def test_a_failed_attach_or_detach_is_on_both_pages_until_one_succeeds(member, fault):
    def check(title):
        for page in pages:
            member.open(page)
            expect(member.page.locator("#fault")).to_contain_text(f"{title} failed.")
            expect(member.page.locator("#fault")).to_contain_text("An injected fault")
            expect(member.panel("What was done").locator("details").first).to_contain_text("Failed")
        member.open("/")
        expect(member.panel("Recent failures")).to_contain_text(f"{title} data")
        return member.panel("Recent events").locator("li").all_inner_texts()

    user = member.api
    server, volume = compute.make_server(user), volumes.make_volume(user, name="data")
    pages = (f"/volumes/{id_in(volume)}", f"/servers/{id_in(server)}")
    attachments = f"{server}/os-volume_attachments"
    fault("compute.plug", fail=True, times=1)
    user.post(attachments, volumeAttachment={"volumeId": id_in(volume)})
    await_message(member, "volume.attach")
    told = check("Attach volume")
    assert ["Failed" in each for each in told if "tach" in each] == [True, True]

    compute.attach(user, server, volume)
    for page in pages:
        member.open(page)
        expect(member.page.locator("#fault")).to_have_count(0)
    fault("compute.unplug", fail=True, times=1)
    user.request("DELETE", f"{attachments}/{id_in(volume)}")
    await_message(member, "volume.detach")
    latest = check("Detach volume")[:2]
    assert all("Detach" in each and "Failed" in each for each in latest), latest


def test_a_promotion_that_fails_or_loses_writes_says_so_on_the_shares_page(member, root, fault):
    share, replica = replicated(member, root)
    member.open(f"/shares/{id_in(share)}")
    fault("share.promote", fail=True, times=1)
    member.api.act(replica, "promote")
    expect(member.page.locator("#fault")).to_contain_text("Promote share replica failed.")
    member.sees("Available")

    fault("share.set_read_only", fail=True, times=1)
    root.act(replica, "promote")
    expect(member.page.locator("#fault .warn").last).to_contain_text("Later writes will be kept")
    expect(member.page.locator("#fault .bad")).to_have_count(0)
    expect(member.panel("What was done")).to_contain_text("promoted with its data of")
    expect(member.panel("What was done")).not_to_contain_text(re.compile("[Cc]all.off|[Tt]haw"))
    assert_accessible(member.page)


def test_why_it_is_here_is_a_sentence_with_one_name_for_each_pool(member, root):
    def chosen(path):
        member.open(path)
        told = member.panel("Why it is here").locator(".verdict").inner_text()
        return re.match(r"Skerry chose (pool \d) in zone az\d: \w", told)[1], told

    share, replica = replicated(member, root)
    first, _ = chosen(f"/shares/{id_in(share)}")
    second, told = chosen(f"/share-replicas/{id_in(replica)}")
    assert first != second
    assert "it is in a zone where the share has no replica yet" in told
    assert re.search(rf"Ruled out: .*{first}[^;]*already holds a replica", told), told
    member.panel("Why it is here").locator("summary").click()
    assert_accessible(member.page)
