"""Share servers that cannot be built."""

import pytest

from skerry.cli.client import Refused
from tests.network.factories import make_subnet
from tests.share import factories as make
from tests.share.factories import SHARE_NETWORKS, SHARE_SERVERS


def test_an_incomplete_security_service_fails_the_share_and_keeps_its_server(any_cloud):
    user = any_cloud.demo
    fields = make.isolated(user, make_subnet(user))
    ldap = user.post("/share/v2/security-services", security_service={"type": "ldap"})
    network = f"{SHARE_NETWORKS}/{fields['share_network_id']}"
    user.act(network, "add_security_service", {"security_service_id": ldap["id"]})
    with pytest.raises(Refused, match="The ldap security service has no 'server'"):
        make.make_share(user, **fields)
    any_cloud.run_periodic()
    assert [server["status"] for server in any_cloud.admin.get(SHARE_SERVERS)] == ["error"]


def test_invented_neutron_ids_fail_when_the_server_is_built(cloud):
    invented = {"network_id": "nowhere", "id": "nothing"}
    body = {"share_proto": "NFS", "size": 1} | make.isolated(cloud.demo, invented)
    share = cloud.demo.send("POST", make.SHARES, "2.69", share=body).json()["share"]
    with pytest.raises(Refused, match="Network nowhere could not be found"):
        cloud.demo.wait(f"{make.SHARES}/{share['id']}", "available")


def test_another_projects_network_is_refused_at_once_in_later_versions(cloud):
    theirs = make_subnet(cloud.stranger)
    body = {"share_proto": "NFS", "size": 1} | make.isolated(cloud.demo, theirs)
    assert "could not be found" in cloud.demo.refused(400, "POST", make.SHARES, share=body)
    assert cloud.demo.get(make.SHARES) == cloud.admin.get(SHARE_SERVERS) == []
