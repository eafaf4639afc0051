"""The policies and the rules of server groups."""

import pytest

from tests.compute.factories import SERVERS, at
from tests.compute.helpers import COMPUTE, server_hosts

GROUPS = f"{COMPUTE}/os-server-groups"


@pytest.mark.settings("compute.hosts.host1.ram_mib=600", "compute.hosts.host2.ram_mib=4000")
@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ({"policy": "soft-affinity"}, "111222"),
        ({"policy": "soft-anti-affinity"}, "122121"),
        ({"policy": "anti-affinity", "rules": {"max_server_per_host": 2}}, "1221--"),
    ],
)
def test_a_policy_outweighs_free_memory(cloud, server_request, group, expected):
    user = at(cloud.demo, "2.71")
    group_id = user.post(GROUPS, server_group={"name": "g"} | group)["id"]
    hints = {"os:scheduler_hints": {"group": group_id}}
    first = user.post(SERVERS, server=server_request | {"availability_zone": "az1"}, **hints)
    user.post(SERVERS, server=server_request | {"min_count": 5}, **hints)
    assert "".join((host or "-")[-1] for host in server_hosts(cloud)) == expected
    assert user.get(f"{SERVERS}/{first['id']}")["server_groups"] == [group_id]


def test_a_group_has_the_form_of_its_version(cloud):
    user, soft = cloud.demo, {"name": "g", "policies": ["soft-affinity"]}
    user.refused(400, "POST", GROUPS, "2.14", server_group=soft)
    user.refused(400, "POST", GROUPS, "2.64", server_group=soft)
    ruled = {"name": "g", "policy": "affinity", "rules": {"max_server_per_host": 2}}
    assert "anti-affinity" in user.refused(400, "POST", GROUPS, "2.64", server_group=ruled)
    at(user, "2.15").post(GROUPS, server_group=soft)
    (view,) = at(user, "2.64").get(GROUPS)
    assert (view["policy"], view["rules"], view["project_id"]) == (
        "soft-affinity",
        {},
        user.project_id,
    )
    user.refused(403, "GET", f"{GROUPS}?all_projects=1")
