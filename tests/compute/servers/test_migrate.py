"""Cold migration."""

from tests.compute.factories import (
    make_server,
    take,
)
from tests.compute.helpers import HOST, MIGRATIONS
from tests.network.factories import PORTS
from tests.support.scenarios import id_in


def test_a_server_migrates_between_zones_unless_it_asked_for_one(cloud):
    source = cloud.admin.get(free := make_server(cloud.demo))
    cloud.demo.refused(403, "POST", f"{free}/action", migrate=None)
    take(cloud.admin, free, "migrate")
    moved = cloud.admin.get(free)
    assert {source[HOST], moved[HOST]} == {"host1", "host2"}
    assert moved["OS-EXT-AZ:availability_zone"] != source["OS-EXT-AZ:availability_zone"]
    assert moved["addresses"] == source["addresses"]
    (port,) = cloud.demo.get(PORTS, device_id=id_in(free))
    assert port["device_owner"] == f"compute:{moved['OS-EXT-AZ:availability_zone']}"
    (migration,) = cloud.admin.get(MIGRATIONS, host=moved[HOST], status="finished")
    assert migration["source_compute"] == source[HOST]
    take(cloud.demo, free, "revertResize")
    assert cloud.admin.get(free)[HOST] == source[HOST]

    bound = make_server(cloud.demo, availability_zone="az1")
    assert "not in zone az1" in cloud.admin.refused(400, "POST", f"{bound}/action", migrate=None)


def test_from_2_56_an_administrator_names_the_host(cloud):
    source = cloud.admin.get(server := make_server(cloud.demo))[HOST]
    (other,), path = {"host1", "host2"} - {source}, f"{server}/action"
    for version, host in (("2.55", other), ("2.56", source), ("2.56", "nowhere")):
        cloud.admin.refused(400, "POST", path, version, migrate={"host": host})
    manager = cloud.new_user("manager", cloud.demo.project_id)
    manager.refused(403, "POST", path, "2.56", migrate={"host": other})
    cloud.admin.send("POST", path, "2.56", migrate={"host": other, "shutdown_type": "HARD"})
    assert cloud.admin.wait(server, "VERIFY_RESIZE")[HOST] == other
