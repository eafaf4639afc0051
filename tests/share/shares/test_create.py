"""What a request for a share may claim of its pool and its quota."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.share import factories as make
from tests.share.factories import SHARE_NETWORKS, SHARES, SMALL_POOL


@pytest.mark.settings(*SMALL_POOL)
def test_a_burst_cannot_overfill_a_pool(cloud):
    user = cloud.demo
    cloud.fault("share.create_share", delay=0.1, fail=False)
    with ThreadPoolExecutor(20) as threads:
        list(threads.map(lambda _: make.request_share(user, availability_zone="az2"), range(20)))
    cloud.settle()
    statuses = sorted(share["status"] for share in user.get(f"{SHARES}/detail"))
    assert statuses == ["available"] * 10 + ["error"] * 10


@pytest.mark.settings("share.quota.share_networks=1")
def test_a_refused_request_holds_no_quota(cloud):
    cloud.demo.refused(400, "POST", SHARE_NETWORKS, share_network={"availability_zone": "far"})
    make.make_share_network(cloud.demo)
