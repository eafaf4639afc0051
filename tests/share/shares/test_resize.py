"""The limits on a share's size."""

import pytest

from tests.share import factories as make
from tests.share.factories import SHARES, SMALL_POOL

SHARE = {"share_proto": "nfs", "size": "1"}


@pytest.mark.settings(*SMALL_POOL)
def test_an_extend_asks_only_for_the_increase_unless_it_is_forced(cloud):
    user = cloud.demo
    user.act(
        share := make.make_share(user, size=8, availability_zone="az2"), "extend", {"new_size": 10}
    )
    assert user.wait(share, "available")["size"] == 10
    assert "no room for 1 GiB" in user.refused(
        400, "POST", f"{share}/action", extend={"new_size": 11}
    )
    cloud.admin.act(share, "extend", {"new_size": 11, "force": True})
    assert user.wait(share, "available")["size"] == 11


@pytest.mark.settings("share.quota.per_share_gigabytes=4")
def test_sizes_are_bounded_by_type_and_by_quota(cloud):
    bounds = {"provisioning:min_share_size": 2, "provisioning:max_share_size": 5}
    body = SHARE | {"share_type": make.make_type(cloud.admin, **bounds)}
    for size, status in [(1, 400), (6, 400), (5, 403)]:
        cloud.demo.refused(status, "POST", SHARES, share=body | {"size": size})
    share = make.make_share(cloud.demo, **body | {"size": 2})
    cloud.demo.refused(400, "POST", f"{share}/action", shrink={"new_size": 1})
    cloud.demo.refused(403, "POST", f"{share}/action", extend={"new_size": 5})
