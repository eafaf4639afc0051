"""Managing and unmanaging share servers."""

import pytest

from skerry.cli.client import Refused
from skerry.share.driver_values import driver_server
from skerry.share.tables import SERVERS
from tests.network.factories import NETWORKS, PORTS
from tests.share import factories as make
from tests.share.factories import SHARE_NETWORKS, SHARE_SERVERS
from tests.support.scenarios import id_in

STANDALONE = (
    'share.backends.alpha.standalone={cidr="192.0.2.0/24",first="192.0.2.9",last="192.0.2.9"}'
)


def test_a_server_needs_its_ports_and_its_security_services(any_cloud):
    admin = any_cloud.admin
    share, server = make.make_hosted_share(any_cloud)
    any_cloud.demo.remove(share)
    body = make.release_server(admin, server)
    (port,) = admin.get(PORTS, device_owner="manila:share")
    admin.remove(f"{PORTS}/{port['id']}")
    assert "has the address 10.0.0.2" in make.why_manage_fails(admin, SHARE_SERVERS, body)
    admin.post(PORTS, port={key: port[key] for key in ("network_id", "fixed_ips", "device_owner")})
    network = f"{SHARE_NETWORKS}/{body['share_network_id']}"
    ldap = admin.post("/share/v2/security-services", security_service={"type": "ldap"})
    admin.act(network, "add_security_service", {"security_service_id": ldap["id"]})
    assert "security services are ldap" in make.why_manage_fails(admin, SHARE_SERVERS, body)
    admin.act(network, "remove_security_service", {"security_service_id": ldap["id"]})
    make.manage(admin, SHARE_SERVERS, body)


def test_the_network_of_a_released_server_is_in_use(cloud):
    share, server = make.make_hosted_share(cloud)
    cloud.demo.remove(share)
    make.release_server(cloud.admin, server)
    network = cloud.demo.get(NETWORKS, name="net")[0]
    cloud.demo.refused(409, "DELETE", f"{NETWORKS}/{network['id']}")


@pytest.mark.settings(STANDALONE)
def test_a_standalone_range_needs_no_ports(any_cloud):
    admin = any_cloud.admin
    share, server = make.make_hosted_share(any_cloud)
    assert make.export_of(admin, share).startswith("192.0.2.9:/")
    with pytest.raises(Refused, match="No address is left"):
        make.make_hosted_share(any_cloud)
    any_cloud.demo.remove(share)
    make.manage(admin, SHARE_SERVERS, make.release_server(admin, server))
    assert admin.get(PORTS) == []


def test_a_start_logs_no_error_for_a_server_that_is_half_released(cloud, caplog):
    share, server = make.make_hosted_share(cloud)
    cloud.demo.remove(share)
    with cloud.paused():
        cloud.admin.act(server, "unmanage")
        with cloud.node.db.read() as tx:
            row = SERVERS.get(tx, id_in(server))
        cloud.node.shares.backend(row.backend).adopting().unmanage_server(driver_server(row))
    cloud.admin.wait_until_gone(server)
    assert [each.message for each in caplog.records if each.levelname == "ERROR"] == []
