"""Adding and replacing the security services of a share network that is in use."""

import pytest

from skerry.cli.client import Refused
from tests.share import factories as make
from tests.share.directories import KERBEROS, LDAP, WINDOWS
from tests.share.factories import SECURITY_SERVICES, SHARE_SERVERS, make_security_service
from tests.support.scenarios import id_in

ADD, UPDATE = "add_security_service", "update_security_service"


def in_use(user, *services, **fields):
    """Return a share, and its share network."""
    fields = make.secured(user, None, *services) | fields
    return make.make_share(user, **fields), make.network_of(fields)


def attached(user, network):
    return [each["id"] for each in user.get(SECURITY_SERVICES, share_network_id=id_in(network))]


def test_a_change_needs_a_check_of_that_very_change(cloud):
    user = cloud.demo
    share, network = in_use(user)
    action = f"{network}/action"
    first, second = ({"security_service_id": make_security_service(user, KERBEROS)} for _ in "12")
    user.refused(403, "POST", action, "2.62", **{ADD: first})
    assert make.is_compatible(user, network, ADD, second)
    assert "needs a check first" in user.refused(400, "POST", action, **{ADD: first})
    user.put(f"{SECURITY_SERVICES}/{second['security_service_id']}", security_service={"user": "x"})
    assert "needs a check first" in user.refused(400, "POST", action, **{ADD: second})

    assert make.is_compatible(user, network, ADD, first)
    with cloud.hanging("share.join"):
        assert user.act(network, ADD, first)["status"] == "network_change"
        with pytest.raises(Refused, match="is network_change"):
            make.request_share(user, share_type="isolated", share_network_id=id_in(network))
    user.wait(network, "active")
    assert attached(user, network) == [first["security_service_id"]]
    assert make.export_of(user, share).partition(":")[0].endswith(".lab.example")
    user.refused(403, "POST", action, remove_security_service=first)


def test_a_check_looks_at_its_request(cloud):
    user = cloud.demo
    _, network = in_use(user, WINDOWS)
    (old,), action = attached(user, network), f"{network}/action"
    ldap, same = make_security_service(user, LDAP), make_security_service(user, WINDOWS)
    for status, check, body in [
        (400, ADD, {}),
        (400, ADD, {"security_service_id": "unknown"}),
        (400, ADD, {"security_service_id": make_security_service(cloud.stranger, LDAP)}),
        (400, ADD, {"security_service_id": ldap, "reset_operation": "perhaps"}),
        (409, ADD, {"security_service_id": same}),
        (409, UPDATE, {"current_service_id": old, "new_service_id": ldap}),
        (409, UPDATE, {"current_service_id": same, "new_service_id": old}),
    ]:
        user.refused(status, "POST", action, **{f"{check}_check": body})

    elsewhere = make_security_service(user, WINDOWS | {"domain": "other.example"})
    body = {"current_service_id": old, "new_service_id": elsewhere}
    assert not make.is_compatible(user, network, UPDATE, body)
    assert "cannot move to other.example" in user.messages(id_in(network))[0]
    assert "failed the check" in user.refused(400, "POST", action, **{UPDATE: body})
    assert "hosts_check_result" not in user.act(network, f"{UPDATE}_check", body)
    assert cloud.admin.act(network, f"{UPDATE}_check", body)["hosts_check_result"] == {
        "skerry@alpha": False
    }


def test_a_failed_check_stands_until_it_is_reset(cloud):
    user = cloud.demo
    share, network = in_use(user, share_proto="CIFS")
    rule = make.allow(user, share, "alice", kind="user")
    body = {"security_service_id": make_security_service(user, WINDOWS)}
    assert not make.is_compatible(user, network, ADD, body)
    assert "First revoke the rules" in user.messages(id_in(network))[0]
    make.deny(user, share, rule)
    assert not make.is_compatible(user, network, ADD, body)
    make.change_network(user, network, ADD, body)
    assert make.allow(user, share, "alice", kind="user")["access_key"] is None


@pytest.mark.parametrize("replaces", [False, True])
def test_a_change_that_one_server_cannot_follow_is_taken_back_on_all(cloud, replaces):
    user, admin = cloud.demo, cloud.admin
    share, network = in_use(user, *[KERBEROS] * replaces)
    second = {"share_type": "isolated", "share_network_id": id_in(network)}
    shares = [share, make.make_share(user, **second, availability_zone="az2")]
    before = attached(user, network), [make.export_of(user, each) for each in shares]
    new = make_security_service(user, KERBEROS)
    action, body = ADD, {"security_service_id": new}
    if replaces:
        action, body = UPDATE, {"current_service_id": before[0][0], "new_service_id": new}

    cloud.fault("share.join", times=1)
    make.change_network(user, network, action, body)
    cloud.settle()
    assert (attached(user, network), [make.export_of(user, each) for each in shares]) == before
    servers = admin.get(SHARE_SERVERS)
    assert [each["status"] for each in servers] == ["active", "active"]
    assert len([text for each in servers for text in user.messages(each["id"])]) == 1


def test_a_tenant_mends_a_service_that_no_server_could_join(cloud):
    user = cloud.demo
    fields = make.secured(user, None, WINDOWS | {"password": None})
    with pytest.raises(Refused, match="has no 'password'"):
        make.make_share(user, **fields)
    (old,) = attached(user, network := make.network_of(fields))
    body = {"current_service_id": old, "new_service_id": make_security_service(user, WINDOWS)}
    user.act(network, UPDATE, body)
    make.make_share(user, **fields)


def test_a_server_is_managed_only_onto_its_own_domain(cloud):
    admin = cloud.admin
    share, network = in_use(cloud.demo, WINDOWS)
    server = make.server_of(admin, share)
    released = make.release_share(admin, share)
    body = make.release_server(admin, server)
    service = f"{SECURITY_SERVICES}/{attached(admin, network)[0]}"
    admin.put(service, security_service={"domain": "other.example"})
    assert "is in the domain office.example" in make.why_manage_fails(admin, SHARE_SERVERS, body)
    admin.put(service, security_service={"domain": "Office.Example.", "password": None})
    released["share_server_id"] = id_in(make.manage(admin, SHARE_SERVERS, body))
    make.manage(admin, make.SHARES, released)
