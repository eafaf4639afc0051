"""What image properties, extra specs and mappings make of a guest's hardware."""

import base64
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from skerry.cli.client import until
from skerry.compute.drivers.devices import Bus, Firmware, Topology, Tpm
from skerry.compute.drivers.simulated import SimulatedHypervisor
from skerry.compute.tables import SHELVED_NVRAM
from tests.compute.factories import (
    SERVERS,
    actions,
    attach,
    console,
    make_server,
    root_volume,
    take,
)
from tests.image.factories import make_image
from tests.network.factories import PORTS, make_subnet
from tests.support.scenarios import id_in
from tests.volume.factories import VOLUMES, latest, make_volume

FLAVORS = "/compute/v2.1/flavors"
DISKS = "block_device_mapping_v2"
LOCAL = {"source_type": "blank", "destination_type": "local", "boot_index": -1}
NEW_VOLUME = {"source_type": "blank", "destination_type": "volume", "volume_size": 1}


@pytest.fixture
def started(monkeypatch):
    """The hardware of each guest that has been started."""
    found, start = [], SimulatedHypervisor.start

    def record(driver, guest_id, hardware):
        found.append(hardware)
        start(driver, guest_id, hardware)

    monkeypatch.setattr(SimulatedHypervisor, "start", record)
    return found


@pytest.fixture
def prepared(monkeypatch):
    """What each guest's disks were made from, and the NVRAM that it was given."""
    found, prepare = [], SimulatedHypervisor.prepare

    def record(driver, guest_id, drive, disks, console, nvram):
        kinds = {k: v.content if isinstance(v.content, str) else "copy" for k, v in disks.items()}
        found.append(({name: (kinds[name], disks[name].size_mib) for name in disks}, nvram))
        prepare(driver, guest_id, drive, disks, console, nvram or {"variables": b"its own"})

    monkeypatch.setattr(SimulatedHypervisor, "prepare", record)
    return found


def flavor(cloud, specs=None, **fields):
    fields = {"name": str(uuid.uuid4()), "ram": 256, "vcpus": 4, "disk": 2} | fields
    flavor_id = cloud.admin.post(FLAVORS, flavor=fields)["id"]
    cloud.admin.post(f"{FLAVORS}/{flavor_id}/os-extra_specs", extra_specs=specs or {})
    return flavor_id


def image(cloud, **properties):
    return id_in(make_image(cloud.demo, **properties))


def drives(hardware):
    return [(d.slot, d.bus, "cd" if d.cdrom else "disk", d.boot_index) for d in hardware.disks]


def test_a_plain_image_gets_a_screen_and_a_machine_type_that_outlasts_an_upgrade(
    cloud, started, monkeypatch
):
    server = make_server(cloud.demo)
    assert (started[0].devices.video_model, started[0].devices.machine_type) == (
        "vga",
        "pc-i440fx-10.2",
    )
    features = SimulatedHypervisor.features(None)
    newer = {**features.machine_types, "pc": "pc-i440fx-11.0", "pc-i440fx-11.0": "pc-i440fx-11.0"}
    monkeypatch.setattr(
        SimulatedHypervisor, "features", lambda _: features._replace(machine_types=newer)
    )
    cloud.node.stats_pollers.refresh()
    for action in ("suspend", "resume", "migrate", "confirmResize", "shelve", "unshelve"):
        take(cloud.admin, server, action)
    assert [each.devices for each in started] == [started[0].devices] * 4
    make_server(cloud.demo)
    assert started[-1].devices.machine_type == "pc-i440fx-11.0"


