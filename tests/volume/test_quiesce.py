"""A copy of a volume shows one instant, whoever writes to it meanwhile."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from skerry.cli import loading
from skerry.cli.client import until
from skerry.compute.drivers.protocol import Power
from skerry.compute.guests.lookup import guest_in_use
from skerry.host import reflinks
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from tests.compute.factories import attach, make_server
from tests.support.clients import User
from tests.support.scenarios import id_in
from tests.volume.disks import AFTER, BEFORE, MIB, assert_holds, qemu_io, write
from tests.volume.factories import connect, make_volume, request_snapshot, request_volume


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
