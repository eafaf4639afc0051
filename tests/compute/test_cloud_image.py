"""A distribution's cloud image, unchanged, as its user would drive it."""

import re
import shlex
from contextlib import contextmanager
from pathlib import Path

import pytest

from skerry.host import programs
from tests.compute.factories import (
    attach,
    await_console,
    console,
    make_server,
    shutdowns,
    take,
)
from tests.compute.ssh import workstation
from tests.image.factories import IMAGES, make_image
from tests.share.factories import allow, export_of, isolated, make_share
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume

pytestmark = [
    pytest.mark.timeout(2400),
    pytest.mark.settings("compute.shutdown_timeout=300"),
]
EXTENDED = pytest.mark.extended
UEFI = {"hw_firmware_type": "uefi"}
AGENT = {"hw_qemu_guest_agent": "yes", "os_require_quiesce": "yes"}
MANUAL = Path(__file__).parents[2] / "docs/shares.md"
VARIABLE = "/sys/firmware/efi/efivars/Mark-12345678-1234-1234-1234-123456789abc"


@pytest.fixture
def open_real_cloud(open_cloud, tmp_path):
    @contextmanager
    def opened(driver):
        drivers = (f"compute.hosts.host{number}.driver={driver}" for number in (1, 2))
        with open_cloud(*drivers, simulate=False) as cloud, workstation(cloud, tmp_path) as desk:
            yield cloud, desk

    return opened


@pytest.mark.parametrize(
    ("driver", "firmware"),
    [
        pytest.param("qemu", "uefi", marks=pytest.mark.slow),
        pytest.param("qemu", "bios", marks=EXTENDED),
        pytest.param("libvirt", "uefi", marks=EXTENDED),
        pytest.param("libvirt", "bios", marks=EXTENDED),
    ],
)
def test_the_image_does_all_that_a_user_expects(
    open_real_cloud, cloud_image, tmp_path, driver, firmware
):
    with open_real_cloud(driver) as (cloud, desk):
        user = cloud.demo
        server = desk.boot(cloud_image, AGENT | (UEFI if firmware == "uefi" else {}), name="Web 1")
        other = make_server(user, name="database", networks=[{"uuid": desk.subnet["network_id"]}])
        user.act(other, "pause")  # It has nothing to boot, and need not use a processor.
        where = isolated(user, desk.subnet)
        nfs, smb = make_share(user, **where), make_share(user, share_proto="CIFS", **where)
        allow(user, nfs, desk.address_of(server))
        key = allow(user, smb, "alice", kind="user")["access_key"]
        desk.await_ssh(server)

        assert desk.run(server, "hostname") == "web-1"
        assert desk.run(server, "[ -d /sys/firmware/efi ] && echo uefi || echo bios") == firmware
        assert int(desk.run(server, "findmnt -bno SIZE /")) > 4.5 * 2**30
        assert desk.run(server, "getent ahostsv4 database").startswith(f"{desk.address_of(other)} ")

        values = {"nfs_path": export_of(user, nfs), "smb_path": export_of(user, smb)}
        values |= {"user": "alice", "access_key": key}
        (commands,) = re.findall(r"## Mounting.*?```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)
        desk.run(server, "".join(f"{k}={shlex.quote(v)}\n" for k, v in values.items()) + commands)
        for point, kind in (("/mnt/nfs", "nfs4"), ("/mnt/smb", "cifs")):
            script = f"echo hello | sudo tee {point}/file; sync; findmnt -no FSTYPE {point}"
            assert desk.run(server, script).split() == ["hello", kind]

        attach(user, server, volume := make_volume(user, size=3))
        by_id = f"/dev/disk/by-id/virtio-{id_in(volume)[:20]}"
        script = f"udevadm wait --timeout 120 {by_id}; lsblk -bno SIZE {by_id}"
        assert int(desk.run(server, script)) == 3 * 2**30

        user.act(server, "changePassword", {"adminPass": "open sesame"})
        assert desk.run(server, "echo 'open sesame' | su -c whoami 2>/dev/null") == "root"

        # Only a freeze puts this on the disk in time.
        desk.run(server, "sudo sysctl -q vm.dirty_writeback_centisecs=0; echo unsynced >note")
        assert take(user, server, "createImage", {"name": "copy"}) == "ACTIVE"
        assert read_in_snapshot(user, "/home/debian/note", tmp_path) == "unsynced\n"
        desk.run(server, "echo thawed >note; sync")

        assert take(user, server, "os-stop") == "SHUTOFF"
        assert [each["outcome"] for each in shutdowns(user, server)] == ["clean"]


def read_in_snapshot(user, path, directory):
    (image,) = user.get(IMAGES, name="copy")["images"]
    (qcow2 := directory / "copy").write_bytes(user.http.get(f"{IMAGES}/{image['id']}/file").content)
    raw = directory / "copy.raw"
    try:
        programs.run("qemu-img", "convert", "-f", "qcow2", "-O", "raw", qcow2, raw, timeout=600)
        return programs.run("debugfs", "-R", f"cat {path}", f"{raw}?offset={128 * 2**20}")
    finally:
        for each in (qcow2, raw):
            each.unlink(missing_ok=True)


@EXTENDED
@pytest.mark.parametrize("driver", ["qemu", "libvirt"])
def test_uefi_variables_follow_a_server_on_q35_and_scsi(open_real_cloud, cloud_image, driver):
    asked = {"hw_machine_type": "q35", "hw_disk_bus": "scsi", "hw_tpm_version": "2.0"}
    with open_real_cloud(driver) as (cloud, desk):
        server = desk.boot(cloud_image, UEFI | asked)
        desk.await_ssh(server)
        attach(cloud.demo, server, volume := make_volume(cloud.demo))
        by_id = f"/dev/disk/by-id/scsi-0QEMU_QEMU_HARDDISK_{id_in(volume)}"
        desk.run(server, f"udevadm wait --timeout 120 {by_id} /dev/tpm0")
        desk.run(server, rf"printf '\7\0\0\0marked' | sudo dd of={VARIABLE} bs=10 iflag=fullblock")

        take(cloud.demo, server, "os-stop")
        for action, body, status in (
            ("resize", {"flavorRef": "2"}, "VERIFY_RESIZE"),
            ("confirmResize", None, "SHUTOFF"),
            ("migrate", None, "VERIFY_RESIZE"),
            ("confirmResize", None, "SHUTOFF"),
            ("shelve", None, "SHELVED_OFFLOADED"),
            ("unshelve", None, "ACTIVE"),
        ):
            assert take(cloud.admin, server, action, body) == status
        desk.await_ssh(server)
        assert desk.run(server, f"tail -c 6 {VARIABLE}") == "marked"


@EXTENDED
@pytest.mark.parametrize("driver", ["qemu", "libvirt"])
def test_secure_boot_refuses_a_boot_loader_that_is_not_signed(open_real_cloud, cloud_image, driver):
    with open_real_cloud(driver) as (cloud, _):
        image = make_image(cloud.demo, cloud_image.read_bytes(), **UEFI, os_secure_boot="required")
        server = make_server(cloud.demo, imageRef=id_in(image), flavorRef="1")
        await_console(cloud.demo, server, "Access Denied")
        assert "GRUB" not in console(cloud.demo, server)
