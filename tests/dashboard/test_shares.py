"""The dashboard's pages for shares."""

import shlex
from types import SimpleNamespace

from playwright.sync_api import expect

from skerry.cli.client import until
from tests.network.factories import make_subnet
from tests.share import factories as shares
from tests.support.scenarios import id_in


def open_share(person, share):
    person.open(f"/shares/{id_in(share)}")


def unmanage(person, slug, path, label):
    """Return what the form says is needed to manage the resource again."""
    person.open(f"/{slug}/{id_in(path)}")
    person.press(label)
    names, texts = (person.page.locator(x).all_inner_texts() for x in ("form dt", "form dd code"))
    person.submit(label)
    for text in texts:
        expect(person.page.get_by_role("status")).to_contain_text(text)
    person.api.wait_until_gone(path)
    return dict(zip(names, texts, strict=True))


def make_group_type(root, name, *share_types):
    wanted = {"name": name, "share_types": share_types}
    root.post("/share/v2/share-group-types", share_group_type=wanted)


def test_a_share_from_creation_to_deletion(member, root, fault):
    fault("share.create_share", delay=600)
    member.open("/shares")
    share = f"{shares.SHARES}/{member.do('Create share', {'Name': 'files', 'Size in GiB': 2})}"
    expect(member.page.get_by_role("progressbar")).to_be_visible()
    root.clear_faults()
    member.sees("Available")
    for action, size in (("Extend", 5), ("Shrink", 3)):
        member.do(action, {"New size in GiB": size})
        expect(member.fact("Size")).to_have_text(f"{size} GiB")
        member.sees("Available")

    copied = member.copy(member.panel("Export locations"))
    assert copied == f"mount -t nfs {shares.export_of(member.api, share)} /mnt"

    member.do("Add rule", {"Access to": "10.0.0.0/24", "Level": "Read only"})
    expect(member.row("10.0.0.0/24")).to_contain_text("Active")
    assert member.api.get(shares.RULES, share_id=id_in(share))[0]["access_level"] == "ro"
    member.do("Take snapshot", {"Name": "monday"})
    expect(member.row("monday")).to_contain_text("Available")
    member.do("Clone", {"Name": "copy"})
    member.sees("Available")
    expect(member.fact("From snapshot")).to_have_text("monday")

    open_share(member, share)
    expect(member.control("Delete share")).to_have_count(0)
    expect(member.why_not("Delete share").locator("a")).to_have_text(["files", "monday"])
    member.open(f"/shares/{id_in(share)}/delete")
    member.submit("Delete share")
    expect(member.page.get_by_role("alert")).to_contain_text("still has snapshots")
    member.press("Cancel")
    for action, row in (("Delete rule", "10.0.0.0/24"), ("Delete snapshot", "monday")):
        member.do(action)
        expect(member.row(row)).to_have_count(0)
    member.do("Delete share")
    expect(member.page.locator("tbody th")).to_have_text(["copy"])


def test_a_refusal_stands_beside_its_field_and_the_input_is_kept(member):
    def assert_refused(label, text):
        expect(member.page.get_by_role("alert")).to_have_count(1)
        expect(member.field(label).get_by_role("alert")).to_contain_text(text)

    member.open("/shares/new")
    entries = {"Name": "big", "Size in GiB": 99999, "Protocol": "SMB", "Availability zone": "az2"}
    member.submit("Create share", entries)
    assert_refused("Size in GiB", "Quota exceeded")
    expect(member.page.get_by_label("Size in GiB")).to_be_focused()
    expect(member.page.get_by_label("Name")).to_have_value("big")
    expect(member.page.get_by_label("Availability zone")).to_have_value("az2")
    expect(member.page.get_by_label("SMB")).to_be_checked()
    member.submit("Create share", {"Size in GiB": 2, "Share type": "isolated"})
    assert_refused("Share network", "needs a share network")
    member.submit("Create share", {"Share type": "default", "Name": "n" * 256})
    assert_refused("Name", "It is too long: 255 is the most.")
    member.submit("Create share", {"Name": "small"})
    member.sees("Available")
    member.press("Add rule")
    member.submit("Add rule", {"Access to": "10.0.0"})
    assert_refused("Access to", "10.0.0")
    member.press("Cancel")
    member.press("Extend")
    member.submit("Extend", {"New size in GiB": 1})
    assert_refused("New size in GiB", "2")


