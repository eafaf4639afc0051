"""Scheduler hints."""

import pytest

from skerry.cli.client import Refused
from tests.share import factories as make
from tests.share.factories import SHARES
from tests.support.scenarios import id_in
from tests.support.statements import watched

SAME, DIFFERENT = "__affinity_same_host", "__affinity_different_host"
SHARE = {"share_proto": "NFS", "size": 1}


def backend(cloud, share):
    return cloud.admin.get(share)["host"].partition("@")[2].partition("#")[0]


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
