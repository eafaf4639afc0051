"""What a guest does when one of its volumes is copied or extended."""

import pytest

from tests.compute.factories import attach, console, make_server, take
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume


def test_a_guest_is_paused_for_a_snapshot_and_left_as_it_was(cloud):
    server_id = id_in(server := make_server(cloud.demo, availability_zone="az1"))
    consumer, hypervisor = cloud.node.volumes.consumers[0], cloud.node.compute.hypervisor("host1")
    with consumer.pause_writes(server_id):
        with consumer.pause_writes(server_id), consumer.pause_writes("gone"):
            pass
        assert hypervisor.power(server_id) == "paused"
    assert hypervisor.power(server_id) == "running"
    take(cloud.demo, server, "pause")
    with consumer.pause_writes(server_id):
        pass
    assert hypervisor.power(server_id) == "paused"


@pytest.mark.settings("compute.shutdown_timeout=3600")
def test_until_a_rescue_guest_runs_it_is_the_servers_own_that_is_paused(cloud):
    server_id = id_in(server := make_server(cloud.demo, availability_zone="az1"))
    cloud.fault("compute.press_power_button")
    cloud.demo.act(server, "rescue")
    assert "has started" in console(cloud.demo, server)
    with cloud.node.volumes.consumers[0].pause_writes(server_id):
        assert cloud.node.compute.hypervisor("host1").power(server_id) == "paused"
    cloud.demo.remove(server)


def test_a_guest_is_told_when_its_volume_grows(cloud):
    attach(cloud.demo, server := make_server(cloud.demo), volume := make_volume(cloud.demo))
    assert cloud.demo.send(
        "POST", f"{volume}/action", "3.42", **{"os-extend": {"new_size": 2}}
    ).is_success
    cloud.settle()
    assert "Disk 4 has grown." in console(cloud.demo, server)
