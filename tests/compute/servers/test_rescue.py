"""Rescuing a server."""

from tests.compute.factories import at_rest, console, make_server, root_volume, take


def test_a_rescue_guest_boots_before_the_servers_own_disks(cloud):
    root = root_volume(cloud.demo)
    server = make_server(cloud.demo, block_device_mapping_v2=[root])
    assert cloud.demo.act(server, "rescue", {"adminPass": "secret"}) == "secret"
    at_rest(cloud.demo, server)
    assert f"Disk 0 is rescue.\nDisk 1 is {root['uuid']}." in console(cloud.demo, server)
    take(cloud.demo, server, "unrescue")
    assert "rescue" not in console(cloud.demo, server)
    cloud.demo.refused(400, "POST", f"{server}/action", rescue={"rescue_image_ref": "none"})
