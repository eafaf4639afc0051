"""A share server in a Windows domain, whose controller is Samba's own."""

import os
import re

import pytest

from skerry.cli.client import Refused, until
from skerry.core.errors import DriverError
from skerry.host import programs
from tests.share import factories as make
from tests.share.directories import ADDRESS, USER_PASSWORD, WINDOWS, DomainController
from tests.share.file_clients import client_on_network, server_processes, smbclient, subvolume_of
from tests.support.scenarios import id_in

pytestmark = pytest.mark.usefixtures("secrets_are_kept")
ALICE, BERTHA, CAROL = ((f"HEADOFFICE\\{x}", USER_PASSWORD) for x in ("alice", "bertha", "carol"))


def acl_of(host, export, name, *options):
    command = ("smbcacls", "--configfile", "/dev/null", export, name, "--user", "%".join(ALICE))
    return programs.run(*host.enter, *command, *options)


def delete_with_server(cloud, share):
    server = make.server_of(cloud.admin, share)
    cloud.demo.remove(share)
    cloud.admin.remove(server)
    return server


@pytest.mark.slow
def test_a_server_joins_serves_the_domain_and_leaves(real_cloud, subnet, tmp_path):
    cloud, user, controller = real_cloud, real_cloud.demo, DomainController(tmp_path / "dc")
    with controller.serving(cloud, subnet), client_on_network(cloud, subnet["network_id"]) as host:
        fields = make.secured(user, subnet, WINDOWS | {"password": "not the password"})
        with pytest.raises(Refused, match="sign-in of Administrator: wrong password"):
            make.make_share(user, share_proto="CIFS", **fields)
        make.replace_service(user, fields, WINDOWS)
        share = make.make_share(user, share_proto="CIFS", **fields)
        export, by_name = (each["path"] for each in user.get(f"{share}/export_locations"))
        assert len(controller.computers()) == 1

        assert make.allow(user, share, "alice", kind="user")["access_key"] is None
        sales = make.allow(user, share, "Sales Team@office.example", "ro", kind="user")
        with pytest.raises(Refused, match="has no user or group named 'mallory'"):
            make.allow(user, share, "mallory", kind="user")
        logins = (ALICE, BERTHA, CAROL, (ALICE[0], "not hers"), None)
        assert [host.access(export, each) for each in logins] == ["rw", "ro", None, None, None]
        controller.run("kinit", "alice", stdin=USER_PASSWORD)
        with_ticket = ("--use-kerberos=required", "--use-krb5-ccache=/run/tickets")
        controller.run("smbclient", "-s", "/dev/null", *with_ticket, by_name, "-c", "mkdir new")

        (foreign := subvolume_of(cloud, share) / "foreign").mkdir(mode=0o700)
        os.chown(foreign, 1234, 1234)
        host.write(export, "foreign/file", "for all", ALICE)
        host.write(export, "private", "for alice", ALICE)
        acl_of(host, export, "private", "--set", f"ACL:{ALICE[0]}:ALLOWED/0/FULL")
        assert f"OWNER:{ALICE[0]}" in (acl := acl_of(host, export, "private"))

        with pytest.raises(Refused, match=r"No domain controller .* can be reached"):
            make.replace_service(user, fields, WINDOWS | {"dns_ip": "127.0.0.1"})
        make.replace_service(user, fields, WINDOWS | {"server": "dc.office.example"})
        assert host.read(export, "private", ALICE) == "for alice"

    cloud.down()
    assert server_processes(cloud, "winbindd") == []
    cloud.restart()  # The controller is still away, as it is if it is one of the cloud's guests.
    with controller.serving(cloud, subnet), client_on_network(cloud, subnet["network_id"]) as host:
        until(lambda: host.access(export, ALICE) == "rw", "the server to find its controller", 120)
        assert acl_of(host, export, "private") == acl
        assert host.read(export, "foreign/file", BERTHA) == "for all"
        with pytest.raises(DriverError, match="ACCESS_DENIED"):
            host.read(export, "private", BERTHA)
        make.deny(user, share, sales)
        assert host.access(export, BERTHA) is None
        assert user.messages(id_in(delete_with_server(cloud, share))) == []
        assert controller.computers() == set()


