"""The image cache, and creating a volume from an image, as the API shows them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.volume.factories import (
    VOLUMES,
    cached,
    extras,
    failure_of,
    in_use,
    latest,
    make_volume,
    pool_of,
    request_volume,
)

pytestmark = pytest.mark.settings("volume.backends.beta.enabled=false")


def copy_method(cloud, image, **fields):
    volume = make_volume(cloud.demo, imageRef=id_in(image), **fields)
    return extras(cloud.demo, volume)["image_route"]


def test_a_volume_takes_its_images_metadata_and_hands_it_on(cloud):
    image = make_image(cloud.demo, name="base", min_ram=64, os_distro="debian")
    volume = make_volume(cloud.demo, imageRef=id_in(image))
    for each in (volume, make_volume(cloud.demo, source_volid=id_in(volume))):
        shown = cloud.demo.get(each)
        wanted = {"image_id": id_in(image), "image_name": "base", "min_ram": "64"}
        assert shown["volume_image_metadata"].items() >= (wanted | {"os_distro": "debian"}).items()
        assert shown["bootable"] == "true"


def test_an_entry_is_a_volume_of_the_service_project_that_can_only_be_deleted(cloud):
    image = make_image(cloud.demo)
    assert [copy_method(cloud, image, size=3), copy_method(cloud, image)] == ["conversion", "cache"]
    (entry,) = (v for v in latest(cloud.admin).get(f"{VOLUMES}/detail", all_tenants=1) if v["name"])
    project = cloud.admin.get(f"/identity/v3/projects/{entry['os-vol-tenant-attr:tenant_id']}")
    assert (project["name"], entry["size"], entry["consumes_quota"]) == ("service", 1, False)
    assert (len(cloud.demo.get(VOLUMES)), in_use(cloud.demo)["gigabytes"]) == (2, 4)
    path = f"{VOLUMES}/{entry['id']}"
    assert "cached image" in cloud.admin.refused(
        400, "POST", f"{path}/action", **{"os-reserve": {}}
    )
    cloud.admin.remove(path)
    assert copy_method(cloud, image) == "conversion"


def test_parallel_first_uses_make_one_entry(cloud):
    image, _ = make_image(cloud.demo), cloud.fault("volume.write_image", fail=False, delay=0.3)
    with ThreadPoolExecutor(10) as threads:
        routes = sorted(threads.map(lambda _: copy_method(cloud, image), range(10)))
    assert routes == ["cache"] * 9 + ["conversion"]
    assert cached(cloud) == [id_in(image)]


def test_hits_do_not_wait_for_each_other(cloud):
    copy_method(cloud, image := make_image(cloud.demo))
    driver, everyone = cloud.node.volumes.driver("alpha"), threading.Barrier(10, timeout=60)
    clone = driver.clone
    driver.clone = lambda *disks: (everyone.wait(), clone(*disks))
    with ThreadPoolExecutor(10) as threads:
        assert set(threads.map(lambda _: copy_method(cloud, image), range(10))) == {"cache"}


@pytest.mark.parametrize("limits", [(2, 0), (0, 2), (0, 0)])
def test_the_least_recently_used_entry_is_evicted(open_cloud, limits):
    keys = ("volume.image_cache.max_count", "volume.image_cache.max_size_gib")
    with open_cloud(*map("{}={}".format, keys, limits), simulate=True) as cloud:
        first, second, third = (make_image(cloud.demo) for _ in range(3))
        for image in (first, second, first, third):
            copy_method(cloud, image)
        kept = (first, third) if any(limits) else (first, second, third)
        assert cached(cloud) == sorted(map(id_in, kept))


def test_an_entry_that_cannot_be_cloned_is_replaced(cloud):
    copy_method(cloud, image := make_image(cloud.demo))
    cloud.fault("volume.clone", times=1)
    assert copy_method(cloud, image) == "conversion"
    assert cached(cloud) == [id_in(image)]
    assert copy_method(cloud, image) == "cache"


def test_a_driver_that_cannot_clone_still_converts(cloud):
    cloud.fault("volume.clone")
    image = make_image(cloud.demo)
    assert [copy_method(cloud, image), copy_method(cloud, image)] == ["conversion"] * 2
    assert cached(cloud) == []


def test_an_entry_is_deleted_after_its_image(cloud):
    copy_method(cloud, image := make_image(cloud.demo))
    cloud.run_periodic()
    assert cached(cloud) == [id_in(image)]
    cloud.demo.remove(image)
    cloud.settle()
    cloud.run_periodic()
    assert cached(cloud) == []


@pytest.mark.settings("volume.image_cache.enabled=false")
def test_the_cache_can_be_off(cloud):
    image = make_image(cloud.demo)
    assert [copy_method(cloud, image), copy_method(cloud, image)] == ["conversion"] * 2
    assert cached(cloud) == []


@pytest.mark.settings("volume.backends.alpha.pools=['pool1', 'pool2']")
def test_a_retry_after_the_image_was_written_succeeds(cloud):
    cloud.fault("volume.extend", times=1)
    volume = make_volume(cloud.demo, imageRef=id_in(image := make_image(cloud.demo)))
    assert pool_of(cloud, volume) == "alpha#pool2"
    assert cloud.demo.get(volume)["volume_image_metadata"]["image_id"] == id_in(image)


def test_an_image_that_is_deactivated_first_fails_the_volume(cloud):
    image = make_image(cloud.demo)
    with cloud.paused():
        volume = request_volume(cloud.demo, imageRef=id_in(image))
        cloud.demo.request("POST", f"{image}/actions/deactivate")
    assert "was deleted or deactivated before it could be copied" in failure_of(cloud, volume)
