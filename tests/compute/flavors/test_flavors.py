"""Flavors and their access lists."""

from tests.compute.factories import make_server
from tests.compute.helpers import FLAVORS
from tests.support.scenarios import id_in


def test_a_private_flavor_is_for_the_projects_that_were_given_it(cloud):
    fields = {
        "name": "own",
        "ram": 64,
        "vcpus": 1,
        "disk": 1,
        "os-flavor-access:is_public": "False",
    }
    flavor = f"{FLAVORS}/{cloud.admin.post(FLAVORS, flavor=fields)['id']}"
    cloud.admin.refused(409, "POST", FLAVORS, flavor=fields)
    cloud.admin.act(flavor, "addTenantAccess", {"tenant": cloud.demo.project_id})
    cloud.admin.post(f"{flavor}/os-extra_specs", extra_specs={"hw:numa_nodes": 1})
    assert cloud.demo.get(f"{flavor}/os-extra_specs") == {"hw:numa_nodes": "1"}
    for path in (flavor, f"{flavor}/os-extra_specs"):
        cloud.stranger.refused(404, "GET", path)
    listed = [
        len(user.get(FLAVORS, is_public="none"))
        for user in (cloud.stranger, cloud.demo, cloud.admin)
    ]
    assert listed == [6, 7, 7]

    server = make_server(cloud.demo, flavorRef=id_in(flavor))
    cloud.admin.remove(flavor)
    assert cloud.demo.get(server)["flavor"]["id"] == id_in(flavor)
