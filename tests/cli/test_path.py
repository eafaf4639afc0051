"""The path through every service, with the unmodified `openstack` command on real drivers."""

import pytest

from skerry.cli.client import until
from skerry.cli.demo import tour
from skerry.node.credentials import MEMBER_CLOUD
from tests.compute.factories import await_console
from tests.support.clients import User
from tests.support.openstack import OpenStack


@pytest.mark.slow
def test_a_guest_boots_from_a_volume_writes_to_a_share_and_shuts_down(
    real_skerry, guest_image, tmp_path
):
    openstack, user = OpenStack(real_skerry), User(User.auth_of(real_skerry.state, MEMBER_CLOUD))

    def wait(noun, name, status):
        until(lambda: openstack.json(f"{noun} show {name}")["status"] == status, status)

    def console_with(mark, after=0):
        (guest,) = user.get("/compute/v2.1/servers")
        # Polling with the command would take a core from the guest.
        awaited = await_console(user, f"/compute/v2.1/servers/{guest['id']}", mark, after)
        text = openstack("console log show guest")[after:]
        assert text.startswith(awaited)
        return text

    openstack("image create debian --disk-format qcow2 --file", guest_image)
    openstack("network create net")
    openstack("subnet create sub --network net --subnet-range 10.1.0.0/24")
    openstack("share network create --name sn --neutron-net-id net --neutron-subnet-id sub")
    openstack("share create NFS 1 --name files --share-type isolated --share-network sn --wait")
    openstack("share access create files ip 10.1.0.0/24 --wait")
    export = openstack.json("share export location list files")[0]["Path"]
    openstack("volume create root --image debian --size 1")
    wait("volume", "root", "available")

    script = tmp_path / "user_data"
    script.write_text(tour.user_data(export, "hello"))
    openstack(
        "server create guest --flavor m1.micro --volume root --network net --user-data", script
    )
    assert "GUEST-IP 10.1.0." in console_with("TOUR-BEAT")
    url = f"nfs://{export.replace(':', '')}/hello?version=4"
    assert real_skerry.run("net", "exec", "net", "--", "nfs-cat", url) == "hello\n"

    openstack("server stop guest")
    wait("server", "guest", "SHUTOFF")
    stopped_at = len(console_with("GUEST-CLEAN"))
    openstack("server start guest")
    assert "TOUR-KEPT hello" in console_with("TOUR-BEAT", stopped_at)

    real_skerry.stop()
    real_skerry.start()
    console_with("TOUR-BEAT", len(openstack("console log show guest")))
    since_boot = console_with("TOUR-BEAT", stopped_at)
    assert "TOUR-ERROR" not in since_boot
    assert since_boot.count("TOUR-WROTE") == 1

    openstack("server delete guest --wait")
    openstack("volume delete root")
    openstack("share delete files --wait")
    openstack("share network delete sn --wait")
    openstack("network delete net")
    openstack("image delete debian")
    assert real_skerry.run("check") == "Findings: none.\n"
    real_skerry.down()
    assert tour.leftovers(real_skerry.state.path) == []
