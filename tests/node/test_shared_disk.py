"""A disk under several pools is counted once."""

import shutil

import pytest

from skerry.cli.client import Refused
from skerry.core.counters import Account
from skerry.core.fields import GIB
from skerry.storage.disks import DiskUser, divide
from tests.share.factories import make_share
from tests.volume.factories import make_volume

_ONCE_OVER = [
    f"{backend}.max_over_subscription_ratio=1"
    for backend in ("volume.backends.alpha", "share.backends.delta")
]


def user(ratio=1, limit=None):
    return DiskUser("pool", Account("pool", "GiB"), "node", 1, 100, 60, ratio, limit)


@pytest.mark.parametrize(
    ("users", "provisioned", "totals", "rooms"),
    [
        ([user(), user()], [0, 0], [50, 50], [100, 100]),
        ([user(), user()], [70, 10], [50, 50], [20, 20]),
        ([user(20), user(2)], [1000, 20], [50, 50], [800, 80]),
        ([user(limit=10), user(), user()], [4, 0, 0], [10, 45, 45], [6, 96, 96]),
        ([user(limit=150), user(limit=50), user()], [0, 0, 90], [75, 25, 0], [10, 10, 10]),
    ],
)
def test_the_parts_make_one_disk_and_each_may_promise_the_rest(users, provisioned, totals, rooms):
    spaces = list(divide(users, provisioned))
    assert [each.total for each in spaces] == totals
    assert sum(each.free for each in spaces) == pytest.approx(60)
    assert [each.room for each in spaces] == rooms


@pytest.mark.settings(*_ONCE_OVER, "volume.quota.gigabytes=-1", "share.quota.gigabytes=-1")
def test_pools_on_one_disk_neither_report_nor_promise_it_twice(real_cloud):
    admin, disk = real_cloud.admin, shutil.disk_usage(real_cloud.state.path).total / GIB
    listed = [
        *admin.get("/volume/v3/scheduler-stats/get_pools", detail="true"),
        *admin.get("/share/v2/scheduler-stats/pools/detail"),
    ]
    assert 0 < sum(each["capabilities"]["total_capacity_gb"] for each in listed) < disk
    backends = admin.get("/skerry/v1/status")["backends"]
    figures = [each for b in backends for pool in b["pools"] for each in pool["capacity"]]
    totals = [each["total"] for each in figures if each["used"] is not None]
    assert sum(totals) == pytest.approx(disk, abs=0.2)

    most = int(disk * 0.6)
    volume = make_volume(admin, size=most, availability_zone="az1")
    with pytest.raises(Refused, match=f"has no room for {most} GiB"):
        make_share(admin, size=most, availability_zone="az2")
    admin.remove(volume)
    make_share(admin, size=most, availability_zone="az2")