def test_properties_and_specs_take_effect_as_people_type_them(cloud, started):
    properties = {
        "hw_firmware_type": "UEFI ",
        "hw_disk_bus": "scsi",
        "hw_vif_model": "e1000",
        "hw_video_model": "virtio",
        "hw_qemu_guest_agent": "Yes",
        "hw_rng_model": "virtio",
        "hw_cpu_max_sockets": "2",
        "hw_cdrom_bus": "",
        "os_type": "Windows",
        "architecture": "amd64",
        "os_distro": "anything",
    }
    specs = {"os:secure_boot": "required", "hw:tpm_version": "2.0", "hw_rng:allowed": "False"}
    specs |= {"quota:disk_read_iops_sec": 50, "hw:watchdog_action": "reset", "rack": "7"}
    server = make_server(
        cloud.demo, imageRef=image(cloud, **properties), flavorRef=flavor(cloud, specs)
    )
    assert started[0].devices._asdict() == {
        "machine_type": "pc-q35-10.2",
        "firmware": Firmware.SECURE_BOOT,
        "topology": Topology(2, 2, 1),
        "disk_bus": Bus.SCSI,
        "cdrom_bus": Bus.SATA,
        "scsi_controller": True,
        "nic_model": "e1000",
        "video_model": "virtio",
        "tablet": True,
        "rng": False,
        "watchdog": True,
        "guest_agent": True,
        "tpm": Tpm("2.0", "tpm-tis"),
        "local_clock": True,
        "config_drive": True,
    }
    assert [(disk.bus, disk.limits) for disk in started[0].disks] == [(Bus.SCSI, {"iops-read": 50})]
    assert attach(cloud.demo, server, make_volume(cloud.demo))["device"] == "/dev/sdb"

    take(cloud.demo, server, "resize", {"flavorRef": flavor(cloud)})
    changed = {"firmware": Firmware.UEFI, "tpm": None, "rng": True, "watchdog": False}
    assert started[-1].devices == started[0].devices._replace(**changed)
    take(cloud.demo, server, "revertResize")
    assert started[-1].devices == started[0].devices


def test_what_cannot_be_honoured_is_refused_by_name_and_leaves_nothing(cloud):
    networks = [{"uuid": make_subnet(cloud.demo)["network_id"]}]
    for properties, specs, cause in (
        ({"hw_architecture": "aarch64"}, {}, "hw_architecture=aarch64"),
        ({"hypervisor_type": "vmware"}, {}, "hypervisor_type=vmware"),
        ({"hw_machine_type": "virt"}, {}, "hw_machine_type=virt"),
        ({"hw_machine_type": "pc,accel=kvm"}, {}, "hw_machine_type=pc,accel=kvm"),
        ({"hw_firmware_type": "efi"}, {}, "must be bios or uefi"),
        ({"hw_cdrom_bus": "virtio"}, {}, "hw_cdrom_bus=virtio"),
        ({"hw_qemu_guest_agent": "maybe"}, {}, "true or false"),
        ({"hw_sound_model": "ac97"}, {}, "hw_sound_model=ac97"),
        ({"trait:CUSTOM_GPU": "required"}, {}, "trait:CUSTOM_GPU"),
        ({"hw_machine_type": "q35", "hw_disk_bus": "ide"}, {}, "no ide bus"),
        ({"os_secure_boot": "required"}, {}, "needs hw_firmware_type=uefi"),
        ({"os_require_quiesce": "yes"}, {}, "needs the image property hw_qemu_guest_agent"),
        ({"hw_tpm_version": "1.2"}, {"hw:tpm_version": "2.0"}, "and the flavor has hw:tpm_version"),
        ({"hw_tpm_version": "1.2"}, {"hw:tpm_model": "tpm-crb"}, "needs hw_tpm_version=2.0"),
        ({}, {"hw:cpu_policy": "dedicated"}, "hw:cpu_policy=dedicated"),
        ({}, {"hw:cpu_cores": "3"}, "4 vCPUs cannot be arranged as hw_cpu_cores=3"),
        ({}, {"hw:firmware_type": "uefi"}, "hw:firmware_type=uefi"),
        ({}, {"resources1:VGPU": "1"}, "resources1:VGPU"),
        ({}, {"quota:disk_total_iops_sec": 1, "quota:disk_read_iops_sec": 1}, "total_iops_sec"),
    ):
        wanted = {"name": "x", "networks": networks, "flavorRef": flavor(cloud, specs)}
        image_id = image(cloud, **properties)
        root = NEW_VOLUME | {"source_type": "image", "uuid": image_id, "boot_index": 0}
        for source in ({"imageRef": image_id}, {DISKS: [root]}):
            assert cause in cloud.demo.refused(400, "POST", SERVERS, server=wanted | source)
    assert cloud.demo.get(SERVERS) == cloud.demo.get(PORTS) == cloud.demo.get(VOLUMES) == []


