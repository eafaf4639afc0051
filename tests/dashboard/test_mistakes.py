"""A form acts on what its user chose, and says what is lost."""

import pytest

from tests.compute import factories as compute
from tests.dashboard.plain_http import Visitor, chosen, fact, options
from tests.image.factories import make_image
from tests.network import factories as networks
from tests.share import factories as shares
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

FLAVORS = "/compute/v2.1/flavors"


@pytest.fixture
def demo(cloud):
    return Visitor(cloud.demo)


def test_a_link_to_a_row_that_has_gone_chooses_no_other(demo):
    gone, staying = (networks.make_subnet(demo.api, cidr=f"10.{n}.0.0/24") for n in (1, 2))
    router = networks.make_router(demo.api, staying)
    path, entries = f"/routers/{router['id']}/disconnect", {"subnet_id": gone["id"]}
    assert chosen(page := demo.get(path, **entries), "subnet_id") == gone["id"]
    assert "No longer there" in page.text
    assert (page := demo.post(path, entries)).status_code == 422
    assert chosen(page, "subnet_id") == gone["id"]


def test_a_rebuild_takes_no_image_but_the_servers_own_unasked(demo):
    own, _ = make_image(demo.api, name="own"), make_image(demo.api, name="another")
    from_image = compute.make_server(demo.api, imageRef=id_in(own))
    from_volume = compute.make_server(
        demo.api, block_device_mapping_v2=[compute.root_volume(demo.api, own)]
    )
    assert chosen(demo.get(f"/servers/{id_in(from_image)}/rebuild"), "imageRef") == id_in(own)
    assert chosen(demo.get(f"/servers/{id_in(from_volume)}/rebuild"), "imageRef") == ""


@pytest.mark.parametrize("search", ["", "a"])
def test_a_search_does_not_choose_the_volume_that_a_restore_overwrites(demo, search):
    volumes.make_volume(demo.api, name="accounts")
    scratch = volumes.make_volume(demo.api, name="scratch")
    path = f"/volume-backups/{id_in(volumes.make_backup(demo.api, scratch))}/restore"
    entries = {"into": "existing", "_search.volume_id": search, "_check": "_search.volume_id"}
    for wanted in ("", id_in(scratch)):
        assert chosen(demo.post(path, entries | {"volume_id": wanted}), "volume_id") == wanted


def test_an_administrator_restores_into_the_volumes_of_the_backups_project(cloud):
    volumes.make_volume(cloud.admin)
    backup = volumes.make_backup(cloud.demo, volume := volumes.make_volume(cloud.demo))
    page = Visitor(cloud.admin).get(f"/volume-backups/{id_in(backup)}/restore")
    assert list(options(page, "volume_id")) == ["", id_in(volume)]


def test_removing_an_extra_spec_of_two_dots_leaves_the_flavor(cloud):
    cloud.admin.post(f"{FLAVORS}/4/os-extra_specs", extra_specs={"..": "up"})
    assert Visitor(cloud.admin).post("/flavors/4/unset-spec", {"key": ".."}).status_code == 303
    assert ".." not in cloud.admin.get(f"{FLAVORS}/4/os-extra_specs")


def test_an_edit_keeps_the_lines_of_a_description(demo):
    volume = volumes.make_volume(demo.api, description="One\nTwo")
    path = f"/volumes/{id_in(volume)}/edit"
    assert "\nOne\nTwo</textarea>" in demo.get(path).text
    demo.post(path, {"name": "renamed", "description": "One\r\nTwo"})
    assert demo.api.get(volume)["description"] == "One\nTwo"


def test_deleting_a_server_names_the_volumes_that_go_with_it(demo):
    going, staying = (volumes.make_volume(demo.api, name=name) for name in ("going", "staying"))
    mapping = {"source_type": "volume", "destination_type": "volume", "uuid": id_in(going)}
    marked = mapping | {"boot_index": -1, "delete_on_termination": True}
    image = id_in(make_image(demo.api))
    server = compute.make_server(demo.api, imageRef=image, block_device_mapping_v2=[marked])
    compute.attach(demo.api, server, staying)
    page = demo.get(f"/servers/{id_in(server)}/delete")
    deleted, kept = fact(page, "Volumes that are deleted"), fact(page, "Volumes that stay")
    assert ("going" in deleted, "staying" in deleted, "staying" in kept) == (True, False, True)


def test_going_back_in_time_names_what_is_overwritten(cloud, demo):
    share = shares.make_share(demo.api, name="homes")
    volume = volumes.make_volume(demo.api, name="database")
    backup, snapshot = shares.make_backup(demo.api, share), shares.make_snapshot(demo.api, share)
    assert "homes" in fact(demo.get(f"/share-backups/{id_in(backup)}/restore"), "Share")
    assert "homes" in fact(demo.get(f"/share-snapshots/{id_in(snapshot)}/revert"), "Share")
    snapshot = volumes.make_snapshot(demo.api, volume)
    assert "database" in fact(demo.get(f"/volume-snapshots/{id_in(snapshot)}/revert"), "Volume")
    replica = shares.make_replica(demo.api, shares.make_replicated(cloud))
    assert "In sync" in fact(demo.get(f"/share-replicas/{id_in(replica)}/promote"), "State")


def test_what_loses_a_servers_ephemeral_disks_warns_of_it(demo):
    server = id_in(compute.make_server(demo.api))
    for action in ("shelve", "rebuild"):
        assert "ephemeral disks" in demo.get(f"/servers/{server}/{action}").text


def test_editing_a_schedule_says_that_keeping_fewer_deletes_the_others(demo):
    hourly = {"action": "snapshot", "interval": "1h", "resource_type": "volume"}
    hourly["resource_id"] = id_in(volumes.make_volume(demo.api))
    schedule = demo.api.post("/skerry/v1/schedules", schedule=hourly)
    assert "deletes the others" in demo.get(f"/schedules/{schedule['id']}/edit").text
