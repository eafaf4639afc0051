"""The older volume actions that attach and detach."""

import pytest

from tests.volume.disks import WRITE, qemu_io, target_processes
from tests.volume.factories import CONNECTOR, make_volume


@pytest.mark.settings("volume.backends.alpha.target_address=127.0.0.2")
def test_the_older_actions_connect_on_the_configured_address(real_cloud):
    user, volume = real_cloud.demo, make_volume(real_cloud.demo, availability_zone="az1")

    def status_after(action, body=None):
        user.act(volume, action, body)
        return user.get(volume)["status"]

    assert status_after("os-reserve") == "attaching"
    details = user.act(volume, "os-initialize_connection", {"connector": CONNECTOR})["data"]
    assert details["target_portal"].startswith("127.0.0.2:")
    assert (
        status_after("os-attach", {"host_name": "outsider", "mountpoint": "/dev/sdb"}) == "in-use"
    )
    qemu_io(details, WRITE)
    assert status_after("os-begin_detaching") == "detaching"
    assert status_after("os-roll_detaching") == "in-use"
    user.act(volume, "os-terminate_connection", {"connector": CONNECTOR})
    assert (status_after("os-detach"), target_processes(real_cloud)) == ("available", [])
