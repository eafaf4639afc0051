"""Adopting and releasing servers under clients that are at work."""

import json

import pytest

from skerry.cli.demo.tour import leftovers
from skerry.client.adoption import Adoption
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.share.drivers.ledger.store import Ledger
from tests.network.factories import PORTS, make_subnet
from tests.share import factories as make
from tests.share import filer as hand_made
from tests.share.adoption import cat, plug_in, users
from tests.share.factories import RULES, SHARE_SERVERS, SHARES, SNAPSHOTS
from tests.share.file_clients import subvolume_of
from tests.share.guest_writer import GuestWriter
from tests.support.machine import sweep
from tests.support.scenarios import id_in


def read_only_export(filer):
    programs.run("btrfs", "property", "set", "-ts", old := filer.add_subvolume("old"), "ro", "true")
    return hand_made.export(19, old, "/old", "RO")


@pytest.fixture
def filer_subnet(filer, real_skerry):
    """The server also has an export that cannot be managed."""
    with filer.exports.open("a") as file:
        file.write(read_only_export(filer))
    return plug_in(filer, real_skerry)


def test_a_slow_share_goes_on_by_itself_and_its_snapshots_follow_the_next_time(cloud):
    def adopt(**options):
        steps = []
        adoption = Adoption(cloud.admin, identifier, None, steps.append)
        is_finished = adoption.apply(None, None, **options)
        return is_finished, [(each.outcome, each.noun) for each in steps]

    share, server = make.make_hosted_share(cloud)
    make.release_snapshot(cloud.admin, make.make_snapshot(cloud.demo, share))
    make.release_share(cloud.admin, share)
    identifier = make.release_server(cloud.admin, server)["identifier"]
    with cloud.hanging("share.manage_existing"):
        told = [("managed", "share server"), ("running", "share"), ("unfinished", "share")]
        assert adopt(patience=0.01) == (False, told)
    cloud.settle()
    assert [each["status"] for each in cloud.demo.get(f"{SHARES}/detail")] == ["available"]
    assert adopt() == (True, [("managed", "snapshot")])


def test_a_guest_notices_no_release_restart_or_adoption(real_cloud, guest_image):
    user, admin = real_cloud.demo, real_cloud.admin
    share = make.make_share(user, **make.isolated(user, subnet := make_subnet(user)))
    make.allow(user, share, subnet["cidr"])
    export = make.export_of(user, share)
    writer = GuestWriter(user, guest_image, subnet["network_id"], export)
    snapshot, server = make.make_snapshot(user, share), make.server_of(admin, share)

    snapshot_body = make.release_snapshot(admin, snapshot)
    share_body = make.release_share(admin, share)
    server_body = make.release_server(admin, server)
    writer.goes_on()
    real_cloud.restart()
    real_cloud.run_periodic()
    assert (report := real_cloud.audit()).findings == []
    assert report.unmanaged
    writer.goes_on()

    server = make.manage(admin, SHARE_SERVERS, server_body)
    share = make.manage(admin, SHARES, share_body | {"share_server_id": id_in(server)})
    make.manage(admin, SNAPSHOTS, snapshot_body | {"share_id": id_in(share)})
    assert make.export_of(admin, share) == export
    assert [rule["access_to"] for rule in admin.get(RULES, share_id=id_in(share))] == [
        "10.0.0.0/24"
    ]
    assert real_cloud.audit().unmanaged == []
    writer.verify(subvolume_of(real_cloud, share))


@pytest.mark.slow
def test_a_guests_handles_outlive_the_share_servers_reboot(real_cloud, guest_image):
    user = real_cloud.demo
    network = make.isolated(user, subnet := make_subnet(user))
    first, share = (make.make_share(user, **network) for _ in range(2))
    user.remove(first)  # Export ids given anew would now differ.
    make.allow(user, share, subnet["cidr"])
    writer = GuestWriter(user, guest_image, subnet["network_id"], make.export_of(user, share))
    (shares,) = [
        each for each in real_cloud.node.service_hooks if each.service is real_cloud.node.shares
    ]
    shares.shut_down()
    real_cloud.restart()
    writer.verify(subvolume_of(real_cloud, share))


@pytest.mark.slow
def test_a_hand_made_server_is_adopted_under_a_live_client(
    filer, real_skerry, filer_subnet, guest_image
):
    user, admin = users(real_skerry)
    export, original = f"{hand_made.ADDRESS}:/office/projects", filer.exports.read_text()
    writer = GuestWriter(user, guest_image, filer_subnet["network_id"], export)

    assert json.loads(real_skerry.run("adopt", filer.name, "--json"))["share_server_id"] is None
    shown = real_skerry.run("adopt", filer.name)
    assert f"missing ports: {hand_made.ADDRESS}" in shown
    details = ("rule: ip 10.0.0.99 (ro)", "rule: ip 10.0.0.0/25 (rw)", "snapshot monday")
    assert "\n    ".join([f"NFS share {export}: not managed", *details]) in shown
    assert "/old is read-only" in shown
    assert admin.get(SHARE_SERVERS) == []

    with pytest.raises(DriverError, match="/old unfinished"):
        real_skerry.run("adopt", filer.name, "--apply")
    share = f"{SHARES}/{user.get(SHARES, name='projects')[0]['id']}"
    assert make.export_of(user, share) == export
    rules = {rule["access_to"]: rule for rule in user.get(RULES, share_id=id_in(share))}
    levels = {to: rule["access_level"] for to, rule in rules.items()}
    assert levels == {"10.0.0.99": "ro", "10.0.0.0/25": "rw"}
    assert [snapshot["name"] for snapshot in user.get(SNAPSHOTS)] == ["monday"]
    (copy,) = real_skerry.state.path.glob(f"shares/*/servers/*/originals{filer.exports}")
    assert copy.read_text() == original

    make.allow(user, share, "10.0.0.150", "ro")
    assert cat(real_skerry, "/office/projects/note", "10.0.0.150") == "projects"
    user.act(share, "extend", {"new_size": 2})
    user.wait(share, "available")
    make.make_snapshot(user, share)
    assert "Export_Id = 17" in filer.exports.read_text()
    assert original[original.index("# Scans") :] in filer.exports.read_text()
    assert cat(real_skerry, "/scans/note") == "scans"
    writer.verify(filer.disk / "projects")
    assert f"unmanaged  {filer.name}: share old" in real_skerry.run("check")

    user.remove(writer.server)
    real_skerry.stop(kill=True)
    filer.lose_power()
    sweep(real_skerry.state.path)
    real_skerry.start()
    assert cat(real_skerry, "/office/projects/note", "10.0.0.150") == "projects"
    assert cat(real_skerry, "/scans/note") == "scans"


