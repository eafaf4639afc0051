"""Flavors and their access lists."""

from tests.compute.factories import at, make_server
from tests.compute.helpers import FLAVORS, new_flavor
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


def test_a_flavor_has_the_fields_and_the_filters_of_its_version(cloud):
    admin, path = at(cloud.admin, "2.102"), f"{FLAVORS}/{new_flavor(cloud, {'a': 'b'})}"
    view = admin.put(path, flavor={"description": "roomy"})["flavor"]
    assert (view["description"], view["extra_specs"], view["swap"]) == ("roomy", {"a": "b"}, 0)
    assert cloud.admin.get(path).keys() - view.keys() == {"rxtx_factor", "OS-FLV-DISABLED:disabled"}
    assert {each["name"] for each in admin.get(FLAVORS, name="^m1.m")} == {"m1.micro", "m1.medium"}
    assert [each["id"] for each in cloud.admin.get(FLAVORS, name="m1.tiny")] == ["1"]
    admin.refused(400, "GET", f"{FLAVORS}?name=m1.tiny", "2.101")


def test_extra_specs_are_checked_in_novas_namespaces(cloud):
    admin, path = at(cloud.admin, "2.86"), f"{FLAVORS}/{new_flavor(cloud)}/os-extra_specs"
    for name, value in {"hw:cpu_polcy": "shared", "hw:cpu_cores": "0", "trait:A": "yes"}.items():
        assert name in admin.refused(400, "POST", path, extra_specs={name: value})
        assert name in admin.refused(400, "PUT", f"{path}/{name}", **{name: value})
        at(admin, "2.85").post(path, extra_specs={name: value})
    admin.post(path, extra_specs={"hw:cpu_policy": "dedicated", "hw:numa_nodes": 2, "my:own": "x"})
