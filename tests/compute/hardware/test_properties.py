"""The hardware that image properties and extra specs give a guest."""

from skerry.compute.drivers.devices import Bus, Firmware, Topology, Tpm
from skerry.compute.drivers.simulated import SimulatedHypervisor
from tests.compute.factories import (
    SERVERS,
    actions,
    attach,
    make_server,
    take,
)
from tests.compute.helpers import (
    DISKS,
    NEW_VOLUME,
    drives_of,
    new_flavor,
    new_image,
)
from tests.network.factories import PORTS, make_subnet
from tests.volume.factories import VOLUMES, make_volume


def test_a_plain_image_gets_a_screen_and_a_machine_type_that_outlasts_an_upgrade(
    cloud, started, monkeypatch
):
    server = make_server(cloud.demo)
    assert (started[0].devices.video_model, started[0].devices.machine_type) == (
        "vga",
        "pc-i440fx-10.2",
    )
    features = cloud.node.compute.hosts["host1"].features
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
        cloud.demo, imageRef=new_image(cloud, **properties), flavorRef=new_flavor(cloud, specs)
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
        "disk_bridge": True,
    }
    assert [(disk.bus, disk.limits) for disk in started[0].disks] == [(Bus.SCSI, {"iops-read": 50})]
    assert attach(cloud.demo, server, make_volume(cloud.demo))["device"] == "/dev/sdb"

    take(cloud.demo, server, "resize", {"flavorRef": new_flavor(cloud)})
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
        wanted = {"name": "x", "networks": networks, "flavorRef": new_flavor(cloud, specs)}
        image_id = new_image(cloud, **properties)
        root = NEW_VOLUME | {"source_type": "image", "uuid": image_id, "boot_index": 0}
        for source in ({"imageRef": image_id}, {DISKS: [root]}):
            assert cause in cloud.demo.refused(400, "POST", SERVERS, server=wanted | source)
    assert cloud.demo.get(SERVERS) == cloud.demo.get(PORTS) == cloud.demo.get(VOLUMES) == []


def test_a_change_of_image_or_flavor_is_checked_too(cloud, started):
    server, foreign = make_server(cloud.demo), new_image(cloud, hw_architecture="aarch64")
    for body in (
        {"rebuild": {"imageRef": foreign}},
        {"rescue": {"rescue_image_ref": foreign}},
        {"resize": {"flavorRef": new_flavor(cloud, {"hw:mem_page_size": "large"})}},
    ):
        assert "cannot be honoured" in cloud.demo.refused(400, "POST", f"{server}/action", **body)
    assert [action["action"] for action in actions(cloud.demo, server)] == ["create"]

    other = new_image(cloud, hw_firmware_type="uefi", hw_disk_bus="sata")
    take(cloud.demo, server, "rescue", {"rescue_image_ref": other})
    assert drives_of(started[-1]) == [(0, "sata", "disk", 0), (1, "sata", "disk", None)]
    take(cloud.demo, server, "unrescue")
    assert started[-1] == started[0]
    take(cloud.demo, server, "rebuild", {"imageRef": other})
    assert started[-1].devices.firmware is Firmware.UEFI


def test_a_server_goes_to_a_host_that_has_what_it_needs(cloud, monkeypatch):
    features = cloud.node.compute.hosts["host1"].features
    monkeypatch.setattr(
        SimulatedHypervisor, "features", lambda host: features._replace(tpm=host.backend == "host2")
    )
    cloud.node.stats_pollers.refresh()
    for _ in range(2):
        server = make_server(cloud.demo, imageRef=new_image(cloud, hw_tpm_version="2.0"))
        assert cloud.admin.get(server)["OS-EXT-SRV-ATTR:host"] == "host2"
    assert "swtpm" in cloud.admin.refused(400, "POST", f"{server}/action", migrate=None)
