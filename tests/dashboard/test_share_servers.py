"""The dashboard's pages for share servers and security services."""

from types import SimpleNamespace

from playwright.sync_api import expect

from tests.network.factories import make_subnet
from tests.share import factories as shares
from tests.support.scenarios import id_in


def assert_holds(admin, server_id, panel, name):
    admin.open(f"/share-servers/{server_id}")
    expect(admin.panel(panel).get_by_role("link", name=name, exact=True)).to_be_visible()
    expect(admin.control("Unmanage Share Server")).to_have_count(0)
    expect(admin.why_not("Unmanage Share Server")).to_have_count(1)


def test_a_server_with_only_a_replica_a_copy_or_a_group_lists_it_and_stays_managed(admin):
    api = admin.api
    cloud = SimpleNamespace(admin=api, demo=api)
    twin = shares.make_replicated(cloud, name="twin", **shares.isolated(api))
    replica = api.get(shares.make_replica(api, twin, availability_zone="az2"))
    assert_holds(admin, replica["share_server_id"], "Replicas and migrations", "twin")

    moving = shares.make_share(api, name="moving", availability_zone="az1", **shares.isolated(api))
    api.act(moving, "migration_start", shares.migration_to("skerry@beta#pool1"))
    shares.await_task_state(api, moving, "migration_driver_phase1_done")
    _, target = api.get(f"{moving}/instances")
    assert_holds(admin, target["share_server_id"], "Replicas and migrations", "moving")
    expect(admin.row("moving")).to_contain_text("Copy for a migration")

    wanted = {"name": f"hosted-{api.project_id}", "share_types": ["isolated"]}
    kind = api.post("/share/v2/share-group-types", share_group_type=wanted)["id"]
    network = {"share_network_id": shares.make_share_network(api)}
    group = shares.make_group(
        api, name="pair", share_group_type_id=kind, share_types=["isolated"], **network
    )
    assert_holds(admin, api.get(group)["share_server_id"], "Share groups", "pair")


def test_a_share_server_migrates(admin_typist):
    admin, api = admin_typist, admin_typist.api
    fields = shares.isolated(api, make_subnet(api))
    share = shares.make_share(api, name="files", availability_zone="az1", **fields)
    source = id_in(shares.server_of(api, share))
    admin.open(f"/share-servers/{source}")
    admin.press("Migrate")
    admin.submit("Migrate")
    expect(admin.page.locator("#progress")).to_contain_text("The data has been copied")

    (target,) = api.get(shares.SHARE_SERVERS, source_share_server_id=source)
    assert_holds(admin, target["id"], "Shares that are being copied to it", "files")
    admin.open(f"/share-servers/{source}")
    admin.do("Complete migration")
    admin.sees("Active")
    expect(admin.fact("Back end")).to_have_text("skerry@beta")
    expect(admin.row("files")).to_contain_text("Available")


def test_a_security_service_is_added_to_a_network_that_has_a_server(typist):
    fields = shares.isolated(typist.api, make_subnet(typist.api))
    shares.make_share(typist.api, **fields)
    typist.go_to("Share networks", "Security services")
    domain = {"Domain": "office.example", "DNS servers": "10.0.0.250", "User": "Administrator"}
    typist.do("Create security service", {"Name": "office", **domain, "Password": "s3 cret"})
    typist.open(f"/share-networks/{fields['share_network_id']}")
    typist.do("Add security service")
    typist.press("office", typist.panel("Security services"))
    expect(typist.panel("Share networks").locator("tbody tr")).to_have_count(1)
    expect(typist.why_not("Delete security service")).to_have_count(1)
