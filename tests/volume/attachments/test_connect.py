"""Consumers outside the cloud, over iSCSI and NBD."""

import re
import subprocess
import time

import psutil
import pytest

from skerry.core.errors import DriverError
from skerry.host import daemons
from skerry.volume import operations, tables
from tests.support.scenarios import id_in
from tests.support.steps import failing
from tests.volume.disks import (
    READ,
    WRITE,
    WRITTEN,
    assert_holds,
    iscsi_uri,
    qemu_io,
    target_processes,
)
from tests.volume.factories import (
    ATTACHMENTS,
    CONNECTOR,
    connect,
    latest,
    limited_type,
    make_snapshot,
    make_type,
    make_volume,
)


@pytest.fixture(params=["az1", "az2"], ids=["iscsi", "nbd"])
def place(request):
    """The lab's alpha serves iSCSI, and beta NBD."""
    return {"availability_zone": request.param}


def test_the_connection_info_works_until_the_attachment_is_deleted(real_cloud, place):
    user, volume = real_cloud.demo, make_volume(real_cloud.demo, **place)
    attachment, details = connect(user, volume)
    qemu_io(details, WRITE, READ)
    assert_holds(real_cloud, volume, WRITTEN)
    (target,) = target_processes(real_cloud)
    assert {each.laddr.ip for each in target.net_connections()} == {"127.0.0.1"}

    snapshot = make_snapshot(user, volume)
    user.act(volume, "os-extend", {"new_size": 2})
    user.wait(volume, "in-use")
    assert "2 GiB" in qemu_io(details, "length", "write -P 1 0 64k")
    assert_holds(real_cloud, make_volume(user, snapshot_id=id_in(snapshot)), WRITTEN)

    user.request("DELETE", attachment)
    assert user.get(volume)["status"] == "available"
    assert target_processes(real_cloud) == []


def test_iscsi_admits_only_the_attachments_own_secret(real_cloud):
    _, details = connect(real_cloud.demo, make_volume(real_cloud.demo, availability_zone="az1"))
    assert details["auth_method"] == "CHAP"
    for mistake in ({"auth_password": "x" * 16}, {"auth_username": ""}):
        with pytest.raises(DriverError, match="Authentication failure"):
            qemu_io(details | mistake, "length")


def identity(details):
    """Return a disk's serial number, and each of its designators."""
    command = ["iscsi-inq", "--evpd=1", iscsi_uri(details)]
    pages = [
        subprocess.check_output([*command, f"--pagecode={page}"], timeout=60) for page in (128, 131)
    ]
    return re.findall(rb"(?s)(?:Number|Designator):\[(.*?)\]\n", b"".join(pages))


def test_each_volume_has_a_unique_and_permanent_serial_number_and_wwns(real_cloud):
    user = real_cloud.demo
    one, other = (make_volume(user, availability_zone="az1") for _ in range(2))
    (attachment, details), (_, others) = connect(user, one), connect(user, other)
    serial, *designators = known = identity(details)
    assert (serial, len(designators)) == (id_in(one).encode(), 3)
    assert not set(known) & set(identity(others))
    user.request("DELETE", attachment)
    assert identity(connect(user, one)[1]) == known


def test_a_connection_from_format_1_keeps_its_numbers_until_it_ends(real_cloud):
    user, volume = real_cloud.demo, make_volume(real_cloud.demo, availability_zone="az1")
    attachment, details = connect(user, volume)
    with real_cloud.node.db.write() as tx:
        row = tables.ATTACHMENTS.get(tx, id_in(attachment))
        stored = {key: value for key, value in row.connection.items() if key != "serial"}
        tables.ATTACHMENTS.update(tx, row, connection=stored)
    real_cloud.down()
    real_cloud.restart()
    assert identity(details)[0].strip() == b"beaf11"
    user.request("DELETE", attachment)
    assert identity(connect(user, volume)[1])[0] == id_in(volume).encode()


def test_a_read_only_volume_cannot_be_written(real_cloud, place):
    volume = make_volume(real_cloud.demo, **place)
    real_cloud.demo.act(volume, "os-update_readonly_flag", {"readonly": True})
    _, details = connect(real_cloud.demo, volume)
    qemu_io(details, "read -P 0 0 64k", read_only=True)
    with pytest.raises(DriverError, match=r"(?i)permission denied|write protected"):
        qemu_io(details, WRITE)


