"""What the life cycle does to the data of guests that really run."""

import re
from pathlib import Path

import psutil
import pytest

from skerry.cli.client import until
from tests.compute.factories import (
    at,
    attach,
    await_console,
    console,
    make_server,
    root_volume,
    shutdowns,
    take,
)
from tests.image.factories import IMAGES, make_image
from tests.support import machine
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume

pytestmark = [
    pytest.mark.slow,
    pytest.mark.settings(*(f"compute.hosts.host{n}.ram_mib=2048" for n in (1, 2))),
]

# At each boot it lists the marks on all its disks, and leaves one that only a shutdown can save.
MARKER = """
exec >/dev/console 2>&1
for disk in /sys/block/vd*; do
  echo "DISK $(cat $disk/serial) $(($(cat $disk/size) / 2048)) MiB"
  mount /dev/${disk##*/}2 /mnt 2>/dev/null || continue
  grep -sh . /mnt/mark-* | sed 's/^/KEPT /'
  umount /mnt
done
echo 0 >/proc/sys/vm/dirty_writeback_centisecs
mount -o remount,commit=3600 /
mark=$(cat /proc/sys/kernel/random/uuid)
echo $mark >/mark-$mark
echo "WROTE $mark"
"""
LATE_LISTENER = """
exec >/dev/console 2>&1
echo NOT-LISTENING; sleep 5
for device in /dev/input/event*; do
  (exec <$device; echo "LISTENING $(cat /proc/uptime)"; dd bs=24 count=1 >/dev/null 2>&1
   echo "HEARD $(cat /proc/uptime)"; poweroff -f) &
done
wait
"""
ISO = Path("/usr/lib/grub-rescue/grub-rescue-cdrom.iso")
ACTIONS = {
    "os-stop": ({}, "os-start"),
    "rescue": ({}, "unrescue"),
    "resize": ({"flavorRef": "1"}, "revertResize"),
    "migrate": ({}, "confirmResize"),
    "shelve": ({}, "unshelve"),
}


@pytest.fixture
def cloud(real_cloud):
    return real_cloud


@pytest.fixture
def boot(cloud, guest_image):
    def booted(
        script,
        mark="GUEST-READY",
    ):
        image = make_image(cloud.demo, guest_image.read_bytes())
        server = make_server(cloud.demo, script, imageRef=id_in(image))
        await_console(cloud.demo, server, mark)
        return server

    return booted


def next_boot(cloud, server, seen):
    """Return what the marker printed at a boot whose mark is not yet in `seen`, and add that."""

    def newest():
        *_, text, _ = ["", *console(cloud.demo, server).split("GUEST-READY")]
        marks = re.findall(r"WROTE (\S+)", text)
        return marks and marks[-1] not in seen and (text, marks[-1])

    text, mark = until(newest, "the guest to boot")
    seen.append(mark)
    return text


@pytest.mark.parametrize("shutdown_type", ["SOFT", "HARD"])
def test_a_file_written_without_sync_survives_only_a_soft_shutdown(cloud, boot, shutdown_type):
    server, marks = boot(MARKER), []
    next_boot(cloud, server, marks)
    for action, (body, sequel) in ACTIONS.items():
        mark = marks[-1]
        status = take(cloud.admin, server, action, body | {"shutdown_type": shutdown_type})
        if is_off := status in ("SHUTOFF", "SHELVED_OFFLOADED"):
            take(cloud.demo, server, sequel)
        told = next_boot(cloud, server, marks)
        assert (f"KEPT {mark}" in told) == (shutdown_type == "SOFT"), action
        assert f"DISK root {5120 if action == 'resize' else 1024} MiB" in told
        assert ("DISK rescue" in told) == (action == "rescue")
        if not is_off:
            assert take(cloud.demo, server, sequel) == "ACTIVE"
        if sequel in ("unrescue", "revertResize"):
            next_boot(cloud, server, marks)


