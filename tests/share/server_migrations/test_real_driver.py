"""Migrating share servers with their files, under real clients."""

import pytest

from skerry.cli.client import Refused
from skerry.core.errors import DriverError
from skerry.host import mounts
from skerry.share.drivers.btrfs import server_migration
from skerry.share.repair import rebuild_driver_records
from tests.network.factories import make_subnet
from tests.share import factories as make
from tests.share.file_clients import subvolume_of
from tests.share.guest_writer import GuestWriter
from tests.support.scenarios import id_in

pytestmark = [pytest.mark.root, pytest.mark.slow]


@pytest.fixture
def beta_has_its_own_disk(real_cloud):
    """Without this, the pools are on one disk and no block is copied."""
    pool = real_cloud.state.path / "shares/beta/pools/pool1"
    mounts.mount("tmpfs", pool, "--types", "tmpfs", "--options", "size=4g")


@pytest.mark.parametrize("fails_first", [False, pytest.param(True, marks=pytest.mark.extended)])
def test_a_guest_writes_on_through_a_new_subnet_and_a_migration(
    real_cloud, guest_image, beta_has_its_own_disk, monkeypatch, fails_first
):
    user, admin, subnet = real_cloud.demo, real_cloud.admin, make_subnet(real_cloud.demo)
    fields = make.isolated(user, subnet) | {"availability_zone": "az1"}
    make.allow(user, share := make.make_share(user, **fields), "10.0.0.0/24")
    server = make.server_of(admin, share)
    writer = GuestWriter(user, guest_image, subnet["network_id"], make.export_of(user, share))
    make.add_subnet(user, make.network_of(fields), make_subnet(user, "10.9.0.0/24"))
    admin.wait(server, "active")

    def fail(_local):
        raise DriverError("The daemons do not start.")

    if fails_first:
        make.copy_server(admin, server, "beta", nondisruptive=True)
        with monkeypatch.context() as patch:
            patch.setattr(server_migration, "start_file_servers", fail)
            with pytest.raises(Refused, match="do not start"):
                make.complete_server_migration(admin, server)
        writer.assert_no_error()

    make.copy_server(admin, server, "beta", nondisruptive=True)
    writer.goes_on()
    make.complete_server_migration(admin, server)
    directory = subvolume_of(real_cloud, share)
    assert "beta" in directory.parts
    writer.verify(directory)
    numbers = (directory / "log").read_text().split()
    assert numbers == [str(n) for n in range(1, len(numbers) + 1)]


def test_two_pools_come_to_be_in_one_and_everything_works_there(real_cloud, add_client):
    admin, subnet = real_cloud.admin, make_subnet(real_cloud.admin)
    fields, client = make.isolated(admin, subnet), add_client(subnet["network_id"])
    nfs, cifs = (
        make.make_share(admin, **fields, share_proto=kind, scheduler_hints={"only_host": host})
        for kind, host in (("NFS", "skerry@alpha#pool2"), ("CIFS", "skerry@alpha#pool1"))
    )
    make.allow(admin, nfs, client.ip)
    login = ("alice", make.allow(admin, cifs, "alice", kind="user")["access_key"])
    exports = {make.export_of(admin, nfs): None, make.export_of(admin, cifs): login}
    for export, who in exports.items():
        client.write(export, "note", "before", who)
    snapshot = make.make_snapshot(admin, nfs)

    make.copy_server(admin, server := make.server_of(admin, nfs), "beta")
    make.complete_server_migration(admin, server)
    (real_cloud.state.path / "shares/beta/ledger/ledger.db").write_bytes(b"")
    assert list(rebuild_driver_records(real_cloud.node.shares))
    assert [client.read(export, "note", who) for export, who in exports.items()] == ["before"] * 2
    clone = make.make_share(admin, snapshot_id=id_in(snapshot))
    assert (subvolume_of(real_cloud, clone) / "note").read_text() == "before"
    admin.act(nfs, "extend", {"new_size": 2})
    assert admin.wait(nfs, "available")["size"] == 2
    admin.remove(snapshot)
    make.manage(admin, make.SHARES, make.release_share(admin, nfs))


def test_a_server_serves_on_its_new_network(real_cloud, add_client):
    user, (share, server) = real_cloud.demo, make.make_hosted_share(real_cloud)
    make.allow(user, share, "10.0.0.0/8")
    (subvolume_of(real_cloud, share) / "note").write_text("moved")
    network_id = make.make_share_network(user, subnet := make_subnet(user, "10.9.0.0/24"))
    make.copy_server(real_cloud.admin, server, "alpha", new_share_network_id=network_id)
    make.complete_server_migration(real_cloud.admin, server)
    assert add_client(subnet["network_id"]).read(make.export_of(user, share), "note") == "moved"


@pytest.mark.parametrize("copies_blocks", [False, pytest.param(True, marks=pytest.mark.extended)])
def test_what_is_written_around_a_cancelled_migration_moves_with_the_next(
    real_cloud, request, copies_blocks
):
    if copies_blocks:
        request.getfixturevalue("beta_has_its_own_disk")
    admin, (share, server) = real_cloud.admin, make.make_hosted_share(real_cloud)
    make.copy_server(admin, server, "beta")
    (subvolume_of(real_cloud, share) / "during").write_text("kept")
    admin.act(server, "migration_cancel")
    real_cloud.settle()
    make.copy_server(admin, server, "beta")
    (subvolume_of(real_cloud, share) / "after").write_text("kept")
    make.complete_server_migration(admin, server)
    files = subvolume_of(real_cloud, share).iterdir()
    assert {each.name: each.read_text() for each in files} == {"during": "kept", "after": "kept"}


def test_a_trial_that_was_killed_can_be_repeated(real_cloud, monkeypatch):
    share, server = make.make_hosted_share(real_cloud)
    (subvolume_of(real_cloud, share) / "note").write_text("kept")
    finish_copy = server_migration.BtrfsServerMigration.finish_copy

    def twice(driver, copy, *arguments):
        finish_copy(driver, copy, *arguments)
        with driver._locked(copy) as local:
            local.record.is_suspended = False
            server_migration._try_out(local)
        return finish_copy(driver, copy, *arguments)

    monkeypatch.setattr(server_migration.BtrfsServerMigration, "finish_copy", twice)
    make.copy_server(real_cloud.admin, server, "beta")
    make.complete_server_migration(real_cloud.admin, server)
    assert (subvolume_of(real_cloud, share) / "note").read_text() == "kept"


def test_an_adopted_server_is_refused(adopt, real_cloud):
    server = adopt("office/projects").server
    result = real_cloud.admin.act(server, "migration_check", make.server_migration_to("beta"))
    assert "Migrate its shares one by one" in result["reason"]
