"""A project's limits."""

from tests.compute.helpers import COMPUTE
from tests.network.factories import make_group

LIMITS, NETWORK = f"{COMPUTE}/limits", "/network/v2.0"


def test_limits_count_what_the_network_service_holds(cloud):
    user = cloud.demo
    make_group(user)
    (public,) = user.get(f"{NETWORK}/networks")
    user.post(f"{NETWORK}/floatingips", floatingip={"floating_network_id": public["id"]})
    cloud.admin.put(f"{NETWORK}/quotas/{user.project_id}", quota={"floatingip": 7})
    groups = len(user.get(f"{NETWORK}/security-groups"))
    found = user.get(LIMITS)["absolute"]
    assert (found["totalFloatingIpsUsed"], found["maxTotalFloatingIps"]) == (1, 7)
    assert found["totalSecurityGroupsUsed"] == groups > 0


def test_retired_limits_and_quotas_go(cloud):
    quotas = f"{COMPUTE}/os-quota-sets/{cloud.demo.project_id}"
    for path, name, minor in (
        (LIMITS, "totalFloatingIpsUsed", 36),
        (LIMITS, "maxImageMeta", 39),
        (LIMITS, "maxPersonality", 57),
        (quotas, "fixed_ips", 36),
        (f"{quotas}/defaults", "fixed_ips", 36),
        (f"{quotas}/detail", "injected_files", 57),
        (f"{COMPUTE}/os-quota-class-sets/default", "fixed_ips", 50),
    ):
        replies = (cloud.admin.send("GET", path, f"2.{each}") for each in (minor - 1, minor))
        assert [name in reply.text for reply in replies] == [True, False], (path, name)
    cloud.admin.refused(400, "PUT", quotas, "2.36", quota_set={"fixed_ips": 1})