def test_a_volume_keeps_what_was_cached_when_its_server_stopped_until_a_rebuild(cloud, guest_image):
    root = root_volume(cloud.demo, make_image(cloud.demo, guest_image.read_bytes()))
    disks, marks = [root | {"delete_on_termination": False}], []
    next_boot(cloud, first := make_server(cloud.demo, MARKER, block_device_mapping_v2=disks), marks)
    take(cloud.demo, first, "os-stop")
    cloud.demo.remove(first)
    second = make_server(cloud.demo, MARKER, block_device_mapping_v2=disks)
    assert f"KEPT {marks[0]}" in next_boot(cloud, second, marks)

    image = {"imageRef": id_in(make_image(cloud.demo, guest_image.read_bytes()))}
    assert take(at(cloud.demo, "2.93"), second, "rebuild", image) == "ACTIVE"
    assert "KEPT" not in next_boot(cloud, second, marks)


def test_a_guest_that_listens_late_stops_within_one_interval(cloud, boot):
    server = boot(LATE_LISTENER, "NOT-LISTENING")
    assert take(cloud.demo, server, "os-stop") == "SHUTOFF"
    (shutdown,) = shutdowns(cloud.demo, server)
    assert (shutdown["outcome"], shutdown["signals"] > 1) == ("clean", True)
    told = console(cloud.demo, server)
    listening, heard = (
        float(re.findall(rf"^{word} (\S+)", told, re.M)[-1]) for word in ("LISTENING", "HEARD")
    )
    assert heard - listening < 2 + 1  # The interval, and the guest's own slowness.


def test_a_deaf_guest_on_a_volume_is_forced_off_at_its_images_timeout(cloud, guest_image):
    image = make_image(cloud.demo, guest_image.read_bytes(), os_shutdown_timeout="4")
    root = {"source_type": "image", "uuid": id_in(image), "destination_type": "volume"}
    disks = [root | {"boot_index": 0, "volume_size": 1}]
    server = make_server(
        cloud.demo, "echo DEAF >/dev/console; sleep 999", block_device_mapping_v2=disks
    )
    await_console(cloud.demo, server, "DEAF")
    assert take(cloud.demo, server, "os-stop") == "SHUTOFF"
    (shutdown,) = shutdowns(cloud.demo, server)
    assert (shutdown["outcome"], shutdown["reason"], shutdown["signals"]) == (
        "forced",
        "timeout",
        2,
    )
    assert 4 <= shutdown["seconds"] < 10


@pytest.mark.parametrize("driver", ["qemu", "libvirt"])
def test_a_guest_lives_through_what_may_befall_it(open_cloud, guest_image, driver):
    script = """
    exec >/dev/console 2>&1
    cat /run/config/openstack/latest/meta_data.json
    echo "EPHEMERAL $(findfs LABEL=ephemeral0)"; swapon /dev/vdc && echo SWAPPING
    (until [ -e /dev/vdd ]; do sleep 0.2; done
     if head -c 7 /dev/vdd | grep -q written; then poweroff -f; fi
     printf written | dd of=/dev/vdd conv=fsync; echo PLUGGED) &
    """
    with open_cloud(f"compute.hosts.host1.driver={driver}", simulate=False) as cloud:
        user = cloud.demo
        extras = {"swap": 16, "OS-FLV-EXT-DATA:ephemeral": 1}
        flavor = cloud.admin.post(
            "/compute/v2.1/flavors",
            flavor={"name": "x", "ram": 192, "vcpus": 1, "disk": 1} | extras,
        )
        key = user.post("/compute/v2.1/os-keypairs", keypair={"name": "mine"})["public_key"]
        image = id_in(make_image(user, guest_image.read_bytes()))
        fields = {"availability_zone": "az1", "key_name": "mine", "adminPass": "sesame"}
        server = make_server(user, script, imageRef=image, flavorRef=flavor["id"], **fields)
        told = await_console(user, server, "GUEST-READY")
        for expected in ("GUEST-IP 10.0.0.", key, "sesame", "EPHEMERAL /dev/vdb", "SWAPPING"):
            assert expected in told

        (card,) = at(cloud.admin, "2.48").get(f"{server}/diagnostics")["nic_details"]
        assert min(card["rx_packets"], card["tx_packets"]) > 1  # Those of DHCP.
        cloud.admin.act(server, "injectNetworkInfo")
        take(user, server, "suspend")
        cloud.restart()
        assert take(user, server, "resume") == "ACTIVE"
        attach(user, server, volume := make_volume(user))
        assert await_console(user, server, "PLUGGED").count("GUEST-READY") == 1
        assert take(user, server, "createImage", {"name": "copy"}) == "ACTIVE"
        assert user.get(IMAGES, name="copy")["images"][0]["virtual_size"] == 2**30
        user.request("DELETE", f"{server}/os-volume_attachments/{id_in(volume)}")
        user.wait(volume, "available")

        cloud.stop()
        machine.sweep(cloud.state.path)  # The machine reboots.
        cloud.start()
        await_console(user, server, "GUEST-READY", after=len(told) + 20)
        attach(user, server, volume)  # The guest finds its data there, and powers itself off.
        until(
            lambda: cloud.run_periodic() or user.get(server)["status"] == "SHUTOFF",
            "the guest to halt",
        )

        take(user, server, "os-start")
        for process in psutil.process_iter(["name", "cmdline"], ad_value=()):
            if "qemu" in process.info["name"] and id_in(server) in process.info["cmdline"]:
                process.kill()
        until(
            lambda: cloud.run_periodic() or user.get(server)["status"] == "ERROR",
            "the crash to show",
        )
        assert "The guest" in user.get(server)["fault"]["message"]


