"""Zones and scheduler hints."""

import pytest

from skerry.cli.client import Refused
from tests.share import factories as make
from tests.share.factories import GROUPS, REPLICAS, SHARES, TYPES
from tests.support.scenarios import id_in
from tests.support.statements import watched

SAME, DIFFERENT = "__affinity_same_host", "__affinity_different_host"
SHARE = {"share_proto": "NFS", "size": 1}


def backend(cloud, share):
    return cloud.admin.get(share)["host"].partition("@")[2].partition("#")[0]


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


def test_hints_hold_together_and_between_shares_in_flight(cloud):
    user = cloud.demo
    with cloud.paused():
        first, other = (make.request_share(user, availability_zone=z) for z in ("az2", "az1"))
        hints = {"same_host": [id_in(first)], "different_host": f" {id_in(other).upper()}"}
        beside = make.request_share(user, scheduler_hints=hints)
        apart = make.request_share(user, scheduler_hints={"different_host": id_in(beside)})
    assert [backend(cloud, share) for share in (beside, apart)] == ["delta", "gamma"]
    assert user.get(f"{beside}/metadata") == {
        SAME: id_in(first),
        DIFFERENT: f"{id_in(other)},{id_in(apart)}",
    }
    cloud.settle()
    user.remove(first)
    make.unmanage(cloud.admin, other)
    assert user.get(f"{beside}/metadata") == {DIFFERENT: id_in(apart)}


def test_all_pools_of_a_back_end_are_one_host(cloud):
    first = id_in(make.make_share(cloud.demo, availability_zone="az1"))
    with pytest.raises(Refused, match=rf"the hint different_host with share {first} \(2\)"):
        make.make_share(
            cloud.demo, availability_zone="az1", scheduler_hints={"different_host": first}
        )


def test_a_wrong_hint_stores_and_charges_nothing(cloud):
    user, foreign = cloud.demo, id_in(make.make_share(cloud.stranger))
    own = make.make_share(user)
    for status, hints in [
        (400, {"same_host": f"{id_in(own)},nonsense"}),
        (400, {"some_host": id_in(own)}),
        (404, {"same_host": [id_in(own)], "different_host": [foreign]}),
        (403, {"only_host": "skerry@delta"}),
    ]:
        user.refused(status, "POST", SHARES, share=SHARE | {"scheduler_hints": hints})
    assert (len(user.get(SHARES)), user.get(f"{own}/metadata")) == (1, {})
    pinned = make.make_share(cloud.admin, scheduler_hints={"only_host": "skerry@gamma#pool2"})
    assert cloud.admin.get(pinned)["host"] == "skerry@gamma#pool2"


def test_only_administrators_change_stored_hints(cloud):
    user = cloud.demo
    first = make.make_share(user)
    second = make.make_share(user, scheduler_hints={"same_host": id_in(first)})
    user.refused(403, "DELETE", f"{first}/metadata/{SAME}")
    user.refused(403, "POST", f"{first}/metadata", metadata={DIFFERENT: "x"})
    user.refused(403, "POST", SHARES, share=SHARE | {"metadata": {SAME: id_in(first)}})
    replaced = user.put(f"{first}/metadata", metadata={"a": "b"})["metadata"]
    assert replaced == {"a": "b", SAME: id_in(second)}
    cloud.admin.request("DELETE", f"{first}/metadata/{SAME}")
    user.remove(first)
    user.remove(second)  # Its hint is stale.


def test_hints_read_their_shares_in_one_query(cloud):
    ids = [id_in(make.make_share(cloud.demo, availability_zone="az1")) for _ in range(5)]
    with cloud.paused(), watched() as work:
        make.request_share(
            cloud.demo, scheduler_hints={"same_host": ids[:3], "different_host": ids}
        )
        assert sum("FROM shares" in statement for statement in work.statements) == 1