@pytest.mark.extended
def test_a_server_outlasts_its_controller(real_cloud, subnet, tmp_path):
    user = real_cloud.demo
    with DomainController(tmp_path / "dc").serving(real_cloud, subnet):
        share = make.make_share(user, share_proto="CIFS", **make.secured(user, subnet, WINDOWS))
        rule = make.allow(user, share, "alice", kind="user")
    make.deny(user, share, rule)
    with pytest.raises(Refused, match=r"No domain controller .* to look up 'bertha'"):
        make.allow(user, share, "bertha", kind="user")
    (message,) = user.messages(id_in(delete_with_server(real_cloud, share)))
    assert "is left in office.example" in message
    assert "No domain controller" in message


@pytest.mark.extended
def test_acls_hold_in_previous_versions_and_on_another_server(
    real_cloud, subnet, add_client, tmp_path
):
    user, host = real_cloud.demo, add_client(subnet["network_id"])
    with DomainController(tmp_path / "dc").serving(real_cloud, subnet) as controller:
        controller.tool("ou", "add", "OU=Files")
        fields = make.secured(user, subnet, WINDOWS | {"ou": "Files"})
        share = make.make_replicated(real_cloud, share_proto="CIFS", **fields)
        make.allow(user, share, "Domain Users", kind="user")
        host.write(export := make.export_of(user, share), "private", "for alice", ALICE)
        acl_of(host, export, "private", "--set", f"ACL:{ALICE[0]}:ALLOWED/0/FULL")
        acl = acl_of(host, export, "private")
        make.make_snapshot(user, share)
        listed = programs.run(*host.enter, *smbclient(export, ALICE), "-c", "allinfo private")
        earlier = f"{re.findall(r'@GMT-[0-9.-]+', listed)[0]}/private"
        assert host.read(export, earlier, ALICE) == "for alice"
        with pytest.raises(DriverError, match="ACCESS_DENIED"):
            host.read(export, earlier, BERTHA)

        user.act(make.make_replica(user, share, availability_zone="az2"), "promote")
        real_cloud.settle()
        moved = make.export_of(user, share)
        assert moved != export
        assert acl_of(host, moved, "private") == acl
        with pytest.raises(DriverError, match="ACCESS_DENIED"):
            host.read(moved, "private", BERTHA)
        assert controller.tool("computer", "list", "--full-dn").count(",OU=Files,") == 2


@pytest.mark.extended
def test_a_server_joins_through_a_controller_of_its_site(real_cloud, subnet, tmp_path):
    user, controller = real_cloud.demo, DomainController(tmp_path / "dc")
    by_site = WINDOWS | {"server": None, "dns_ip": ADDRESS, "default_ad_site": "Branch"}
    with controller.serving(real_cloud, subnet):
        controller.tool("sites", "create", "Branch")
        fields = make.secured(user, subnet, by_site)
        with pytest.raises(Refused, match="no domain controller in the site 'Branch'"):
            make.make_share(user, share_proto="CIFS", **fields)
        make.replace_service(user, fields, by_site | {"default_ad_site": "Default-First-Site-Name"})
        share = make.make_share(user, share_proto="CIFS", **fields)
        make.allow(user, share, "alice", kind="user")
        assert len(controller.computers()) == 1
        (config,) = real_cloud.state.path.glob("shares/*/servers/*/security/*/etc/samba/smb.conf")
        assert f"password server = {ADDRESS} *" in config.read_text()
        delete_with_server(real_cloud, share)


@pytest.mark.slow
@pytest.mark.extended
def test_a_migrated_server_keeps_its_computer_account(real_cloud, subnet, tmp_path):
    cloud, user, controller = real_cloud, real_cloud.demo, DomainController(tmp_path / "dc")
    with controller.serving(cloud, subnet), client_on_network(cloud, subnet["network_id"]) as host:
        share = make.make_share(user, share_proto="CIFS", **make.secured(user, subnet, WINDOWS))
        make.allow(user, share, "alice", kind="user")
        host.write(export := make.export_of(user, share), "note", "before", ALICE)
        computers, locations = controller.computers(), user.get(f"{share}/export_locations")

        make.copy_server(cloud.admin, server := make.server_of(cloud.admin, share), "beta")
        make.complete_server_migration(cloud.admin, server)
        until(lambda: host.access(export, ALICE) == "rw", "Samba to reach its domain")
        assert (host.read(export, "note", ALICE), host.access(export, CAROL)) == ("before", None)
        assert (controller.computers(), user.get(f"{share}/export_locations")) == (
            computers,
            locations,
        )
        delete_with_server(cloud, share)
        assert not controller.computers()