def test_a_change_of_image_or_flavor_is_checked_too(cloud, started):
    server, foreign = make_server(cloud.demo), image(cloud, hw_architecture="aarch64")
    for body in (
        {"rebuild": {"imageRef": foreign}},
        {"rescue": {"rescue_image_ref": foreign}},
        {"resize": {"flavorRef": flavor(cloud, {"hw:mem_page_size": "large"})}},
    ):
        assert "cannot be honoured" in cloud.demo.refused(400, "POST", f"{server}/action", **body)
    assert [action["action"] for action in actions(cloud.demo, server)] == ["create"]

    other = image(cloud, hw_firmware_type="uefi", hw_disk_bus="sata")
    take(cloud.demo, server, "rescue", {"rescue_image_ref": other})
    assert drives(started[-1]) == [(0, "sata", "disk", 0), (1, "sata", "disk", None)]
    take(cloud.demo, server, "unrescue")
    assert started[-1] == started[0]
    take(cloud.demo, server, "rebuild", {"imageRef": other})
    assert started[-1].devices.firmware is Firmware.UEFI


@pytest.mark.parametrize(
    ("disk_format", "mapped", "expected"),
    [
        ("raw", {"disk_bus": "sata"}, [(1, "sata", "disk", 0)]),
        ("iso", {"device_type": "disk", "disk_bus": "ide"}, [(1, "ide", "disk", 0)]),
        ("iso", {"device_type": "disk"}, [(1, "virtio", "disk", 0)]),
        ("raw", {"device_type": "cdrom"}, [(1, "virtio", "disk", 0), (19, "ide", "cd", 1)]),
    ],
)
def test_a_rebuild_keeps_what_the_root_was_mapped_as(cloud, started, disk_format, mapped, expected):
    image_id = image(cloud, disk_format=disk_format)
    root = {"source_type": "image", "uuid": image_id, "boot_index": 0} | mapped
    take(cloud.demo, make_server(cloud.demo, **{DISKS: [root]}), "rebuild", {"imageRef": image_id})
    assert [drives(each) for each in started] == [expected] * 2


def test_a_rebuild_reads_a_root_volumes_metadata_again(cloud, started):
    root = root_volume(cloud.demo, blind := make_image(cloud.demo, hw_video_model="none"))
    server = make_server(cloud.demo, **{DISKS: [root]})
    changed = {"metadata": {"hw_video_model": "vga"}}
    cloud.demo.act(f"{VOLUMES}/{root['uuid']}", "os-set_image_metadata", changed)
    take(cloud.demo, server, "rebuild", {"imageRef": id_in(blind)})
    assert [each.devices.video_model for each in started] == [None, "vga"]


def test_a_server_goes_to_a_host_that_has_what_it_needs(cloud, monkeypatch):
    features = SimulatedHypervisor.features(None)
    monkeypatch.setattr(
        SimulatedHypervisor, "features", lambda host: features._replace(tpm=host.backend == "host2")
    )
    cloud.node.stats_pollers.refresh()
    for _ in range(2):
        server = make_server(cloud.demo, imageRef=image(cloud, hw_tpm_version="2.0"))
        assert cloud.admin.get(server)["OS-EXT-SRV-ATTR:host"] == "host2"
    assert "swtpm" in cloud.admin.refused(400, "POST", f"{server}/action", migrate=None)


def test_nvram_follows_a_server_and_goes_with_it(cloud, prepared):
    server = make_server(cloud.demo, imageRef=(image_id := image(cloud)))
    for action, body in (
        ("resize", {"flavorRef": "1"}),
        ("confirmResize", None),
        ("migrate", None),
        ("confirmResize", None),
        ("rebuild", {"imageRef": image_id}),
        ("shelve", None),
        ("unshelve", None),
        ("shelve", None),
    ):
        take(cloud.admin, server, action, body)
    assert [nvram for _, nvram in prepared] == [{}] + [{"variables": b"its own"}] * 4
    cloud.demo.remove(server)
    with cloud.node.db.read() as tx:
        assert SHELVED_NVRAM.all(tx) == []


