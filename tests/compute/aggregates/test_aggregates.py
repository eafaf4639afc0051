"""Host aggregates, and what they do to zones and to the scheduler."""

from skerry.image.images.store import ImageStore
from tests.compute.factories import SERVERS, at, make_server, request_server
from tests.compute.helpers import COMPUTE, HOST, new_flavor, new_image

AGGREGATES = f"{COMPUTE}/os-aggregates"


def make_aggregate(cloud, name, *hosts, **metadata):
    path = f"{AGGREGATES}/{cloud.admin.post(AGGREGATES, aggregate={'name': name})['id']}"
    cloud.admin.act(path, "set_metadata", {"metadata": metadata})
    for host in hosts:
        cloud.admin.act(path, "add_host", {"host": host})
    return path


def zones(cloud):
    return [each["zoneName"] for each in cloud.demo.get(f"{COMPUTE}/os-availability-zone")]


def test_an_aggregate_gives_its_hosts_a_zone(cloud, server_request):
    admin, path = cloud.admin, make_aggregate(cloud, "a", "host2", availability_zone="cellar")
    assert zones(cloud) == ["az1", "cellar"]
    cloud.demo.refused(400, "POST", SERVERS, server=server_request | {"availability_zone": "az2"})
    view = admin.get(server := make_server(cloud.demo, availability_zone="cellar"))
    assert (view[HOST], view["OS-EXT-AZ:availability_zone"]) == ("host2", "cellar")

    assert "has servers" in admin.refused(
        409, "POST", f"{path}/action", remove_host={"host": "host2"}
    )
    assert "has servers" in admin.refused(400, "PUT", path, aggregate={"availability_zone": "roof"})
    admin.refused(400, "DELETE", path)
    cloud.demo.remove(server)
    other = make_aggregate(cloud, "b", availability_zone="roof")
    assert "cellar" in admin.refused(409, "POST", f"{other}/action", add_host={"host": "host2"})
    admin.refused(409, "PUT", other, aggregate={"name": "a"})
    admin.act(path, "remove_host", {"host": "host2"})
    admin.remove(path)
    assert zones(cloud) == ["az1", "az2"]


def test_metadata_keeps_hosts_for_flavors_and_for_projects(cloud):
    fast = make_aggregate(cloud, "fast", "host2", disk="ssd, nvme")
    flavor = new_flavor(cloud, {"aggregate_instance_extra_specs:disk": "nvme"})
    servers = [make_server(cloud.demo, flavorRef=flavor) for _ in range(2)]
    assert {cloud.admin.get(server)[HOST] for server in servers} == {"host2"}
    kept = {"filter_tenant_id": cloud.stranger.project_id}
    cloud.admin.act(fast, "set_metadata", {"metadata": kept})
    make_server(cloud.stranger, flavorRef=flavor)
    fault = cloud.demo.get(request_server(cloud.demo, flavorRef=flavor))["fault"]["message"]
    assert "kept for other projects" in fault
    assert "no aggregate with disk=nvme" in fault


def test_images_are_brought_to_the_nodes_of_an_aggregate(cloud, monkeypatch):
    fetched = []
    monkeypatch.setattr(ImageStore, "fetch", lambda _, image_id: fetched.append(image_id))
    path, image = f"{make_aggregate(cloud, 'a', 'host1', 'host2')}/images", {"id": new_image(cloud)}
    for bad in ([], [image, image], [{"id": "none"}]):
        cloud.admin.refused(400, "POST", path, "2.81", cache=bad)
    at(cloud.admin, "2.81").post(path, cache=[image])
    assert fetched == [image["id"]]
