"""Where replicas are placed, and what they are charged."""

import pytest

from skerry.cli.client import Refused
from tests.share import factories as make
from tests.share.factories import REPLICAS
from tests.support.scenarios import id_in


def test_each_replica_has_a_pool_of_its_own_whatever_back_end_the_type_names(cloud):
    kind = make.make_type(cloud.admin, replication_type="readable", share_backend_name="delta")
    share = make.make_share(cloud.demo, share_type=kind)
    hosts = {cloud.admin.get(make.make_replica(cloud.demo, share))["host"] for _ in range(2)}
    assert hosts == {"skerry@gamma#pool1", "skerry@gamma#pool2"}
    with pytest.raises(Refused, match="already holds a replica"):
        make.make_replica(cloud.demo, share)


@pytest.mark.settings("share.quota.replica_gigabytes=5")
def test_every_replica_counts_towards_quota_and_capacity(cloud):
    user = cloud.demo
    make.make_replica(user, share := make.make_replicated(cloud, size=2))
    user.refused(413, "POST", REPLICAS, share_replica={"share_id": id_in(share)})
    user.refused(413, "POST", f"{share}/action", extend={"new_size": 3})
    user.act(share, "shrink", {"new_size": 1})
    user.wait(share, "available")
    pools = cloud.admin.get("/share/v2/scheduler-stats/pools/detail")
    assert sum(pool["capabilities"]["provisioned_capacity_gb"] for pool in pools) == 2
