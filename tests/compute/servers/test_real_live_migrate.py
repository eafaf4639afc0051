"""A real guest migrates between two hosts of one node, whose guests cannot share a tap."""

import pytest

from tests.compute.drivers.rig import COUNTER, assert_counts_on
from tests.compute.factories import (
    attach,
    attach_interface,
    await_console,
    console,
    live_migrate,
    make_server,
    migrations,
    take,
)
from tests.compute.helpers import attachments_path
from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume

# The metadata service answers only to the tap that has the port's name.
ASKER = """
ip route add 169.254.169.252/30 dev eth0
(while sleep 0.5; do
  zone=$(timeout 5 wget -qO- http://169.254.169.254/latest/meta-data/placement/availability-zone)
  echo "IN $zone"
done) >/dev/console 2>&1 &
"""


def on(driver, *marks):
    settings = (f"compute.hosts.host{n}.driver={driver}" for n in (1, 2))
    return pytest.param(driver, marks=[pytest.mark.settings(*settings), *marks])


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("driver", [on("qemu"), on("libvirt", pytest.mark.extended)])
def test_a_guest_keeps_its_network_and_what_was_hot_plugged(real_cloud, guest_image, driver):
    admin = real_cloud.admin
    image = id_in(make_image(admin, guest_image.read_bytes()))
    server = make_server(admin, COUNTER + ASKER, imageRef=image, availability_zone=":host1")
    await_console(admin, server, "IN az1")
    interface = attach_interface(admin, server)
    for zone in ("az2", "az1"):
        live_migrate(admin, server)
        assert migrations(admin, server)[0]["status"] == "completed", admin.messages(id_in(server))
        await_console(admin, server, f"IN {zone}", after=len(console(admin, server)))
    assert_counts_on(lambda: console(admin, server))

    attach(admin, server, volume := make_volume(admin))
    take(admin, server, "pause")
    for _ in range(2):
        assert live_migrate(admin, server)["status"] == "PAUSED"
    assert {each["status"] for each in migrations(admin, server)} == {"completed"}
    for action in ("unpause", "suspend", "resume"):
        take(admin, server, action)
    await_console(admin, server, "IN az1", after=len(console(admin, server)))
    admin.request("DELETE", f"{attachments_path(server)}/{id_in(volume)}")
    admin.wait(volume, "available")
    admin.request("DELETE", interface)
    admin.wait_until_gone(interface)
