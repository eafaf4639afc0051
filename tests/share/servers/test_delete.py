"""Deleting share servers, on request or when they are idle."""

import pytest

from skerry.cli.client import Refused
from tests.network.factories import PORTS
from tests.share import factories as make
from tests.share.factories import SHARE_NETWORKS, SHARE_SERVERS, SHARES
from tests.support.scenarios import id_in


@pytest.mark.settings("share.idle_server_seconds=60")
def test_only_servers_that_hold_nothing_unknown_are_removed_when_idle(cloud):
    (deleted, idle), (released, kept), (moved, imported) = (
        make.make_hosted_share(cloud) for _ in range(3)
    )
    cloud.demo.remove(deleted)
    make.unmanage(cloud.admin, released)
    cloud.demo.remove(moved)
    imported = make.manage(cloud.admin, SHARE_SERVERS, make.release_server(cloud.admin, imported))
    cloud.run_periodic()
    assert cloud.admin.get(idle)["is_auto_deletable"]
    cloud.clock.advance(seconds=61)
    cloud.run_periodic()
    left = {server["id"]: server["is_imported"] for server in cloud.admin.get(SHARE_SERVERS)}
    assert left == {id_in(kept): False, id_in(imported): True}
    network = f"{SHARE_NETWORKS}/{cloud.admin.get(kept)['share_network_id']}"
    assert "not managed" in cloud.demo.refused(409, "DELETE", network)


def test_a_server_with_unknown_shares_is_not_deleted(any_cloud):
    admin = any_cloud.admin
    share, server = make.make_hosted_share(any_cloud)
    body = make.release_share(admin, share)
    with pytest.raises(Refused, match="holds data that is not managed"):
        admin.remove(server)
    assert admin.get(server)["status"] == "active"
    server = make.manage(admin, SHARE_SERVERS, make.release_server(admin, server))
    admin.remove(make.manage(admin, SHARES, body | {"share_server_id": id_in(server)}))
    admin.remove(server)
    assert admin.get(PORTS) == []


def test_a_server_whose_teardown_fails_keeps_its_record_and_its_address(cloud):
    user, admin = cloud.demo, cloud.admin
    fields = make.isolated(user) | {"availability_zone": "az1"}
    server = make.server_of(admin, share := make.make_share(user, **fields))
    user.remove(share)
    cloud.fault("share.delete_server", times=1)
    with pytest.raises(Refused, match="injected fault"):
        admin.remove(server)
    assert make.export_of(user, make.make_share(user, **fields)).startswith("10.0.0.3:")
    admin.remove(server)
    assert len(admin.get(SHARE_SERVERS)) == len(admin.get(PORTS)) == 1
