"""The calls that Terraform's provider 3 has beyond 1.31, which tests/test_examples.py runs."""

from tests.clients.gophercloud import Service
from tests.compute.factories import make_server
from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.volume.factories import make_backup, make_type, make_volume


def test_key_pairs_server_groups_and_flavors(cloud):
    nova, admin = Service(cloud.demo, "compute"), Service(cloud.admin, "compute", "2.55")
    made = nova.at("2.10").create("/os-keypairs", "keypair", name="deploy")
    assert nova.at("2.10")("GET", "/os-keypairs/deploy", user_id=made["user_id"])["type"] == "ssh"
    soft = nova.at("2.15").create(
        "/os-server-groups", "server_group", name="a", policies=["soft-affinity"]
    )
    assert nova.at("2.64")("GET", f"/os-server-groups/{soft['id']}")["policy"] == "soft-affinity"
    rules = {"policy": "anti-affinity", "rules": {"max_server_per_host": 2}}
    group = nova.at("2.64").create("/os-server-groups", "server_group", name="b", **rules)
    assert group | rules == group
    flavor = admin.create(
        "/flavors", "flavor", name="f", ram=64, vcpus=1, disk=1, description="Small"
    )
    assert admin("GET", f"/flavors/{flavor['id']}")["description"] == "Small"


def test_a_server_with_no_network_tags_and_a_root_volume_of_a_type(cloud):
    nova, kind = Service(cloud.demo, "compute"), make_type(cloud)
    root = {"source_type": "image", "destination_type": "volume", "boot_index": 0, "volume_size": 1}
    root |= {"uuid": id_in(make_image(cloud.demo)), "volume_type": kind}
    fields = {"name": "a", "imageRef": "", "flavorRef": "84", "networks": "none", "tags": ["one"]}
    made = nova.at("2.67").create("/servers", "server", block_device_mapping_v2=[root], **fields)
    shown = nova.wait(server := f"/servers/{made['id']}", "ACTIVE")
    assert (shown["addresses"], shown["flavor"]["id"]) == ({}, "84")
    assert nova.at("2.26")("GET", f"{server}/tags") == ["one"]
    assert nova.at("2.26")("PUT", f"{server}/tags", {"tags": ["two"]}) == ["two"]


def test_a_volume_from_a_backup_is_attached_with_a_tag(cloud):
    cinder, nova = Service(cloud.demo, "volume", "3.47"), Service(cloud.demo, "compute", "2.49")
    backup_id = id_in(make_backup(cloud.demo, make_volume(cloud.demo)))
    volume_id = cinder.create("/volumes", "volume", size=1, backup_id=backup_id)["id"]
    cinder.wait(f"/volumes/{volume_id}", "available")
    attachments = f"/servers/{id_in(make_server(cloud.demo))}/os-volume_attachments"
    nova.create(attachments, "volumeAttachment", volumeId=volume_id, tag="data")
    cinder.wait(f"/volumes/{volume_id}", "in-use")
    assert nova.at("2.70")("GET", f"{attachments}/{volume_id}")["tag"] == "data"
