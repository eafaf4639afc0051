"""External, shared and provider networks."""

import pytest

from tests.network.factories import NETWORKS, PORTS, make_port, public_subnet


def test_an_external_network_is_listed_but_takes_no_tenant_port(cloud):
    cloud.demo.refused(403, "POST", NETWORKS, network={"router:external": "True"})
    network = cloud.admin.post(NETWORKS, network={"router:external": "<is> True"})
    assert network["id"] in [each["id"] for each in cloud.demo.get(NETWORKS)]
    cloud.demo.refused(404, "POST", PORTS, port={"network_id": network["id"]})
    cloud.demo.refused(403, "PUT", f"{NETWORKS}/{network['id']}", network={"name": "mine"})


def test_a_network_stays_shared_while_others_use_it(cloud):
    make_port(cloud.demo, public := public_subnet(cloud.demo))
    path = f"{NETWORKS}/{public['network_id']}"
    assert "'shared'" in cloud.admin.refused(409, "PUT", path, network={"shared": False})
    assert "exported" in cloud.admin.refused(409, "DELETE", path)


@pytest.mark.settings("network.providers.lan=br0")
def test_a_provider_serves_one_network(cloud):
    flat = {"provider:network_type": "flat", "provider:physical_network": "lan"}
    cloud.demo.refused(403, "POST", NETWORKS, network=flat)
    unknown = flat | {"provider:physical_network": "wan"}
    assert "providers: lan" in cloud.admin.refused(400, "POST", NETWORKS, network=unknown)
    cloud.admin.refused(400, "POST", NETWORKS, network=flat | {"provider:segmentation_id": 7})
    assert cloud.admin.post(NETWORKS, network=flat).items() >= flat.items()
    cloud.admin.refused(409, "POST", NETWORKS, network=flat)
