"""Volumes under running guests."""

import re

import pytest

from skerry.cli.client import until
from tests.compute.factories import actions, attach, await_console, make_server, root_volume
from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.volume.disks import MIB, file_of, noise, write
from tests.volume.factories import (
    ATTACHMENTS,
    SNAPSHOTS,
    latest,
    limited_type,
    make_group,
    make_group_snapshot,
    make_snapshot,
    make_type,
    make_volume,
    refused_action,
)

# Each number goes to the first disk and then to the second.
COUNT = """
while [ ! -e /dev/vdc ]; do usleep 50000; done
n=1
while :; do
  for disk in vdb vdc; do printf '%09d' $n | dd of=/dev/$disk conv=fsync 2>/dev/null; done
  [ $n = 1 ] && echo COUNTING
  n=$((n + 1))
done
"""
TIME_WRITES_AND_AWAIT_GROWTH = """
while [ ! -e /dev/vdc ]; do usleep 50000; done
for disk in vdb vdc; do
  read began _ </proc/uptime
  dd if=/dev/zero of=/dev/$disk bs=4096 count=21 oflag=direct 2>/dev/null
  read ended _ </proc/uptime
  echo TOOK $disk $began $ended
done
echo TIMED
while [ $(cat /sys/block/vdb/size) = 2097152 ]; do usleep 50000; done
echo GREW $(cat /sys/block/vdb/size) SECTORS
"""


@pytest.fixture
def image(real_cloud, guest_image):
    return make_image(real_cloud.demo, guest_image.read_bytes())


def boot(user, image, script):
    return make_server(user, script, block_device_mapping_v2=[root_volume(user, image)])


def count_in(cloud, volume):
    with file_of(cloud, volume).open("rb") as disk:
        return int(disk.read(9).strip(b"\0") or 0)


@pytest.mark.slow
@pytest.mark.root
def test_a_group_snapshot_catches_a_busy_guest_at_one_instant(open_cloud, state_dir, guest_image):
    """Sparse copies take long enough for a guest that was not paused to run on."""
    plain = [f"volume.backends.{name}.directory={state_dir}/{name}" for name in ("alpha", "beta")]
    with open_cloud(*plain, simulate=False) as cloud:
        user, (group, members) = cloud.demo, make_group(cloud.demo, 2)
        server = boot(user, make_image(user, guest_image.read_bytes()), COUNT)
        for member in members:
            write(cloud, member, noise(member, MIB) * 200, offset=MIB)
            attach(user, server, member)
        await_console(user, server, "COUNTING")

        make_group_snapshot(user, group)
        taken = [user.get(SNAPSHOTS, volume_id=id_in(member))[0]["id"] for member in members]
        first, second = (count_in(cloud, make_volume(user, snapshot_id=each)) for each in taken)
        assert 0 < second <= first <= second + 1
        clone = make_volume(user, source_volid=id_in(members[0]))
        assert count_in(cloud, clone) >= first
        until(lambda: count_in(cloud, members[0]) > count_in(cloud, clone), "the guest to go on")


@pytest.mark.slow
def test_a_guest_is_throttled_and_sees_its_volume_grow(real_cloud, image):
    user = latest(real_cloud.demo)
    slow = make_volume(user, volume_type=limited_type(real_cloud, write_iops_sec=5))
    server = boot(user, image, TIME_WRITES_AND_AWAIT_GROWTH)
    for volume in (slow, make_volume(user)):
        attach(user, server, volume)
    times = re.findall(r"TOOK vd. (\S+) (\S+)", await_console(user, server, "TIMED"))
    limited, free = (float(ended) - float(began) for began, ended in times)
    assert limited > max(3.5, free)

    user.act(slow, "os-extend", {"new_size": 2})
    assert "GREW 4194304 SECTORS" in await_console(user, server, "SECTORS")


@pytest.mark.slow
def test_two_guests_share_a_multiattach_volume(real_cloud, image):
    user, wait = real_cloud.demo, "while [ ! -e /dev/vdb ]; do usleep 50000; done\n"
    volume = make_volume(user, volume_type=make_type(real_cloud, multiattach="<is> True"))
    writer = boot(user, image, wait + "echo hello | dd of=/dev/vdb conv=fsync; echo WRITTEN")
    reader = boot(user, image, wait + "echo READ $(head -c 5 /dev/vdb) DONE")
    attach(user, writer, volume)
    await_console(user, writer, "WRITTEN")
    attach(user, reader, volume)
    assert "READ hello DONE" in await_console(user, reader, "DONE")


def test_a_server_records_that_its_volume_grew(cloud):
    user, volume = latest(cloud.demo), make_volume(cloud.demo)
    attach(user, server := make_server(user), volume)
    user.act(volume, "os-extend", {"new_size": 2})
    user.wait(volume, "in-use")
    assert actions(user, server)[0]["action"] == "extend_volume"


def test_a_servers_volume_cannot_be_taken_from_it_through_the_volume_api(cloud):
    user, volume = latest(cloud.demo), make_volume(cloud.demo)
    attach(user, make_server(user), volume)
    (attachment,) = user.get(ATTACHMENTS)
    assert "compute API" in user.refused(409, "DELETE", f"{ATTACHMENTS}/{attachment['id']}")
    refused_action(user, 409, volume, "os-detach")
    refused_action(cloud.admin, 409, volume, "os-force_detach")
    second = f"{make_server(user)}/os-volume_attachments"
    user.refused(400, "POST", second, volumeAttachment={"volumeId": id_in(volume)})


def test_a_volume_with_a_snapshot_outlives_its_server_and_says_so(cloud):
    user, root = cloud.demo, root_volume(cloud.demo)
    make_snapshot(user, volume := f"/volume/v3/volumes/{root['uuid']}")
    user.remove(make_server(user, block_device_mapping_v2=[root]))
    assert user.get(volume)["status"] == "available"
    assert "still has snapshots" in user.messages(root["uuid"])[0]