def test_an_iso_image_is_a_cd_beside_a_blank_root_disk(cloud, started, prepared):
    iso = make_image(cloud.demo, disk_format="iso")
    server = make_server(cloud.demo, imageRef=id_in(iso), flavorRef="1")
    assert prepared[-1][0] == {"root": ("blank", 5120), "cdrom": ("copy", 0)}
    assert drives(started[-1]) == [(1, "virtio", "disk", 0), (19, "ide", "cd", 1)]
    for action in ("migrate", "confirmResize", "shelve", "unshelve"):
        take(cloud.admin, server, action)
        assert prepared[-1][0] == {"root": ("copy", 5120), "cdrom": ("copy", 0)}
    take(cloud.demo, server, "shelve")
    cloud.admin.post(f"{iso}/actions/deactivate")
    assert "server's CD" in cloud.demo.refused(409, "POST", f"{server}/action", unshelve=None)
    cloud.admin.remove(iso)
    assert take(cloud.demo, server, "unshelve") == "ACTIVE"
    assert prepared[-1][0] == {"root": ("copy", 5120)}


def test_an_installer_on_one_volume_fills_another(cloud, started):
    iso = {"source_type": "image", "uuid": image(cloud, disk_format="iso"), "boot_index": 1}
    cd = NEW_VOLUME | iso | {"device_type": "cdrom", "disk_bus": "scsi"}
    server = make_server(cloud.demo, **{DISKS: [cd, NEW_VOLUME | {"boot_index": 0}]})
    assert drives(started[-1]) == [(1, "virtio", "disk", 0), (4, "scsi", "cd", 1)]
    assert [disk.read_only for disk in started[-1].disks] == [False, True]

    volume_id = started[-1].disks[1].serial
    latest(cloud.demo).act(f"{VOLUMES}/{volume_id}", "os-extend", {"new_size": 2})
    cloud.settle()
    assert "once it is stopped and started" in cloud.demo.messages(volume_id)[0]
    cloud.demo.request("DELETE", f"{server}/os-volume_attachments/{volume_id}")
    cloud.demo.wait(f"{VOLUMES}/{volume_id}", "available")
    for action in ("suspend", "resume"):
        take(cloud.demo, server, action)
    assert started[-1].devices == started[0].devices  # The controller has stayed.


def test_blank_local_disks_divide_the_flavors_space(cloud, started, prepared):
    roomy = flavor(cloud, swap=64, **{"OS-FLV-EXT-DATA:ephemeral": 5})
    mappings = [
        LOCAL | {"volume_size": 1, "guest_format": "ext4"},
        LOCAL | {"volume_size": 32, "guest_format": "swap"},
        LOCAL | {"volume_size": 3, "disk_bus": "scsi"},
        NEW_VOLUME,
    ]
    server = make_server(cloud.demo, imageRef=image(cloud), flavorRef=roomy, **{DISKS: mappings})
    made = {"ephemeral": ("ext4", 1024), "ephemeral1": ("ext4", 3072), "swap": ("swap", 32)}
    assert prepared[-1][0] == {"root": ("copy", 2048)} | made
    assert [(slot, bus) for slot, bus, *_ in drives(started[-1])] == [
        *((slot, "virtio") for slot in (1, 2, 3)),
        (4, "scsi"),
        (7, "virtio"),
    ]
    take(
        cloud.demo,
        server,
        "resize",
        {"flavorRef": flavor(cloud, **{"OS-FLV-EXT-DATA:ephemeral": 9})},
    )
    kept = {"ephemeral": ("copy", 1024), "ephemeral1": ("copy", 3072)}
    assert prepared[-1][0] == {"root": ("copy", 2048)} | kept

    wanted = {"name": "x", "imageRef": image(cloud), "flavorRef": roomy}
    wanted["networks"] = [{"uuid": make_subnet(cloud.demo)["network_id"]}]
    root = {"source_type": "image", "uuid": wanted["imageRef"], "boot_index": 0}
    for mappings, cause in (
        ([LOCAL | {"volume_size": 3}] * 2, "5 GiB of ephemeral space, and the mappings ask for 6"),
        ([LOCAL | {"volume_size": 65, "guest_format": "swap"}], "64 MiB of swap"),
        ([LOCAL | {"guest_format": "swap"}] * 2, "only one swap"),
        ([LOCAL | {"guest_format": "zfs"}], "ext4, swap"),
        ([LOCAL | {"boot_index": 1}], "'boot_index' of -1"),
        ([LOCAL | {"device_type": "cdrom"}], "cannot have the 'device_type' cdrom"),
        ([root | {"uuid": image(cloud)}], "different images"),
        ([root | {"volume_size": 3}], "has the flavor's 2 GiB"),
        ([NEW_VOLUME | {"guest_format": "ext4"}], "Only a local disk"),
        ([NEW_VOLUME | {"device_type": "lun"}], "device_type"),
        ([NEW_VOLUME | {"device_type": "cdrom", "disk_bus": "virtio"}], "ide, sata or scsi"),
        ([NEW_VOLUME | {"disk_bus": "ide"}] * 4, "ide bus takes 4 drives"),
    ):
        assert cause in cloud.demo.refused(400, "POST", SERVERS, server=wanted | {DISKS: mappings})


