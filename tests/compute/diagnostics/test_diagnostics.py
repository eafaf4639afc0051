"""A server's diagnostics. What real guests report is in `servers/test_real_guests.py`."""

from tests.compute.factories import at, attach, make_server, take
from tests.volume.factories import make_volume


def test_each_device_is_reported_while_the_guest_runs(cloud):
    attach(cloud.demo, server := make_server(cloud.demo, flavorRef="3"), make_volume(cloud.demo))
    view = at(cloud.admin, "2.48").get(path := f"{server}/diagnostics")
    assert [view[f"num_{kind}"] for kind in ("cpus", "disks", "nics")] == [2, 2, 1]
    ((address,),) = cloud.demo.get(server)["addresses"].values()
    assert view["nic_details"][0]["mac_address"] == address["OS-EXT-IPS-MAC:mac_addr"]
    assert {"cpu1_time", "disk1_read", "memory"} < cloud.admin.get(path).keys()
    take(cloud.demo, server, "os-stop")
    cloud.admin.refused(409, "GET", path)
