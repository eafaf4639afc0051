"""Changing a rule's level, and snapshots that inherit their share's rules."""

import pytest

from skerry.cli.client import Refused
from tests.share import factories as make
from tests.support.scenarios import id_in


def inheriting_share(cloud, **fields):
    specs = {"snapshot_inherit_share_access_support": True, "replication_type": "readable"}
    kind = make.make_type(cloud.admin, **specs)
    return make.make_share(cloud.demo, share_type=kind, availability_zone="az1", **fields)


def test_rules_reach_replicas_and_snapshots_as_they_change(cloud):
    """The audit compares what each instance of the share and the snapshots enforces."""
    user, share = cloud.demo, inheriting_share(cloud)
    first = make.allow(user, share, "10.0.0.1")
    snapshot, replica = make.make_snapshot(user, share), make.make_replica(user, share)
    second = make.allow(user, share, "10.0.0.2")
    assert make.change_level(user, second, "ro")["access_level"] == "ro"
    assert cloud.audit().findings == []
    make.deny(user, share, first)
    user.act(replica, "promote")
    assert cloud.audit().findings == []
    rule = {"access_type": "ip", "access_to": "10.0.0.3"}
    assert id_in(share) in user.refused(400, "POST", f"{snapshot}/action", allow_access=rule)


def test_a_rule_whose_change_fails_admits_nobody(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo)
    rule = make.allow(user, share, "10.0.0.1")
    cloud.fault("share.allow")
    with pytest.raises(Refused, match="is error"):
        make.change_level(user, rule, "ro")
    kinds = [item.kind for item in cloud.node.shares.pools.inventory()]
    assert not [kind for kind in kinds if "10.0.0.1" in kind]


def test_access_to_a_share_in_error_changes_from_2_74(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo)
    rule = make.allow(user, share, "10.0.0.1")
    cloud.admin.act(share, "reset_status", {"status": "error"})
    user.refused(400, "POST", f"{share}/action", "2.73", deny_access={"access_id": rule["id"]})
    make.deny(user, share, rule)


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["NFS", "CIFS"])
def test_a_client_sees_each_change_on_the_share_and_its_snapshot(real_cloud, add_client, protocol):
    user, client = real_cloud.demo, add_client()
    share = inheriting_share(real_cloud, share_proto=protocol)
    to, kind = (client.ip, "ip") if protocol == "NFS" else ("alice", "user")
    earlier = make.make_snapshot(user, share)
    rule = make.allow(user, share, to, kind=kind)
    exports = [make.export_of(user, share)]
    exports += [
        user.get(f"{each}/export-locations")[0]["path"]
        for each in (earlier, make.make_snapshot(user, share))
    ]
    login = rule["access_key"] and (to, rule["access_key"])
    assert [client.access(each, login) for each in exports] == ["rw", "ro", "ro"]
    for level in ("ro", "rw"):
        make.change_level(user, rule, level)
        assert client.access(exports[0], login) == level
    make.deny(user, share, rule)
    assert [client.access(each, login) for each in exports] == [None, None, None]
