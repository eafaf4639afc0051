"""A request for a volume gets 202, or a refusal that names the field and leaves nothing."""

import uuid

import pytest

from skerry.host import programs
from tests.image.factories import IMAGES, make_image
from tests.support.scenarios import id_in
from tests.volume.factories import (
    API,
    VOLUMES,
    connect,
    failure_of,
    in_use,
    latest,
    make_group,
    make_snapshot,
    make_type,
    make_volume,
    pool_of,
    provisioned,
    refused_create,
    request_volume,
)

UNKNOWN_ID = str(uuid.uuid4())


def test_a_malformed_field_is_named(cloud):
    for field, values in {
        "name": ["n" * 256, 5],
        "description": ["d" * 256],
        "metadata": [{"": "v"}, {"k" * 256: "v"}, {"k": "v" * 256}, ["k"]],
        "size": [0, -1, "0", "", "ten", 1.5, True, None, 2**31],
        "multiattach": [True],
        "imageRef": [UNKNOWN_ID],
    }.items():
        for value in values:
            assert field in refused_create(cloud, 400, **{field: value}), (field, value)
    assert "'volume'" in cloud.demo.refused(400, "POST", VOLUMES, volume="big")
    assert cloud.demo.http.post(VOLUMES, json=[{"size": 1}]).status_code == 400
    assert UNKNOWN_ID in refused_create(cloud, 404, backup_id=UNKNOWN_ID)
    assert "az1, az2" in refused_create(cloud, 400, availability_zone="az9")


def test_a_metadata_value_may_be_empty_as_the_csi_driver_sends_it(cloud):
    metadata = {"cinder.csi.openstack.org/cluster": ""}
    assert cloud.demo.get(make_volume(cloud.demo, metadata=metadata))["metadata"] == metadata


@pytest.mark.settings("api.blueprint_replies=true")
def test_the_blueprint_refuses_an_empty_metadata_value(cloud):
    assert "'k'" in refused_create(cloud, 400, metadata={"k": ""})


def test_the_longest_name_description_and_metadata_are_allowed(cloud):
    labels = {"name": "n" * 255, "description": "d" * 255, "metadata": {"k" * 255: "v" * 255}}
    shown = cloud.demo.get(make_volume(cloud.demo, size="3", snapshot_id=None, **labels))
    assert shown | labels | {"size": 3} == shown


def test_what_is_named_must_exist_and_be_the_callers(cloud):
    theirs = make_volume(cloud.stranger)
    for field, foreign in {
        "volume_type": None,
        "snapshot_id": make_snapshot(cloud.stranger, theirs),
        "source_volid": theirs,
        "source_replica": theirs,
        "group_id": (group := make_group(cloud.stranger)[0]),
        "consistencygroup_id": group,
    }.items():
        for named in (UNKNOWN_ID, id_in(foreign or UNKNOWN_ID)):
            assert f"{named} could not be found" in refused_create(cloud, 404, **{field: named})


def test_there_is_at_most_one_source(cloud):
    volume, image = make_volume(cloud.demo), make_image(cloud.demo)
    text = refused_create(cloud, 400, source_volid=id_in(volume), imageRef=id_in(image))
    assert "'source_volid' and 'imageRef'" in text


def test_a_source_must_be_in_a_status_that_can_be_read(cloud):
    volume, spare = make_volume(cloud.demo), make_volume(cloud.demo)
    cloud.admin.act(
        snapshot := make_snapshot(cloud.demo, spare), "os-reset_status", {"status": "error"}
    )
    assert "snapshot that is error" in refused_create(cloud, 400, snapshot_id=id_in(snapshot))
    cloud.admin.act(spare, "os-reset_status", {"status": "maintenance"})
    assert "volume that is maintenance" in refused_create(cloud, 400, source_volid=id_in(spare))
    assert "volume that is maintenance" in refused_create(cloud, 400, source_replica=id_in(spare))
    assert "not replicated" in refused_create(cloud, 400, source_replica=id_in(volume))
    connect(cloud.demo, volume)
    make_volume(cloud.demo, source_volid=id_in(volume))

    queued = cloud.demo.post(IMAGES, disk_format="raw", container_format="bare")
    assert "queued" in refused_create(cloud, 400, imageRef=queued["id"])
    cloud.demo.post(f"{(image := make_image(cloud.demo))}/actions/deactivate")
    assert "deactivated" in refused_create(cloud, 400, imageRef=id_in(image))


