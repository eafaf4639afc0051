"""The availability zones of back ends and of share types."""

import pytest

from tests.share import factories as make
from tests.share.factories import GROUPS, REPLICAS, SHARES, TYPES
from tests.support.scenarios import id_in

SHARE = {"share_proto": "NFS", "size": 1}


@pytest.mark.settings("share.storage_availability_zone=old")
def test_the_service_wide_zone_is_a_deprecated_fallback(cloud, caplog):
    zones = {row["host"]: row["zone"] for row in cloud.admin.get("/share/v2/services")}
    assert (zones["skerry@alpha"], zones["skerry@beta"]) == ("old", "az2")
    assert [zone["name"] for zone in cloud.demo.get("/share/v2/availability-zones")] == [
        "az2",
        "old",
    ]
    warnings = " ".join(record.getMessage() for record in caplog.get_records("setup"))
    assert "deprecated, and back end alpha" in warnings
    assert "back end beta" not in warnings


def test_types_show_their_zones_and_are_filtered_by_them(cloud):
    kind = make.make_type(cloud.admin, availability_zones=" az2 , far")

    def listed(zones):
        found = cloud.demo.get(TYPES, availability_zones=zones)["share_types"]
        return {each["name"]: each["availability_zones"] for each in found}

    open_to_all = {"default": "*", "isolated": "*"}
    assert listed("far,az2") == open_to_all | {kind: "az2,far"}
    assert listed("az1,az2") == listed("*") == open_to_all
    assert (
        "availability_zones" not in cloud.demo.get(f"{TYPES}/default")["share_type"]["extra_specs"]
    )


def test_a_type_keeps_everything_to_its_zones(cloud):
    user, admin = cloud.demo, cloud.admin
    kind = make.make_type(admin, availability_zones="az2", replication_type="readable")
    share = make.make_share(user, share_type=kind)
    assert user.get(share)["availability_zone"] == "az2"
    group_type = {"name": "g", "share_types": [kind]}
    admin.post("/share/v2/share-group-types", share_group_type=group_type)
    for path, noun, fields in [
        (SHARES, "share", SHARE | {"share_type": kind}),
        (REPLICAS, "share_replica", {"share_id": id_in(share)}),
        (GROUPS, "share_group", {"share_group_type_id": "g"}),
    ]:
        body = {noun: fields | {"availability_zone": "az1"}}
        assert "It allows: az2" in user.refused(400, "POST", path, **body)
        assert user.send("POST", path, "2.47", **body).is_success


def test_shares_are_listed_by_the_name_or_the_id_of_their_zone(cloud):
    user = cloud.demo
    for zone in user.get("/share/v2/availability-zones"):
        share = make.make_share(user, availability_zone=zone["name"])
        for reference in (zone["name"], zone["id"]):
            (found,) = user.get(make.SHARES, availability_zone=reference)
            assert share.endswith(found["id"])