def test_types_and_zones_narrow_each_other(member, root):
    kind = shares.make_type(root, availability_zones="az2")
    make_group_type(root, "zoned", "default", kind)
    for path, label in (("/shares/new", "Share type"), ("/share-groups/new", "Share types")):
        member.open(path)
        if label == "Share types":
            assert member.offered(label) == ["default"]
            member.fill({"Group type": "zoned"})
            member.look_for(label, kind)
        assert {"default", kind} <= set(member.offered(label))
        member.fill({"Availability zone": "az1"})
        assert {"default", kind} & set(member.offered(label)) == {"default"}
        member.fill({"Availability zone": "Any zone", label: kind})
        assert member.offered("Availability zone") == ["Any zone", "az2"]


def test_hints_are_picked_and_become_links(member, root):
    near, far = (
        shares.make_share(member.api, name=name, availability_zone=zone)
        for name, zone in (("near", "az2"), ("far", "az1"))
    )
    member.open("/shares")
    made = member.do("Create share", {"Same host as": "near", "Different host from": "far"})
    member.sees("Available")
    hosts = [root.get(each)["host"] for each in (near, f"{shares.SHARES}/{made}", far)]
    assert hosts[0] == hosts[1] != hosts[2]
    expect(member.panel("Why it is here")).to_contain_text("breaks the hint")
    expect(member.fact("Same host as")).to_have_text("near")
    member.press("far", member.fact("Different host from"))
    member.lands_on(f"/shares/{id_in(far)}")


def test_a_replica_is_added_resynced_and_promoted(admin):
    share = shares.make_replicated(SimpleNamespace(admin=admin.api, demo=admin.api), name="twin")
    before = shares.export_of(admin.api, share)
    open_share(admin, share)
    admin.do("Add replica", {"Availability zone": "az2"})
    row = admin.row("az2", admin.panel("Replicas"))
    expect(row).to_contain_text("In sync")
    admin.press(row.locator("th").inner_text())
    replica = admin.page.url.rpartition("/")[2]
    after = admin.api.get(f"{shares.REPLICAS}/{replica}/export-locations")[0]["path"]
    assert after != before
    expect(admin.panel("Export locations")).to_contain_text(after)
    expect(admin.fact("Zone")).to_have_text("az2")
    expect(admin.fact("Lag")).to_contain_text(" s")
    synced_at = admin.api.get(extras := f"/skerry/v1/share-replicas/{replica}")["synced_at"]
    admin.press("Resync")
    until(lambda: admin.api.get(extras)["synced_at"] > synced_at, "the replica to sync")
    admin.do("Promote")
    expect(admin.fact("State")).to_have_text("Active")
    admin.press("twin")
    expect(admin.panel("Export locations of the active replica")).to_contain_text(after)
    expect(admin.panel("Export locations")).not_to_contain_text(before)


def test_a_network_a_share_network_and_a_group_on_it(member, root):
    make_group_type(root, "hosted", "isolated")
    member.open("/networks")
    member.press("Create network")
    member.submit("Create network", {"Name": "office", "Address range": "10.0.0.0/33"})
    expect(member.field("Address range").get_by_role("alert")).to_be_visible()
    assert member.api.get("/network/v2.0/networks", name="office") == []
    member.submit("Create network", {"Address range": "10.7.0.0/24"})
    member.open("/share-networks")
    member.do("Create share network", {"Name": "files", "Network": "office"})
    expect(member.panel("Subnets")).to_contain_text("office")
    member.open("/share-groups")
    entries = {"Name": "pair", "Group type": "hosted", "Share types": "isolated"}
    member.do("Create share group", entries | {"Share network": "files"})
    member.sees("Available")
    member.open("/shares")
    member.do("Create share", {"Share type": "isolated", "Share group": "pair"})
    member.sees("Available")
    expect(member.fact("Share network")).to_have_text("files")
    for path, name in (
        ("/networks", "10.7.0.0/24"),
        ("/share-networks", "files"),
        ("/share-groups", "pair"),
    ):
        member.open(path)
        expect(member.row(name)).to_be_visible()


