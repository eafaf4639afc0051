"""Testing code that uses OpenStack. Installing Skerry gives pytest the fixtures.

usage: pytest test_client.py
"""

import openstack
import pytest


def make_volume(cloud, size):
    """The code under test. It must leave no broken volume behind."""
    volume = cloud.block_storage.create_volume(size=size)
    try:
        return cloud.block_storage.wait_for_status(volume, "available", interval=0.1, wait=60)
    except openstack.exceptions.ResourceFailure:
        cloud.block_storage.delete_volume(volume)
        cloud.block_storage.wait_for_delete(volume, interval=0.1, wait=60)
        raise


def test_a_failed_volume_is_removed(shared_skerry_cloud):
    shared_skerry_cloud.fail("volume.create")
    cloud = openstack.connect()
    with pytest.raises(openstack.exceptions.ResourceFailure):
        make_volume(cloud, size=1)
    assert list(cloud.block_storage.volumes(status="error")) == []


def test_a_slow_volume_is_waited_for(shared_skerry_cloud):
    shared_skerry_cloud.delay("volume.create", 0.5)
    assert make_volume(openstack.connect(), size=2).status == "available"


@pytest.mark.skerry("volume.quota.gigabytes=1")
def test_a_refusal_is_passed_on(skerry_cloud):
    with pytest.raises(openstack.exceptions.HttpException, match="Quota exceeded"):
        make_volume(openstack.connect(), size=2)
