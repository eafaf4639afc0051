"""Listing and showing hypervisors."""

import re

from tests.compute.factories import at, make_server
from tests.compute.helpers import COMPUTE
from tests.support.scenarios import id_in

HYPERVISORS = f"{COMPUTE}/os-hypervisors"


def test_a_hypervisor_shows_what_its_servers_take(cloud):
    server_id = id_in(make_server(cloud.demo, flavorRef="3", availability_zone="az2"))
    figures = ("running_vms", "vcpus_used", "memory_mb_used", "local_gb_used")
    details = cloud.admin.get(f"{HYPERVISORS}/detail")
    assert [[each[name] for name in figures] for each in details] == [[0] * 4, [1, 2, 4096, 40]]
    totals = cloud.admin.get(f"{HYPERVISORS}/statistics")
    assert (totals["count"], totals["vcpus"]) == (2, sum(each["vcpus"] for each in details))
    (found,) = cloud.admin.get(f"{HYPERVISORS}/t2/servers")
    assert [each["uuid"] for each in found["servers"]] == [server_id]
    listed = at(cloud.admin, "2.75").get(HYPERVISORS, with_servers="true")
    assert [len(each["servers"]) for each in listed] == [0, 1]


def test_hypervisors_are_paged_and_found_by_the_ids_of_their_version(cloud):
    admin = at(cloud.admin, "2.88")
    first = admin.get(HYPERVISORS, limit=1)
    (second,) = admin.get(first["hypervisors_links"][0]["href"])
    assert admin.get(HYPERVISORS, hypervisor_hostname_pattern="t2") == [second]
    view = admin.get(f"{HYPERVISORS}/{second['id']}")
    assert re.search(r"up \d+ days, .* users,  load average: ", view["uptime"])
    assert "vcpus" not in view
    assert view["service"]["id"] == admin.get(f"{COMPUTE}/os-services", host="host2")[0]["id"]
    admin.refused(400, "GET", f"{HYPERVISORS}/2")
    admin.refused(400, "GET", f"{HYPERVISORS}?marker=2")
    admin.refused(404, "GET", f"{HYPERVISORS}/statistics")
    assert cloud.admin.get(f"{HYPERVISORS}/2")["hypervisor_hostname"] == "host2"


def test_a_hypervisor_says_what_it_runs_on(any_cloud):
    view = at(any_cloud.admin, "2.28").get(f"{HYPERVISORS}/1")
    assert view["hypervisor_version"] >= 1_000_000
    assert view["cpu_info"]["model"]
