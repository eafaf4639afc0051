"""The state directory is a small file system of its own, which is then filled."""

import os
import re
import threading
from contextlib import contextmanager, suppress
from itertools import product
from unittest.mock import patch

import pytest

from skerry.cli.client import Refused, until
from skerry.core.errors import DriverError
from skerry.host import btrfs
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from tests.image.factories import make_image
from tests.share import factories as shares
from tests.share.file_clients import client_on_network
from tests.support.clients import User
from tests.support.machine import fill, small_disk, sweep
from tests.support.scenarios import GONE, id_in
from tests.test_operations import SCENARIOS, has_succeeded, row
from tests.volume import factories as volumes

pytestmark = pytest.mark.root

MIB, STATUS = 1 << 20, "/skerry/v1/status"
INSTANCES = "/share/v2/share_instances"
USUAL = {"share.create_snapshot", "share.delete_share", "volume.upload"}
# These inject faults, or need a guest that does as it is asked.
ONLY_SIMULATED = {"volume.create_after_a_pool_fails", "volume.create_replica"} | {
    name
    for name in SCENARIOS
    if name.startswith("compute.")
    and name.partition(".")[2] not in ("create", "delete", "snapshot", "suspend", "attach_volume")
}


@pytest.fixture
def disk(tmp_path):
    """It is large enough for the volumes to get their XFS image."""
    with small_disk(tmp_path / "disk", 2048) as point:
        yield point


@pytest.fixture
def state_dir(disk):
    yield disk / "state"
    sweep(disk / "state")


def write(path, mib):
    with path.open("r+b" if path.exists() else "wb", buffering=0) as file:
        for _ in range(mib):
            file.write(os.urandom(MIB))
        os.fsync(file.fileno())


def file_of(state_dir, user, path):
    """Return where a tenant's data goes, for a volume or a share."""
    if "/volume" in path:
        return next(state_dir.glob(f"volumes/*/pools/*/{id_in(path)}.volume"))
    name = shares.export_of(user, path).rpartition("/")[2]
    return next(state_dir.glob(f"shares/*/servers/*/disks/*/shares/{name}")) / "data"


def rooms(admin):
    pools = [pool for backend in admin.get(STATUS)["backends"] for pool in backend["pools"]]
    return [each["room"] for pool in pools for each in pool["capacity"] if each["used"] is not None]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["share", "volume"])
def test_a_tenant_who_has_filled_the_disk_can_make_room(real_skerry, disk, state_dir, kind):
    def sign_in(cloud):
        return User(User.auth_of(real_skerry.state, cloud))

    def is_sound():
        with suppress(DriverError):
            return real_skerry.run("check")

    user, admin = sign_in(MEMBER_CLOUD), sign_in(ADMIN_CLOUD)
    make = {"share": shares.make_share, "volume": volumes.make_volume}[kind]
    large, kept = (make(user, availability_zone="az1") for _ in range(2))
    write(file_of(state_dir, user, large), 200)
    write(file_of(state_dir, user, kept), 1)
    with file_of(state_dir, user, kept).open("rb") as file:
        content = file.read(MIB)

    fill(disk, leave_mib=150)
    until(lambda: "has only" in real_skerry.run("status"), "the early warning")
    assert (
        'skerry_disk_low{disk="state directory",node="skerry"} 1'
        in admin.send("GET", "/metrics").text
    )
    with pytest.raises(OSError):  # noqa: PT011
        write(file_of(state_dir, user, large), 900)
    with suppress(DriverError):
        btrfs.commit(file_of(state_dir, user, kept).parent)

    user = sign_in(MEMBER_CLOUD)
    until(lambda: admin.get(STATUS)["disks"][0]["state"] == "full", "the disk to be measured")
    with pytest.raises(DriverError, match="Running operations"):
        real_skerry.run("status")
    until(lambda: user.http.get("/healthcheck").json()["status"] == "degraded", "the health")
    until(lambda: not any(rooms(admin)), "the pools to be measured")
    with pytest.raises(Refused, match="has no room"):
        make(user)
    user.remove(large)

    until(lambda: user.http.get("/healthcheck").json() == {"status": "ok"}, "room", timeout=60)
    until(lambda: all(rooms(admin)), "the pools to have room")
    until(is_sound, "the other images to be mounted again")
    write(file_of(state_dir, user, make(user, availability_zone="az1")), 20)
    with file_of(state_dir, user, kept).open("rb") as file:
        assert file.read(MIB) == content


@pytest.mark.slow
def test_a_share_that_turned_read_only_is_writable_once_there_is_room(real_cloud, disk, state_dir):
    user = real_cloud.demo
    write(file := file_of(state_dir, user, share := shares.make_share(user)), 1)
    filler = fill(disk)
    with pytest.raises(OSError):  # noqa: PT011
        write(file.with_name("more"), 900)
    with suppress(DriverError):
        btrfs.commit(file.parent)
    assert os.statvfs(file).f_flag & os.ST_RDONLY
    assert real_cloud.audit().findings == []
    with patch.object(btrfs, "quota_is_sound", return_value=False):  # As an abort may leave it.
        assert real_cloud.audit().findings == []
    filler.unlink()
    real_cloud.run_periodic()
    with client_on_network(real_cloud) as host:
        shares.allow(user, share, host.ip)
        assert (host.access(shares.export_of(user, share)), file.stat().st_size) == ("rw", MIB)