def test_a_server_its_share_and_its_snapshot_are_unmanaged_and_managed(admin):
    api = admin.api
    share = shares.make_share(api, **(fields := shares.isolated(api, make_subnet(api))))
    api.put(shares.network_of(fields), share_network={"name": f"net-{api.project_id}"})
    snapshot = shares.make_snapshot(api, share)
    server, export = shares.server_of(api, share), shares.export_of(api, share)
    admin.open(f"/share-servers/{id_in(server)}")
    admin.sees("Active")
    expect(admin.control("Unmanage Share Server")).to_have_count(0)

    # Only what these pages have shown is used to manage the three again.
    of_snapshot = unmanage(admin, "share-snapshots", snapshot, "Unmanage snapshot")
    of_share = unmanage(admin, "shares", share, "Unmanage share")
    of_server = unmanage(admin, "share-servers", server, "Unmanage Share Server")
    admin.do("Manage Share Server", of_server)
    admin.sees("Active")
    admin.open("/shares")
    found = admin.do("Manage share", of_share)
    admin.sees("Available")
    assert shares.export_of(api, f"{shares.SHARES}/{found}") == export
    admin.do("Manage snapshot", of_snapshot | {"Name": "found"})
    expect(admin.row("found")).to_contain_text("Available")


def test_a_managed_share_goes_to_the_project_that_is_chosen(admin, newcomer):
    owner = newcomer("member")
    needed = unmanage(admin, "shares", shares.make_share(owner.api), "Unmanage share")
    admin.press("Manage share")
    admin.fill(needed)
    assert admin.field("Project").locator("select").evaluate("(it) => it.validity.valueMissing")
    admin.submit("Manage share", {"Project": owner.auth["project_name"]})
    admin.sees("Available")
    assert owner.api.get(f"{shares.SHARES}/{id_in(admin.page.url)}")


def test_a_migration_is_offered_only_the_owners_share_networks(admin, newcomer):
    owner = newcomer("member").api
    for api, name in ((admin.api, "mine"), (owner, "theirs")):
        api.put(shares.network_of(fields := shares.isolated(api)), share_network={"name": name})
    open_share(admin, shares.make_share(owner, **fields))
    admin.press("Migrate")
    listed = admin.field("New share network").locator("option")
    expect(listed).to_have_text(["Keep the present one", "theirs"])


def test_a_replica_is_offered_only_the_zones_that_can_take_one(member, root):
    share = shares.make_replicated(SimpleNamespace(admin=root, demo=member.api))
    shares.make_replica(member.api, share, availability_zone="az2")
    open_share(member, share)
    member.press("Add replica")
    assert "az2" not in member.offered("Availability zone")
    expect(member.why_not("az2")).to_contain_text("already holds a replica")


def test_a_group_is_made_with_the_forms_defaults(member):
    member.open("/share-groups")
    member.do("Create share group")
    member.sees("Available")


def test_the_mount_command_of_an_smb_share_follows_its_rules(member):
    share = shares.make_share(member.api, share_proto="CIFS")
    open_share(member, share)
    exports = member.panel("Export locations")
    expect(exports).to_contain_text("Add an access rule first.")
    key = shares.allow(member.api, share, "al ice", kind="user")["access_key"]
    expect(exports).to_contain_text("username=al ice")
    assert key not in exports.inner_text()
    source = shares.export_of(member.api, share).replace("\\", "/")
    words = ["mount", "-t", "cifs", source, "/mnt", "-o", f"username=al ice,password={key}"]
    assert shlex.split(member.copy(exports)) == words
    expect(exports).not_to_contain_text("guest")
    shares.allow(member.api, share, "10.0.0.0/24")
    expect(exports).to_contain_text("-o guest")


def test_a_migration_against_a_hint_needs_force(admin):
    partner = shares.make_share(admin.api, availability_zone="az1")
    open_share(admin, shares.make_share(admin.api, scheduler_hints={"same_host": id_in(partner)}))
    admin.press("Migrate")
    assert "skerry@delta#pool1" not in admin.offered("Destination")
    expect(admin.why_not("skerry@delta#pool1")).to_contain_text("breaks the hint same host")
    admin.submit("Migrate", {"Force": True, "Destination": "skerry@delta#pool1"})
    expect(admin.page.locator("#progress")).to_contain_text("The data has been copied")
    admin.do("Complete migration")
    expect(admin.fact("Host")).to_have_text("skerry@delta#pool1")
    admin.sees("Available")