@pytest.mark.slow
def test_the_ledger_of_a_hand_made_server_is_rebuilt(filer, real_skerry, filer_subnet):
    """First from the running Ganesha alone, and then, after a reboot, from the server's outline."""
    user, _ = users(real_skerry)
    with pytest.raises(DriverError, match="/old unfinished"):
        real_skerry.run("adopt", filer.name, "--apply")
    make.make_snapshot(user, share := f"{SHARES}/{user.get(SHARES, name='projects')[0]['id']}")
    (file,) = real_skerry.state.path.glob("shares/*/ledger/ledger.db")
    (before,) = Ledger(file.parent).all()

    def content(record):
        return sorted(record.entries, key=lambda entry: entry.name), record.foreign_exports

    def is_as_before():
        (record,) = Ledger(file.parent).all()
        return content(record) == content(before)

    file.write_bytes(b"")
    files.remove_tree(file.parent / "outlines")
    real_skerry.run("check", "--repair")
    assert is_as_before()

    real_skerry.stop(kill=True)
    filer.lose_power()
    sweep(real_skerry.state.path)
    file.write_bytes(b"")
    real_skerry.start()
    assert f"The ledger {file} is damaged" in real_skerry.log.read_text()
    assert is_as_before()
    make.allow(user, share, "10.0.0.150", "ro")
    assert cat(real_skerry, "/office/projects/note", "10.0.0.150") == "projects"


def test_a_failed_manage_changes_nothing(filer, real_skerry, filer_subnet):
    _, admin = users(real_skerry)
    before = sorted(filer.home.iterdir())
    body = {
        "host": "skerry@alpha",
        "identifier": filer.name,
        "share_network_id": admin.get(make.SHARE_NETWORKS, all_tenants=1)[0]["id"],
    }
    admin.wait(server := make.request_manage(admin, SHARE_SERVERS, body), "manage_error")
    assert f"has the address {hand_made.ADDRESS}" in admin.messages(id_in(server))[0]
    make.unmanage(admin, server)
    assert sorted(filer.home.iterdir()) == before
    assert admin.get(PORTS) == []
    assert cat(real_skerry, "/scans/note") == "scans"


@pytest.mark.slow
def test_a_server_none_of_whose_exports_can_be_managed_is_left_alone(filer, real_skerry):
    _, admin = users(real_skerry)
    projects = filer.home / "srv/projects"
    old = read_only_export(filer)
    filer.exports.write_text(old + hand_made.export(17, projects, "/projects", clients='"pc.lan"'))
    plug_in(filer, real_skerry)
    # The survey sees the first obstacle. Only managing finds that Ganesha was never reloaded.
    for text in (filer.exports.read_text(), old + hand_made.export(17, projects, "/projects")):
        filer.exports.write_text(text)
        with pytest.raises(DriverError, match=f"can manage no export of {filer.name}"):
            real_skerry.run("adopt", filer.name, "--apply")
        assert admin.get(SHARE_SERVERS) == admin.get(SHARES, all_tenants=1) == []
        assert admin.get(PORTS) == []
        assert filer.exports.read_text() == text
        assert cat(real_skerry, "/old/note") == "old"


@pytest.mark.slow
def test_a_subvolume_with_two_exports_is_adopted_whole(filer, real_skerry):
    user, _ = users(real_skerry)
    projects = filer.home / "srv/projects"
    exports = (hand_made.export(1, projects, "/data"), hand_made.export(2, projects, "/ro", "RO"))
    filer.exports.write_text("".join(exports))
    plug_in(filer, real_skerry)
    real_skerry.run("adopt", filer.name, "--apply")
    assert sorted(share["name"] for share in user.get(SHARES)) == ["data", "ro"]
    assert [snapshot["name"] for snapshot in user.get(SNAPSHOTS)] == ["monday"]


@pytest.mark.slow
def test_down_leaves_a_released_server_running(real_skerry):
    user, admin = users(real_skerry)
    make.allow(user, share := make.make_share(user, **make.isolated(user)), "10.0.0.0/24")
    url = f"nfs://{make.export_of(user, share).replace(':', '')}?version=4"
    server = make.server_of(admin, share)
    make.unmanage(admin, share)
    identifier = make.release_server(admin, server)["identifier"]

    assert f"unmanaged share server {identifier} is left as it is" in real_skerry.down()
    real_skerry.run("net", "exec", "net", "--", "nfs-ls", url)

    real_skerry.start()
    assert "Managed share " in real_skerry.run("adopt", identifier, "--apply")
    assert "unmanaged" not in real_skerry.down()
    assert leftovers(real_skerry.state.path) == []
