"""Which pool a volume gets, and that no pool is overfilled."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from skerry.cli.client import Refused
from skerry.core.errors import Invalid
from skerry.host.machine import DiskSpace
from tests.support.scenarios import id_in
from tests.volume.factories import (
    API,
    UNEQUAL_BACKENDS,
    backend_settings,
    failure_of,
    make_snapshot,
    make_type,
    make_volume,
    pool_of,
    provisioned,
    request_snapshot,
    request_volume,
)

ONLY_ALPHA = "volume.backends.beta.enabled=false"


def create_twenty_at_once(cloud):
    """Return how many became available."""
    user = cloud.demo
    with ThreadPoolExecutor(20) as threads:
        volumes = list(threads.map(lambda _: request_volume(user, size=1), range(20)))
    cloud.settle()
    statuses = [user.get(volume)["status"] for volume in volumes]
    for volume, status in zip(volumes, statuses, strict=True):
        assert status == "available" or "no room for 1 GiB" in failure_of(cloud, volume)
    return statuses.count("available")


@pytest.mark.settings(*backend_settings("alpha", 6), *backend_settings("beta", 4))
def test_twenty_parallel_creates_into_room_for_ten(cloud_on_each_database):
    cloud_on_each_database.fault("volume.create", fail=False, delay=0.5)
    assert create_twenty_at_once(cloud_on_each_database) == 10
    assert provisioned(cloud_on_each_database) == {"alpha": 6, "beta": 4}


@pytest.mark.settings(*backend_settings("alpha", 10), ONLY_ALPHA)
def test_twenty_parallel_creates_into_a_real_pool_for_ten(real_cloud):
    assert create_twenty_at_once(real_cloud) == 10
    assert len(list(real_cloud.node.volumes.pools.inventory())) == 10


@pytest.mark.settings(*UNEQUAL_BACKENDS)
def test_the_pool_with_most_room_wins_among_those_that_pass(cloud):
    def placed(**fields):
        return pool_of(cloud, make_volume(cloud.demo, **fields)).partition("#")[0]

    assert placed(availability_zone="az2") == "beta"
    assert placed(volume_type=make_type(cloud, {"capabilities:storage_protocol": "NBD"})) == "beta"
    assert placed(volume_type=make_type(cloud, total_capacity_gb="<= 60")) == "beta"
    assert [placed(size=60), placed(size=20), placed(size=20)] == ["alpha", "beta", "alpha"]
    hopeless = request_volume(cloud.demo, volume_type=make_type(cloud, colour="red"))
    assert "does not offer colour=red (2)" in failure_of(cloud, hopeless)
    (message,) = cloud.demo.send("GET", f"{API}/messages", "3.3").json()["messages"]
    assert message["resource_uuid"] == id_in(hopeless)


@pytest.mark.settings(*backend_settings("alpha", 100, 2), ONLY_ALPHA)
def test_thin_volumes_may_reach_the_ratio_exactly_and_thick_ones_ignore_it(cloud):
    thick = make_type(cloud, {"provisioning:type": "thick"})
    assert "no room" in failure_of(cloud, request_volume(cloud.demo, size=101, volume_type=thick))
    assert "no room" in failure_of(cloud, request_volume(cloud.demo, size=201))
    make_volume(cloud.demo, size=200)


@pytest.mark.settings(*backend_settings("alpha", 100, reserved_percentage=40), ONLY_ALPHA)
def test_extends_and_snapshots_ask_for_what_they_add(cloud):
    cloud.demo.act(volume := make_volume(cloud.demo, size=50), "os-extend", {"new_size": 55})
    cloud.settle()
    growth = {"os-extend": {"new_size": 61}}
    assert "no room for 6 GiB" in cloud.demo.refused(400, "POST", f"{volume}/action", **growth)
    with pytest.raises(Refused, match="no room for 55 GiB"):
        request_snapshot(cloud.demo, volume)
    assert provisioned(cloud) == {"alpha": 55}


def test_a_pool_of_unknown_size_ranks_last(cloud):
    backends = cloud.node.volumes.pools.backends
    backends["alpha"].driver.space = lambda pool: (None, None)
    backends["beta"].driver.space = lambda pool: DiskSpace(1, 1)
    cloud.node.stats_pollers.refresh()
    placed = [pool_of(cloud, make_volume(cloud.demo, size=15)) for _ in range(2)]
    assert placed == ["beta#pool1", "alpha#pool1"]
    (alpha, _) = cloud.admin.get(f"{API}/scheduler-stats/get_pools", detail="true")
    assert alpha["capabilities"]["free_capacity_gb"] == "unknown"


@pytest.mark.settings(*UNEQUAL_BACKENDS)
def test_a_copy_stays_on_its_sources_back_end_if_that_has_room(cloud):
    volume = make_volume(cloud.demo, size=10, availability_zone="az2")
    snapshot = make_snapshot(cloud.demo, volume)
    sources = ({"source_volid": id_in(volume)}, {"snapshot_id": id_in(snapshot)})
    for source in sources:
        assert pool_of(cloud, make_volume(cloud.demo, size=10, **source)) == "beta#pool1"
    for source in sources:
        assert "no room for 11" in failure_of(cloud, request_volume(cloud.demo, size=11, **source))


@pytest.mark.settings(*UNEQUAL_BACKENDS)
def test_a_failed_pool_is_cleared_and_the_next_is_tried(cloud):
    cloud.fault("volume.extend", backend="alpha")  # By then the disk is there.
    volume = make_volume(cloud.demo, size=5)  # It would fail on seeing `error`.
    assert cloud.demo.get(volume)["availability_zone"] == "az2"
    assert provisioned(cloud) == {"alpha": 0, "beta": 5}
    assert list(cloud.node.volumes.pools.backends["alpha"].driver.inventory()) == []
    told = [event["event_type"] for event in cloud.demo.get("/skerry/v1/events")]
    assert told == ["volume.create.start", "volume.create.end"]


@pytest.mark.parametrize(("setting", "attempts"), [([], 3), (["volume.max_attempts=1"], 1)])
def test_attempts_are_bounded(open_cloud, setting, attempts):
    pools = "volume.backends.alpha.pools=['pool1', 'pool2', 'pool3', 'pool4']"
    with open_cloud(pools, *setting, simulate=True) as cloud:
        cloud.fault("volume.create", times=10)
        assert "injected fault failed volume.create" in failure_of(
            cloud, request_volume(cloud.demo)
        )
        assert cloud.admin.get("/skerry/v1/faults")[0]["times"] == 10 - attempts


@pytest.mark.settings(*UNEQUAL_BACKENDS, "volume.scheduler_weighers=['AllocatedCapacityWeigher']")
def test_the_weighers_are_configuration(cloud):
    assert len({pool_of(cloud, make_volume(cloud.demo)) for _ in range(2)}) == 2
    with pytest.raises(Invalid, match="filter 'MoodFilter' is not installed"):
        cloud.restart("volume.scheduler_filters=['MoodFilter']")
    cloud.restart("volume.scheduler_filters=['CapacityFilter']")
    make_volume(cloud.demo, volume_type=make_type(cloud, colour="red"))
