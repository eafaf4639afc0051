"""A guest's disks and CD drives, and their buses."""

from tests.compute.factories import (
    SERVERS,
    attach,
    make_server,
    take,
)
from tests.compute.helpers import (
    DISKS,
    LOCAL,
    NEW_VOLUME,
    drives_of,
    new_flavor,
    new_image,
)
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.support.scenarios import id_in
from tests.volume.factories import VOLUMES, latest, make_volume


def test_an_iso_image_is_a_cd_beside_a_blank_root_disk(cloud, started, prepared):
    iso = make_image(cloud.demo, disk_format="iso")
    server = make_server(cloud.demo, imageRef=id_in(iso), flavorRef="1")
    assert prepared[-1][0] == {"root": ("blank", 5120), "cdrom": ("copy", 0)}
    assert drives_of(started[-1]) == [(1, "virtio", "disk", 0), (19, "ide", "cd", 1)]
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
    iso = {"source_type": "image", "uuid": new_image(cloud, disk_format="iso"), "boot_index": 1}
    cd = NEW_VOLUME | iso | {"device_type": "cdrom", "disk_bus": "scsi"}
    server = make_server(cloud.demo, **{DISKS: [cd, NEW_VOLUME | {"boot_index": 0}]})
    assert drives_of(started[-1]) == [(1, "virtio", "disk", 0), (4, "scsi", "cd", 1)]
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
    roomy = new_flavor(cloud, swap=64, **{"OS-FLV-EXT-DATA:ephemeral": 5})
    mappings = [
        LOCAL | {"volume_size": 1, "guest_format": "ext4"},
        LOCAL | {"volume_size": 32, "guest_format": "swap"},
        LOCAL | {"volume_size": 3, "disk_bus": "scsi"},
        NEW_VOLUME,
    ]
    server = make_server(
        cloud.demo, imageRef=new_image(cloud), flavorRef=roomy, **{DISKS: mappings}
    )
    made = {"ephemeral": ("ext4", 1024), "ephemeral1": ("ext4", 3072), "swap": ("swap", 32)}
    assert prepared[-1][0] == {"root": ("copy", 2048)} | made
    assert [(slot, bus) for slot, bus, *_ in drives_of(started[-1])] == [
        *((slot, "virtio") for slot in (1, 2, 3)),
        (4, "scsi"),
        (7, "virtio"),
    ]
    take(
        cloud.demo,
        server,
        "resize",
        {"flavorRef": new_flavor(cloud, **{"OS-FLV-EXT-DATA:ephemeral": 9})},
    )
    kept = {"ephemeral": ("copy", 1024), "ephemeral1": ("copy", 3072)}
    assert prepared[-1][0] == {"root": ("copy", 2048)} | kept

    wanted = {"name": "x", "imageRef": new_image(cloud), "flavorRef": roomy}
    wanted["networks"] = [{"uuid": make_subnet(cloud.demo)["network_id"]}]
    root = {"source_type": "image", "uuid": wanted["imageRef"], "boot_index": 0}
    for mappings, cause in (
        ([LOCAL | {"volume_size": 3}] * 2, "5 GiB of ephemeral space, and the mappings ask for 6"),
        ([LOCAL | {"volume_size": 65, "guest_format": "swap"}], "64 MiB of swap"),
        ([LOCAL | {"guest_format": "swap"}] * 2, "only one swap"),
        ([LOCAL | {"guest_format": "zfs"}], "ext4, swap"),
        ([LOCAL | {"boot_index": 1}], "'boot_index' of -1"),
        ([LOCAL | {"device_type": "cdrom"}], "cannot have the 'device_type' cdrom"),
        ([root | {"uuid": new_image(cloud)}], "different images"),
        ([root | {"volume_size": 3}], "has the flavor's 2 GiB"),
        ([NEW_VOLUME | {"guest_format": "ext4"}], "Only a local disk"),
        ([NEW_VOLUME | {"device_type": "lun"}], "device_type"),
        ([NEW_VOLUME | {"device_type": "cdrom", "disk_bus": "virtio"}], "ide, sata or scsi"),
        ([NEW_VOLUME | {"disk_bus": "ide"}] * 4, "ide bus takes 4 drives"),
    ):
        assert cause in cloud.demo.refused(400, "POST", SERVERS, server=wanted | {DISKS: mappings})


def test_a_bus_without_hot_plug_changes_only_while_the_server_is_off(cloud, started):
    user, volume = cloud.demo, make_volume(cloud.demo)
    server = make_server(user, imageRef=new_image(cloud, hw_disk_bus="sata"))
    path, body = f"{server}/os-volume_attachments", {"volumeId": id_in(volume)}
    assert "Stop the server" in user.refused(409, "POST", path, volumeAttachment=body)
    take(user, server, "os-stop")
    attach(user, server, volume)
    take(user, server, "os-start")
    assert drives_of(started[-1]) == [(1, "sata", "disk", 0), (4, "sata", "disk", None)]
    assert "Stop the server" in user.refused(409, "DELETE", f"{path}/{id_in(volume)}")