def test_a_bus_without_hot_plug_changes_only_while_the_server_is_off(cloud, started):
    user, volume = cloud.demo, make_volume(cloud.demo)
    server = make_server(user, imageRef=image(cloud, hw_disk_bus="sata"))
    path, body = f"{server}/os-volume_attachments", {"volumeId": id_in(volume)}
    assert "Stop the server" in user.refused(409, "POST", path, volumeAttachment=body)
    take(user, server, "os-stop")
    attach(user, server, volume)
    take(user, server, "os-start")
    assert drives(started[-1]) == [(1, "sata", "disk", 0), (4, "sata", "disk", None)]
    assert "Stop the server" in user.refused(409, "DELETE", f"{path}/{id_in(volume)}")


@pytest.mark.settings("compute.force_config_drive=false")
def test_a_config_drive_can_be_left_to_the_request_and_the_image(cloud, started):
    insisting = {"imageRef": image(cloud, img_config_drive="mandatory")}
    for fields, has_one in (({}, False), ({"config_drive": "True"}, True), (insisting, True)):
        view = cloud.demo.get(make_server(cloud.demo, **fields))
        assert (bool(view["config_drive"]), started[-1].devices.config_drive) == (has_one, has_one)


def test_a_password_changes_through_the_agent_and_is_kept_for_the_keys_owner(cloud):
    user, body = cloud.demo, {"adminPass": "sesame"}
    refusal = user.refused(409, "POST", f"{make_server(user)}/action", changePassword=body)
    assert "hw_qemu_guest_agent" in refusal

    key = user.post("/compute/v2.1/os-keypairs", keypair={"name": "mine"})["private_key"]
    windows = image(cloud, hw_qemu_guest_agent="yes", os_type="windows")
    user.act(server := make_server(user, imageRef=windows, key_name="mine"), "changePassword", body)
    assert "The password of Administrator has changed" in console(user, server)
    stored = base64.b64decode(user.get(f"{server}/os-server-password"))
    assert load_pem_private_key(key.encode(), None).decrypt(stored, PKCS1v15()) == b"sesame"

    cloud.fault("compute.set_password")
    user.refused(409, "POST", f"{server}/action", changePassword=body)
    take(user, server, "os-stop")
    user.refused(409, "POST", f"{server}/action", changePassword=body)
    names = [action["action"] for action in actions(user, server)]
    assert names == ["stop", "changePassword", "create"]


@pytest.mark.settings("work.threads_per_project=4")
def test_agents_that_do_not_answer_hold_up_no_other_request(cloud, monkeypatch):
    user, answered, waiting = cloud.demo, threading.Event(), []
    server = make_server(user, imageRef=image(cloud, hw_qemu_guest_agent="yes"))
    monkeypatch.setattr(
        SimulatedHypervisor, "set_password", lambda *_: waiting.append(1) or answered.wait(60)
    )
    request = partial(user.send, "POST", f"{server}/action", changePassword={"adminPass": "x"})
    with ThreadPoolExecutor(6) as threads:
        replies = [threads.submit(request) for _ in range(6)]
        until(lambda: len(waiting) == 4, "four requests to wait")
        make_server(cloud.stranger)
        assert len(waiting) == 4  # The others have no thread yet.
        assert not any(reply.done() for reply in replies)
        answered.set()
    assert [reply.result().status_code for reply in replies] == [202] * 6
