"""Resets and forced deletes destroy nothing that another needs, and copies are of one moment."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from skerry.cli import loading
from skerry.cli.client import until
from skerry.compute.drivers.protocol import Power
from skerry.compute.guests.lookup import guest_in_use
from skerry.host import reflinks
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from skerry.volume import operations
from tests.compute.factories import attach, make_server
from tests.image.factories import make_image
from tests.support.clients import User
from tests.support.scenarios import id_in
from tests.support.steps import failing, held_before
from tests.volume.disks import MIB, assert_holds, qemu_io, write
from tests.volume.factories import (
    CONNECTOR,
    SNAPSHOTS,
    connect,
    failure_of,
    latest,
    make_snapshot,
    make_type,
    make_volume,
    refused_action,
    request_snapshot,
    request_volume,
)

BEFORE, AFTER = b"\1" * 2 * MIB, b"\2" * 2 * MIB


def reset(cloud, path, status):
    cloud.admin.act(path, "os-reset_status", {"status": status})


@pytest.mark.slow
def test_a_stop_waits_for_a_copy_that_has_paused_a_guest(skerry):
    user, admin = (User(User.auth_of(skerry.state, each)) for each in (MEMBER_CLOUD, ADMIN_CLOUD))
    attach(user, server := make_server(user), volume := make_volume(user))
    admin.post(faults := "/skerry/v1/faults", call="volume.create_snapshot", delay=15, times=1)
    snapshot = request_snapshot(user, volume, force=True)
    until(lambda: not admin.get(faults), "the copy to begin")
    skerry.stop()
    assert "Waiting for a copy" in skerry.log.read_text()
    with loading.existing(skerry.state.path) as cloud, cloud.db.read() as tx:
        guest = guest_in_use(tx, id_in(server))
        assert cloud.compute.hypervisor(guest.host).power(guest.id) is Power.RUNNING
    skerry.start()
    user.wait(snapshot, "available")


@pytest.mark.root
@pytest.mark.parametrize("writer", ["iscsi", pytest.param("guest", marks=pytest.mark.slow)])
@pytest.mark.parametrize("copy", ["snapshot", "clone"])
def test_a_volume_that_is_attached_during_a_copy_does_not_tear_it(
    open_cloud, state_dir, monkeypatch, copy, writer
):
    half_done, may_finish = threading.Event(), threading.Event()

    def copy_in_halves(source, target):
        with source.open("rb", buffering=0) as read, target.open("wb") as written:
            written.write(read.read(MIB))
            half_done.set()
            assert may_finish.wait(180)
            written.write(read.read(MIB))
            written.truncate(source.stat().st_size)

    def attach_and_write():
        if server:
            attach(user, server, volume)
            write(cloud, volume, AFTER)
        else:
            qemu_io(connect(user, volume)[1], "write -P 2 0 2M")

    monkeypatch.setattr(reflinks, "share", lambda source, target: False)
    monkeypatch.setattr(reflinks, "copy_sparsely", copy_in_halves)
    with open_cloud(f"volume.backends.alpha.directory={state_dir}/alpha", simulate=False) as cloud:
        user = cloud.demo
        server = make_server(user) if writer == "guest" else None
        write(cloud, volume := make_volume(user, availability_zone="az1"), BEFORE)
        if copy == "snapshot":
            made = request_snapshot(user, volume)
        else:
            made = request_volume(user, source_volid=id_in(volume))
        assert half_done.wait(180)
        with ThreadPoolExecutor() as threads:
            wait([writing := threads.submit(attach_and_write)], timeout=2)  # Its chance to tear.
            may_finish.set()
        writing.result()
        user.wait(made, "available")
        if copy == "snapshot":
            made = make_volume(user, snapshot_id=id_in(made))
        assert_holds(cloud, made, BEFORE)
        assert_holds(cloud, volume, AFTER)


def test_an_attached_volume_is_not_replaced_whatever_its_status_says(cloud):
    snapshot = make_snapshot(cloud.demo, volume := make_volume(cloud.demo))
    attachment, _ = connect(cloud.demo, volume)
    reset(cloud, volume, "available")
    for action, body in {
        "revert": {"snapshot_id": id_in(snapshot)},
        "os-reimage": {"image_id": id_in(make_image(cloud.demo))},
        "os-retype": {"new_type": make_type(cloud), "migration_policy": "on-demand"},
    }.items():
        assert id_in(attachment) in refused_action(cloud.demo, 400, volume, action, body)
    transfer = {"volume_id": id_in(volume)}
    assert "in use" in cloud.demo.refused(
        400, "POST", "/volume/v3/volume-transfers", transfer=transfer
    )
    for action in ("os-force_delete", "os-unmanage"):
        assert "in use" in refused_action(cloud.admin, 400, volume, action)
    cloud.demo.request("DELETE", attachment)


def test_force_does_not_delete_what_a_copy_is_reading(cloud):
    snapshot = make_snapshot(cloud.demo, make_volume(cloud.demo))
    volume = make_volume(cloud.demo)
    with cloud.paused():
        copies = {
            snapshot: request_volume(cloud.demo, snapshot_id=id_in(snapshot)),
            volume: request_volume(cloud.demo, source_volid=id_in(volume)),
        }
        for source, copy in copies.items():
            assert id_in(copy) in refused_action(cloud.admin, 409, source, "os-force_delete")
    for copy in copies.values():
        cloud.demo.wait(copy, "available")


@pytest.mark.parametrize("copy", ["snapshot", "clone"])
def test_a_volume_is_not_given_away_while_its_owner_has_a_copy_to_come(cloud, copy):
    """That copy would get what the next owner writes."""
    user, volume = latest(cloud.demo), make_volume(cloud.demo)
    wanted = {"volume_id": id_in(volume), "no_snapshots": True}
    with cloud.paused():
        if copy == "snapshot":
            made = request_snapshot(cloud.demo, volume)
        else:
            made = request_volume(cloud.demo, source_volid=id_in(volume))
        why = user.refused(409, "POST", "/volume/v3/volume-transfers", transfer=wanted)
        assert id_in(made) in why
    cloud.demo.wait(made, "available")
    user.post("/volume/v3/volume-transfers", transfer=wanted)


@pytest.mark.root
def test_a_move_between_two_names_of_one_directory_keeps_the_disk(open_cloud, tmp_path):
    (tmp_path / "alpha").mkdir()
    (tmp_path / "beta").symlink_to("alpha")
    names = ("alpha", "beta")
    places = [f"volume.backends.{name}.directory={tmp_path}/{name}" for name in names]
    with open_cloud(*places, simulate=False) as cloud:
        first, second = (make_type(cloud, volume_backend_name=name) for name in names)
        write(cloud, volume := make_volume(cloud.demo, volume_type=first), BEFORE)
        cloud.demo.act(volume, "os-retype", {"new_type": second, "migration_policy": "on-demand"})
        assert cloud.demo.wait(volume, "available")["volume_type"] == second
        assert_holds(cloud, volume, BEFORE)
        cloud.demo.remove(volume)


def test_a_cascade_keeps_the_volume_of_a_snapshot_that_was_reset_meanwhile(cloud):
    snapshot = make_snapshot(cloud.demo, volume := make_volume(cloud.demo))
    with cloud.paused():
        cloud.demo.request("DELETE", volume, params={"cascade": True})
        reset(cloud, snapshot, "available")
    assert id_in(snapshot) in failure_of(cloud, volume, "available")


def test_a_snapshot_whose_manage_was_cut_short_is_not_deleted(cloud):
    left = make_snapshot(cloud.admin, volume := make_volume(cloud.admin))
    cloud.admin.act(left, "os-unmanage")
    cloud.settle()
    wanted = {"volume_id": id_in(volume), "ref": {"source-name": f"_snapshot-{id_in(left)}"}}
    with held_before(cloud, operations.manage_snapshot_operation, "mark_whole") as arrival:
        made = cloud.admin.post("/volume/v3/os-snapshot-manage", snapshot=wanted)
        arrival()
        snapshot = f"{SNAPSHOTS}/{made['id']}"
        assert "Unmanage it" in refused_action(cloud.admin, 400, snapshot, "os-force_delete")


def test_a_second_connect_that_fails_leaves_the_first_open(cloud):
    attachment, _ = connect(cloud.demo, make_volume(cloud.demo, availability_zone="az1"))
    with (
        failing(cloud, operations.connect_attachment_operation, "open_connection"),
        failing(cloud, operations.reconnect_attachment_operation, "open_connection"),
    ):
        cloud.demo.refused(503, "PUT", attachment, attachment={"connector": CONNECTOR})
    assert cloud.node.volumes.driver("alpha#pool1").connections() == [id_in(attachment)]


def test_no_reset_lets_a_write_into_the_image_cache(cloud):
    with held_before(cloud, operations.create_image_volume_operation, "clone") as arrival:
        volume = request_volume(cloud.demo, imageRef=id_in(make_image(cloud.demo)))
        arrival()
        wanted = {"status": "available"}
        assert "for an image" in refused_action(cloud.admin, 409, volume, "os-reset_status", wanted)