def test_the_size_comes_from_the_source_and_is_never_below_it(cloud):
    volume = make_volume(cloud.demo, size=3, volume_type=make_type(cloud, replication_enabled=True))
    sources = {"source_volid": volume, "source_replica": volume}
    sources["snapshot_id"] = make_snapshot(cloud.demo, volume)
    cloud.settle()
    for field, source in sources.items():
        assert "needs 3 GiB" in refused_create(cloud, 400, size=2, **{field: id_in(source)})
        made = make_volume(cloud.demo, size=None, **{field: id_in(source)})
        assert cloud.demo.get(made)["size"] == 3


def test_an_images_min_disk_and_virtual_size_are_checked_at_once(cloud, tmp_path):
    programs.run("qemu-img", "create", "-f", "qcow2", tmp_path / "vast", "5G")
    vast = make_image(cloud.demo, (tmp_path / "vast").read_bytes())
    for image in (make_image(cloud.demo, min_disk=5), vast):
        assert "needs 5 GiB" in refused_create(cloud, 400, size=4, imageRef=id_in(image))
        assert "'size'" in refused_create(cloud, 400, size=None, imageRef=id_in(image))
        make_volume(cloud.demo, size=5, imageRef=id_in(image))


def test_the_type_is_the_requests_then_the_sources_then_the_default(cloud):
    def type_of(**fields):
        return cloud.demo.get(make_volume(cloud.demo, **fields))["volume_type"]

    gold, tin = make_type(cloud), make_type(cloud)
    image = id_in(make_image(cloud.demo, cinder_img_volume_type=gold))
    assert type_of() == "__DEFAULT__"
    assert type_of(volume_type=cloud.demo.get(f"{API}/types/{tin}")["id"]) == tin
    assert type_of(imageRef=image) == gold
    assert type_of(imageRef=image, volume_type=tin) == tin
    assert type_of(source_volid=id_in(make_volume(cloud.demo, volume_type=gold))) == gold
    own = f"{API}/default-types/{cloud.demo.project_id}"
    latest(cloud.admin).put(own, default_type={"volume_type": tin})
    assert (type_of(), cloud.demo.get(f"{API}/types/default")["name"]) == (tin, tin)
    cloud.admin.request("DELETE", own)
    assert type_of() == "__DEFAULT__"


def test_a_copy_may_have_only_a_type_that_its_source_could_be_retyped_to(cloud):
    here, there = (make_type(cloud, volume_backend_name=name) for name in ("alpha", "beta"))
    volume = make_volume(cloud.demo, availability_zone="az1")
    snapshot = make_snapshot(cloud.demo, volume)
    for source in ({"source_volid": id_in(volume)}, {"snapshot_id": id_in(snapshot)}):
        assert "'volume_type'" in refused_create(cloud, 400, volume_type=there, **source)
        assert "needs az1" in refused_create(cloud, 400, availability_zone="az2", **source)
        make_volume(cloud.demo, volume_type=here, availability_zone="az1", **source)


@pytest.mark.parametrize("field", ["group_id", "consistencygroup_id"])
def test_a_volume_in_a_group_has_one_of_its_types_and_its_zone(cloud, field):
    own = make_type(cloud)
    group, _ = make_group(cloud.demo, volume_types=[own], availability_zone="az2")
    member = {field: id_in(group)}
    assert "needs a 'volume_type'" in refused_create(cloud, 400, **member)
    assert "not one of those" in refused_create(cloud, 400, volume_type="__DEFAULT__", **member)
    assert "needs az2" in refused_create(
        cloud, 400, volume_type=own, availability_zone="az1", **member
    )
    shown = cloud.demo.get(make_volume(cloud.demo, volume_type=own, **member))
    assert (shown["group_id"], shown["availability_zone"]) == (id_in(group), "az2")


def test_a_type_can_limit_the_zones(cloud):
    remote = make_type(cloud, {"RESKEY:availability_zones": "az2"})
    assert "needs az2" in refused_create(cloud, 400, volume_type=remote, availability_zone="az1")
    assert pool_of(cloud, make_volume(cloud.demo, volume_type=remote)) == "beta#pool1"


def test_a_failed_volume_claims_no_space_and_frees_its_quota_when_deleted(cloud):
    cloud.fault("volume.create")
    failure_of(cloud, volume := request_volume(cloud.demo, size=7))
    assert provisioned(cloud) == {"alpha": 0, "beta": 0}
    cloud.demo.remove(volume)
    assert in_use(cloud.demo) == {}
