"""A share shows its size and use, holds that much however it is written, and holds no more."""

import os
import re
import time

import pytest

from skerry.cli.client import until
from skerry.core import files
from skerry.core.fields import GIB
from skerry.host import btrfs, daemons
from skerry.host.machine import Machine
from skerry.share.drivers.btrfs.sizes.records import MAX_OVERHEAD
from tests.compute.factories import await_console, make_server
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.share import factories as make
from tests.share.drivers.btrfs.helpers import fits, write_file
from tests.share.drivers.btrfs.sizes.helpers import df, overwrite, settles_at_its_size, takes
from tests.share.file_clients import server_processes, subvolume_of
from tests.support.scenarios import id_in

PROTOCOLS = pytest.mark.parametrize("protocol", ["NFS", "CIFS"])
MOUNTS = {
    "NFS": "mount -t nfs4 -o vers=4.2,addr={address} {export} /mnt",
    "CIFS": "mount -t cifs -o username=guest,password=,ip={address} '{export}' /mnt",
}
# It overwrites three times as much as the share has free.
GUEST = """
exec >/dev/console 2>&1
{mount} || exit
report() {{  # Once the use is no more than this.
  for n in $(seq 40); do
    [ $(df -Pm /mnt | tail -1 | tr -s ' ' | cut -d ' ' -f 3) -le $1 ] && break; sleep 0.5
  done
  echo DF $(df -Pm /mnt | tail -1)
}}
report 1024
for n in $(seq 150); do
  dd if=/dev/zero of=/mnt/data bs=1M count=1 seek=$((n * 389 % 972)) conv=notrunc,fsync \\
    2>/dev/null || echo IO-ERROR
done
report 977
dd if=/dev/zero of=/mnt/more bs=1M count=100 conv=fsync
report 1024
rm /mnt/data /mnt/more
report 0
echo FINISHED
"""


def limits_daemon(cloud):
    running = Machine(cloud.state.path).daemons().running()
    return [each for key in running if key.endswith("/limits") for each in running[key]]


def provisioned(cloud):
    pools = cloud.admin.get("/share/v2/scheduler-stats/pools/detail")
    return sum(pool["capabilities"]["provisioned_capacity_gb"] for pool in pools)


def resize(user, share, action, size):
    user.act(share, action, {"new_size": size})
    assert user.wait(share, "available")["size"] == size


@PROTOCOLS
def test_df_shows_each_shares_own_size_and_use(real_cloud, add_client, protocol):
    user, host = real_cloud.demo, add_client()
    share, other = (make.make_share(user, share_proto=protocol, size=n) for n in (2, 5))
    for each in (share, other):
        make.allow(user, each, host.ip)
    export = make.export_of(user, share)
    write_file(file := subvolume_of(real_cloud, share) / "data", 1 / 32)
    assert (df(host, export), df(host, make.export_of(user, other))) == ((2048, 32), (5120, 0))

    snapshot = make.make_snapshot(user, share)
    resize(user, share, "extend", 3)
    file.unlink()
    until(lambda: df(host, export) == (3072, 0), "the deletion to show", timeout=20)
    user.act(share, "revert", {"snapshot_id": id_in(snapshot)})
    user.wait(share, "available")
    assert df(host, export) == (2048, 32)
    resize(user, share, "shrink", 1)
    assert df(host, export) == (1024, 32)


@pytest.mark.extended
@PROTOCOLS
def test_a_guest_overwrites_a_share_that_is_nearly_full(real_cloud, guest_image, protocol):
    user, subnet = real_cloud.demo, make_subnet(real_cloud.demo)
    share = make.make_share(user, share_proto=protocol, **make.isolated(user, subnet))
    make.allow(user, share, subnet["cidr"])
    write_file(file := subvolume_of(real_cloud, share) / "data", 0.95)
    file.chmod(0o666)
    make.make_snapshot(user, share)
    export = make.export_of(user, share)
    mount = MOUNTS[protocol].format(address=re.search(r"[\d.]+", export)[0], export=export)
    image = id_in(make_image(user, guest_image.read_bytes()))
    networks = [{"uuid": subnet["network_id"]}]
    guest = make_server(user, GUEST.format(mount=mount), imageRef=image, networks=networks)
    printed = await_console(user, guest, "FINISHED")
    assert "IO-ERROR" not in printed
    assert re.search("quota exceeded|No space left", printed)
    before, after, full, empty = map(int, re.findall(r"DF \S+ 1024 (\d+) ", printed))
    assert (before, empty) == (972, 0)
    assert before <= after <= before + 5  # The limit moves in steps of 4 MiB.
    assert full > 1024 * 0.99