@pytest.mark.slow
def test_every_command_works_on_a_full_disk(real_skerry, disk):
    user = User(User.auth_of(real_skerry.state, MEMBER_CLOUD))
    made = [shares.make_share(user), volumes.make_volume(user)]
    real_skerry.stop(kill=True)
    for command in ("check", "down"):
        fill(disk)
        real_skerry.run(command)
    fill(disk)
    real_skerry.start()
    for path in made:
        user.remove(path)


def test_the_database_works_while_a_writer_takes_every_block_that_comes_free(real_cloud, disk):
    doomed = [volumes.make_volume(real_cloud.demo) for _ in range(3)]
    with writing_greedily(disk):
        (real_cloud.state.path / "reserve").unlink()
        fill(disk)
        for _ in range(5):
            real_cloud.new_user("member").get(STATUS)
        for volume in doomed:
            real_cloud.demo.remove(volume)


@contextmanager
def writing_greedily(disk):
    done = threading.Event()

    def take():
        while not done.wait(0.005):
            fill(disk)

    (writer := threading.Thread(target=take)).start()
    try:
        yield
    finally:
        done.set()
        writer.join()
        (disk / "filler").unlink()


def test_the_reserve_is_taken_back_before_a_pool_gets_room(real_cloud, disk):
    def look():
        real_cloud.run_periodic()
        real_cloud.node.stats_pollers.refresh()
        status = real_cloud.admin.get(STATUS)
        (only,) = status["disks"]
        return only["state"], any("reserve" in each for each in status["warnings"])

    assert look() == ("ok", False)
    filler = fill(disk)
    assert look() == ("full", True)
    os.truncate(filler, filler.stat().st_size - 20 * MIB)
    assert look() == ("full", True)
    os.truncate(filler, filler.stat().st_size - 100 * MIB)
    assert look() == ("low", False)
    assert "reserve" not in str(real_cloud.demo.get(STATUS))


def test_an_upload_that_has_no_room_is_refused_and_leaves_nothing(cloud, disk):
    fill(disk, leave_mib=10)
    with pytest.raises(AssertionError, match=r"413.*no room"):
        make_image(cloud.demo, bytes(20 * MIB))
    assert list(cloud.state.path.glob("images/*")) == []
    make_image(cloud.demo, bytes(MIB))


@pytest.mark.settings("reserve_mib=0", "share.quota.share_networks=-1")
def test_the_healthcheck_fails_when_changes_do(cloud, disk):
    def health():
        reply = cloud.demo.http.get("/healthcheck")
        return reply.status_code, reply.json()["status"]

    assert health() == (200, "ok")
    filler = fill(disk)
    while cloud.demo.send("POST", shares.SHARE_NETWORKS, share_network={}).is_success:
        pass
    until(lambda: health() == (503, "failing"), "the health to follow")
    filler.unlink()
    until(lambda: health() == (200, "ok"), "the health to recover")


def play_on_a_full_disk(cloud, disk, scenario, *, is_taken):
    """The disk is filled before each step. With `is_taken`, so is what the reserve then gives."""
    act, make_room = scenario.arrange(cloud), cloud.node.reserve.make_room
    cloud.settle()
    filler = fill(disk, leave_mib=150)
    cloud.node.stats_pollers.refresh()
    (keeper,) = [each for each in cloud.node.service_hooks if each.service is cloud.node.reserve]
    keeper.run_tasks()

    def before_step():
        fill(disk)
        make_room()
        if is_taken:
            fill(disk)

    with patch.object(cloud.node.reserve, "make_room", before_step):
        resource_id = act()
        cloud.settle()
    filler.unlink()
    cloud.node.stats_pollers.refresh()
    if not has_succeeded(cloud, scenario, resource_id):
        told = "".join(cloud.admin.messages(resource_id))
        assert is_taken or scenario.ends is not GONE, told
        assert re.search("(?i)space|full|room|read-only", told)
        cloud.run_periodic()
        for instance in cloud.admin.get(INSTANCES):
            if instance["status"] == "error_deleting" and "migrat" in scenario.operation:
                cloud.admin.act(f"{INSTANCES}/{instance['id']}", "force_delete")  # An undo's.
        cloud.settle()
        if row(cloud, scenario, resource_id):
            scenario.discard(cloud, resource_id)
    cloud.run_periodic()
    assert cloud.audit().findings == []


def cases():
    """A forced operation that meets an error is meant to leave something, so those have room."""
    for name, drivers, reserve in product(SCENARIOS, ("simulated", "real"), ("kept", "taken")):
        is_possible = drivers == "simulated" or name not in ONLY_SIMULATED
        if is_possible and not (reserve == "taken" and SCENARIOS[name].forces):
            mark = pytest.mark.slow if name in USUAL else pytest.mark.extended
            yield pytest.param(name, drivers, reserve, marks=mark)


@pytest.mark.parametrize(("name", "drivers", "reserve"), list(cases()))
def test_each_operation_meets_a_full_disk(open_cloud, disk, name, drivers, reserve):
    scenario = SCENARIOS[name]
    with open_cloud(*scenario.settings, simulate=drivers == "simulated") as cloud:
        play_on_a_full_disk(cloud, disk, scenario, is_taken=reserve == "taken")