def test_a_real_iso_boots_as_a_cd(cloud):
    iso = make_image(cloud.demo, ISO.read_bytes(), disk_format="iso")
    server = make_server(cloud.demo, imageRef=id_in(iso))
    told = await_console(cloud.demo, server, "GRUB")
    assert re.search("Hard Disk.*not a bootable disk.*DVD/CD", told, re.DOTALL)


@pytest.mark.parametrize("driver", ["qemu", pytest.param("libvirt", marks=pytest.mark.extended)])
def test_a_guest_sees_the_processors_cards_and_disks_of_its_request(
    open_cloud, guest_image, driver
):
    script = """
    exec >/dev/console 2>&1
    echo "CORES $(cat /sys/devices/system/cpu/cpu?/topology/core_id | xargs)"
    echo "CARD $(cat /sys/bus/pci/devices/0000:00:03.0/device)"
    echo "SECOND $(findfs LABEL=ephemeral1)"; swapon /dev/vdc && echo SWAPPING
    until findfs LABEL=ISOIMAGE 2>/dev/null; do sleep 0.2; done
    """
    with open_cloud(f"compute.hosts.host1.driver={driver}", simulate=False) as cloud:
        shape = {"ram": 256, "vcpus": 2, "disk": 1, "swap": 16, "OS-FLV-EXT-DATA:ephemeral": 2}
        flavor = cloud.admin.post("/compute/v2.1/flavors", flavor={"name": "x"} | shape)["id"]
        asked = {"hw_vif_model": "e1000", "hw_cpu_sockets": "1"}
        image = id_in(make_image(cloud.demo, guest_image.read_bytes(), **asked))
        iso = id_in(make_image(cloud.demo, ISO.read_bytes(), disk_format="iso"))
        blank = {"source_type": "blank", "destination_type": "local", "volume_size": 1}
        cd = {"source_type": "image", "uuid": iso, "destination_type": "volume", "volume_size": 1}
        disks = [blank, blank | {"disk_bus": "scsi"}, cd | {"device_type": "cdrom"}]
        fields = {"imageRef": image, "flavorRef": flavor, "availability_zone": "az1"}
        server = make_server(cloud.demo, script, block_device_mapping_v2=disks, **fields)
        told = await_console(cloud.demo, server, "GUEST-READY")
        for expected in ("CORES 0 1", "CARD 0x100e", "SECOND /dev/sda", "SWAPPING", "/dev/sr"):
            assert expected in told