def test_a_new_share_is_overwritten_in_place_with_no_daemon(real_cloud):
    top = subvolume_of(real_cloud, make.make_share(real_cloud.demo))
    daemons.terminate(limits_daemon(real_cloud))
    file = top / "data"
    assert fits(file, 0.95)
    overwrite(file, 100, 1024)
    overwrite(file, 20, 16)
    assert btrfs.usage(top).limit == GIB
    assert (takes(top, 40), takes(top, 55)) == (True, False)
    real_cloud.run_periodic()
    assert limits_daemon(real_cloud)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mib", "kibs"),
    [
        (200, (64, 1024)),
        pytest.param(2000, (16,), marks=pytest.mark.extended),
        pytest.param(3000, (4, 16, 64, 1024), marks=pytest.mark.extended),
    ],
)
def test_overhead_is_charged_to_the_pool_and_hinders_nothing(real_cloud, mib, kibs):
    admin = real_cloud.admin
    top = subvolume_of(real_cloud, share := make.make_share(admin))
    write_file(file := top / "data", 0.95)
    first = make.make_snapshot(admin, share)
    overwrite(file, mib, *kibs)
    assert btrfs.usage(top).used > 1.1 * GIB
    settles_at_its_size(top)
    until(lambda: provisioned(real_cloud) > 1.1, "the pool to be charged", timeout=20)

    second = make.make_snapshot(admin, share)
    clone = make.make_share(admin, snapshot_id=id_in(second))
    admin.act(share, "revert", {"snapshot_id": id_in(second)})
    admin.wait(share, "available")
    for each in (top, subvolume_of(real_cloud, clone)):
        overwrite(each / "data", 4, 64)
        settles_at_its_size(each)

    body = make.release_share(admin, clone) | {"share_server_id": None}
    clone = make.manage(admin, make.SHARES, body)
    assert admin.get(clone)["size"] == 1
    resize(admin, share, "extend", 2)
    resize(admin, share, "shrink", 1)
    settles_at_its_size(top)
    file.unlink()
    until(lambda: btrfs.usage(top).limit == GIB, "the overhead to go with the file", timeout=20)
    for each in (clone, second, first, share):
        admin.remove(each)
    until(lambda: provisioned(real_cloud) == 0, "the pool to be free", timeout=20)


@pytest.mark.extended
def test_overhead_has_a_ceiling(real_cloud):
    """Each file keeps one block of a large extent."""
    top = subvolume_of(real_cloud, make.make_share(real_cloud.demo))
    for number in range(40):
        if fits(file := top / str(number), 1 / 8):
            btrfs.commit(top)
            os.truncate(file, 4096)
        time.sleep(0.3)
    assert 2.5 * GIB < btrfs.usage(top).used <= btrfs.usage(top).limit == (1 + MAX_OVERHEAD) * GIB
    files.empty(top)
    until(lambda: btrfs.usage(top).limit == GIB, "the overhead to go", timeout=20)


@pytest.mark.extended
def test_a_replica_shows_its_size_and_can_be_overwritten_once_promoted(real_cloud, add_client):
    """Its files were received, so they are copied on write like those of the first release."""
    user, host = real_cloud.demo, add_client()
    make.allow(user, share := make.make_replicated(real_cloud), host.ip)
    write_file(subvolume_of(real_cloud, share) / "data", 0.95)
    replica = make.make_replica(user, share, availability_zone="az2")
    export = user.get(f"{replica}/export-locations")[0]["path"]
    assert df(host, export) == (1024, 972)
    user.act(replica, "promote", {})
    real_cloud.settle()
    overwrite((top := subvolume_of(real_cloud, share)) / "data", 1000, 16)
    settles_at_its_size(top)


def test_the_limit_that_an_administrator_gives_a_released_share_stays(real_cloud, add_client):
    admin, host = real_cloud.admin, add_client()
    make.allow(admin, share := make.make_share(admin), host.ip)
    top, export = subvolume_of(real_cloud, share), make.export_of(admin, share)
    body = make.release_share(admin, share) | {"share_server_id": None}
    btrfs.limit(top, 3 * GIB)
    assert takes(top, 2048)
    assert df(host, export)[0] == 3072
    assert admin.get(make.manage(admin, make.SHARES, body))["size"] == 3


def test_without_its_supervisor_ganesha_serves_on_until_it_is_restarted(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    make.allow(user, share := make.make_share(user), host.ip)
    (ganesha,) = server_processes(real_cloud, "ganesha.nfsd")
    (supervisor := ganesha.parent().parent()).kill()
    until(lambda: not daemons.is_alive(supervisor), "the supervisor to end")
    host.write(export := make.export_of(user, share), "note", "still served")
    assert host.read(export, "note") == "still served"
    real_cloud.run_periodic()
    assert df(host, export) == (1024, 0)