def test_a_multiattach_volume_is_one_disk_to_all(real_cloud, place):
    shared = make_type(real_cloud, multiattach="<is> True")
    volume = make_volume(real_cloud.demo, volume_type=shared, **place)
    (first, writer), (_, reader) = (connect(real_cloud.demo, volume) for _ in range(2))
    qemu_io(writer, WRITE)
    real_cloud.demo.request("DELETE", first)
    qemu_io(reader, READ)
    assert real_cloud.demo.get(volume)["status"] == "in-use"


def test_a_connection_outlives_skerry_and_is_restored_after_a_kill_or_down(real_cloud, place):
    _, details = connect(real_cloud.demo, make_volume(real_cloud.demo, **place))
    qemu_io(details, WRITE)
    (target,) = target_processes(real_cloud)
    target.suspend()  # As if Skerry had been killed during a snapshot.
    real_cloud.restart()
    assert target_processes(real_cloud) == [target]
    assert target.status() != psutil.STATUS_STOPPED
    target.kill()
    daemons.terminate([target])
    real_cloud.run_periodic()
    qemu_io(details, READ)
    assert "is cut" in "".join(real_cloud.down())
    assert (target_processes(real_cloud), real_cloud.audit().findings) == ([], [])
    real_cloud.restart()
    qemu_io(details, READ)


def test_nbd_enforces_the_types_limits(real_cloud):
    slow = limited_type(real_cloud, consumer="both", write_iops_sec="10")
    volume = make_volume(real_cloud.demo, volume_type=slow, availability_zone="az2")
    _, details = connect(real_cloud.demo, volume)
    began = time.monotonic()
    qemu_io(details, *["write 0 4k"] * 15)
    assert time.monotonic() - began > 1
    assert details["qos_specs"] == {"write_iops_sec": "10"}


def test_a_volume_is_attached_once_and_goes_through_cinders_statuses(cloud):
    user, volume = latest(cloud.demo), make_volume(cloud.demo)
    wanted = {"volume_uuid": id_in(volume)}
    attachment = f"{ATTACHMENTS}/{user.post(ATTACHMENTS, attachment=wanted)['id']}"
    for status, advance in (
        ("reserved", lambda: user.put(attachment, attachment={"connector": CONNECTOR})),
        ("attaching", lambda: user.act(attachment, "os-complete")),
        ("in-use", lambda: user.request("DELETE", attachment)),
    ):
        assert user.get(volume)["status"] == status
        assert f"is {status}" in user.refused(400, "POST", ATTACHMENTS, attachment=wanted)
        user.refused(400, "POST", f"{volume}/action", **{"os-reserve": None})
        user.refused(400, "DELETE", volume)
        cloud.admin.refused(400, "POST", f"{volume}/action", **{"os-force_delete": None})
        advance()
    assert user.get(volume)["status"] == "available"


def test_only_members_of_the_project_see_the_secret(cloud):
    attachment, details = connect(cloud.demo, make_volume(cloud.demo))
    assert cloud.demo.get(attachment)["connection_info"] == details
    reader = latest(cloud.new_user("reader", cloud.demo.project_id))
    assert reader.get(attachment)["connection_info"] == {}
    latest(cloud.stranger).refused(404, "GET", attachment)


@pytest.mark.settings("volume.backends.alpha.target_ports=[20000, 20000]")
def test_a_connection_that_cannot_be_made_says_why(cloud):
    user = latest(cloud.demo)
    first, second = (make_volume(user, availability_zone="az1") for _ in range(2))
    wanted = {"volume_uuid": id_in(second), "connector": CONNECTOR}
    cloud.fault("volume.connect", times=1)
    assert "volume.connect" in user.refused(503, "POST", ATTACHMENTS, attachment=wanted)
    (failed,) = user.get(ATTACHMENTS)
    user.request("DELETE", f"{ATTACHMENTS}/{failed['id']}")
    connect(user, first)
    assert "No port" in user.refused(503, "POST", ATTACHMENTS, attachment=wanted)
    assert user.get(second)["status"] == "available"


def test_a_second_connect_that_fails_leaves_the_first_open(cloud):
    attachment, _ = connect(cloud.demo, make_volume(cloud.demo, availability_zone="az1"))
    with (
        failing(cloud, operations.connect_attachment_operation, "open_connection"),
        failing(cloud, operations.reconnect_attachment_operation, "open_connection"),
    ):
        cloud.demo.refused(503, "PUT", attachment, attachment={"connector": CONNECTOR})
    assert cloud.node.volumes.driver("alpha#pool1").connections() == [id_in(attachment)]
