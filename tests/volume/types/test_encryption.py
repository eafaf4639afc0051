"""Encryption types, and what each flow does with an encrypted volume."""

import psutil
import pytest

from skerry.core.errors import DriverError
from skerry.host import reflinks
from tests.compute.factories import attach, await_console, console, make_server, take
from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.volume.disks import (
    MIB,
    READ,
    WRITE,
    WRITTEN,
    assert_encrypts,
    decrypted_io,
    file_of,
    key_of,
    make_volume_with,
    qemu_io,
    start_of,
)
from tests.volume.factories import (
    API,
    ATTACHMENTS,
    CONNECTOR,
    TRANSFERS,
    TYPES,
    cached,
    connect,
    encrypted_type,
    failure_of,
    latest,
    make_snapshot,
    make_type,
    make_volume,
    provisioned,
    refused_action,
    refused_create,
)

ON_DEMAND = {"migration_policy": "on-demand"}
ON_NBD = {"volume_backend_name": "beta"}

# The marker is put together here, so that the user data does not hold it.
MARK_AND_AWAIT_GROWTH = """
exec >/dev/console 2>&1
until [ -e /dev/vdb ]; do usleep 50000; done
echo "FOUND $(head -c 12 /dev/vdb | tr -cd a-z-) SIZE $(cat /sys/block/vdb/size) ."
printf 'secret-%s' words | dd of=/dev/vdb conv=fsync; echo MARKED
(while [ $(cat /sys/block/vdb/size) = 2097152 ]; do usleep 50000; done
 echo GREW $(cat /sys/block/vdb/size) SECTORS) &
"""


def retype(cloud, volume, new_type):
    cloud.demo.act(volume, "os-retype", {"new_type": new_type} | ON_DEMAND)
    cloud.settle()
    assert cloud.demo.get(volume)["volume_type"] == new_type


def test_an_encryption_type_changes_only_while_no_volume_has_its_type(cloud):
    admin, name = cloud.admin, encrypted_type(cloud, key_size=256)
    path, wanted = f"{TYPES}/{name}/encryption", {"provider": "x", "control_location": "back-end"}
    assert "already has" in admin.refused(400, "POST", path, encryption=wanted)
    admin.put(f"{path}/provider", encryption={"key_size": 128})
    assert admin.get(f"{path}/key_size") == 128
    volume = make_volume(cloud.demo, volume_type=name)
    assert "in use" in admin.refused(400, "PUT", f"{path}/provider", encryption=wanted)
    assert "in use" in admin.refused(400, "DELETE", f"{path}/provider")
    cloud.demo.remove(volume)
    admin.request("DELETE", f"{path}/provider")
    assert admin.get(path) == {}
    admin.refused(404, "DELETE", f"{path}/provider")
    assert not cloud.demo.get(make_volume(cloud.demo, volume_type=name))["encrypted"]
    admin.request("DELETE", f"{TYPES}/{encrypted_type(cloud)}")


def test_an_encryption_that_qemu_lacks_makes_no_volume(cloud):
    for field, value in {"provider": "luks2", "cipher": "rot13", "key_size": 64}.items():
        unusable = encrypted_type(cloud, **{field: value})
        assert field in refused_create(cloud, 400, volume_type=unusable)
    shared = encrypted_type(cloud, {"multiattach": "<is> True"})
    assert "multiattach" in refused_create(cloud, 400, volume_type=shared)


def test_each_volume_has_its_own_key_and_shows_only_its_id(cloud_on_each_database):
    cloud = cloud_on_each_database
    user, volume = cloud.demo, make_volume(cloud.demo, volume_type=encrypted_type(cloud))
    key, clone = key_of(cloud, volume), make_volume(user, source_volid=id_in(volume))
    assert key_of(cloud, clone).passphrase != key.passphrase
    assert key.passphrase not in repr(key)
    assert user.get(volume)["encrypted"]
    assert "encryption_key_id" not in user.get(volume)
    assert latest(user).get(volume)["encryption_key_id"] == key.id
    assert user.get(f"{volume}/encryption")["provider"] == "luks"
    assert "encryption_key_id" not in user.get(make_volume(user))


def test_what_would_lose_the_key_or_give_away_the_data_is_refused(cloud):
    user, admin, name = cloud.demo, cloud.admin, encrypted_type(cloud)
    volume = make_volume(user, volume_type=name, imageRef=id_in(make_image(user)))
    assert cached(cloud) == []
    upload = {"image_name": "copy"}
    assert "no image" in refused_action(user, 400, volume, "os-volume_upload_image", upload)
    assert "lose its key" in refused_action(admin, 400, volume, "os-unmanage")
    assert "lose the key" in refused_action(admin, 400, make_snapshot(user, volume), "os-unmanage")
    outside = {"volume_uuid": id_in(volume), "connector": CONNECTOR}
    assert "back-end" in user.refused(400, "POST", ATTACHMENTS, "3.71", attachment=outside)
    plain = {"new_type": "__DEFAULT__"}
    assert "on-demand" in refused_action(user, 400, volume, "os-retype", plain)
    assert "snapshots" in refused_action(user, 400, volume, "os-retype", plain | ON_DEMAND)

    admin.act(other := make_volume(user, availability_zone="az1"), "os-unmanage")
    cloud.settle()
    managed = {"host": "skerry@alpha", "ref": f"volume-{id_in(other)}", "volume_type": name}
    assert "retype" in admin.refused(400, "POST", f"{API}/os-volume-manage", volume=managed)

    root = {"source_type": "volume", "boot_index": 0, "uuid": id_in(volume)}
    server = make_server(user, block_device_mapping_v2=[root])
    assert "no image" in refused_action(user, 400, server, "createImage", {"name": "copy"})


def test_a_transfer_takes_the_key_along_from_3_70(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo, volume_type=encrypted_type(cloud))
    key, wanted = key_of(cloud, volume), {"volume_id": id_in(volume)}
    make_snapshot(user, volume)
    assert "3.70" in user.refused(400, "POST", TRANSFERS, "3.69", transfer=wanted)
    parted = wanted | {"no_snapshots": True}
    assert "no_snapshots" in user.refused(400, "POST", TRANSFERS, "3.70", transfer=parted)
    made, receiver = latest(user).post(TRANSFERS, transfer=wanted), latest(cloud.stranger)
    receiver.post(f"{TRANSFERS}/{made['id']}/accept", accept={"auth_key": made["auth_key"]})
    assert receiver.get(volume)["encryption_key_id"] == key.id


def test_a_retype_replaces_the_key_and_the_replica_only_if_it_must(cloud):
    replicated = {"replication_enabled": True}
    volume = make_volume(cloud.demo, volume_type=make_type(cloud, replicated))
    cloud.settle()
    before, first = provisioned(cloud), encrypted_type(cloud, replicated)
    cloud.fault("volume.clone", times=1)
    cloud.demo.act(volume, "os-retype", {"new_type": first} | ON_DEMAND)
    assert "volume.clone" in failure_of(cloud, volume, "available")
    assert key_of(cloud, volume) is None
    retype(cloud, volume, first)
    key = key_of(cloud, volume)
    retype(cloud, volume, encrypted_type(cloud, replicated, key_size=512))
    assert key
    assert key_of(cloud, volume) == key
    assert provisioned(cloud) == before


@pytest.mark.slow
def test_copies_of_an_encrypted_volume_have_its_data_under_their_own_keys(real_cloud):
    cloud, user = real_cloud, latest(real_cloud.demo)
    name = encrypted_type(cloud, ON_NBD, control_location="back-end")
    volume = make_volume(user, volume_type=name, imageRef=id_in(make_image(user, WRITTEN)))
    assert_encrypts(cloud, volume)
    assert reflinks.allocated(file_of(cloud, volume)) < 4 * MIB

    snapshot, (attachment, details) = make_snapshot(user, volume), connect(user, volume)
    qemu_io(details, READ, "write -P 1 0 64k")
    user.remove(attachment)
    user.act(volume, "revert", {"snapshot_id": id_in(snapshot)})
    user.wait(volume, "available")
    assert_encrypts(cloud, clone := make_volume(user, source_volid=id_in(volume), size=2))
    with pytest.raises(DriverError, match="Invalid password"):
        decrypted_io(file_of(cloud, clone), key_of(cloud, volume), READ)


@pytest.mark.extended
def test_data_survives_each_change_of_encryption(real_cloud):
    cloud, user, replicated = real_cloud, latest(real_cloud.demo), {"replication_enabled": True}
    volume = make_volume_with(cloud, WRITTEN, volume_type=make_type(cloud, replicated))
    cloud.settle()
    retype(cloud, volume, encrypted_type(cloud, replicated))
    assert_encrypts(cloud, volume)
    elsewhere = encrypted_type(cloud, ON_NBD)
    assert_encrypts(cloud, make_volume(user, source_replica=id_in(volume), volume_type=elsewhere))
    retype(cloud, volume, encrypted_type(cloud, ON_NBD, key_size=128))
    assert_encrypts(cloud, volume)
    retype(cloud, volume, "__DEFAULT__")
    assert start_of(file_of(cloud, volume)).startswith(WRITTEN)

    thick = make_volume(user, volume_type=encrypted_type(cloud, {"provisioning:type": "thick"}))
    decrypted_io(file_of(cloud, thick), key_of(cloud, thick), WRITE)
    snapshot = make_snapshot(user, thick)
    user.act(thick, "os-reimage", {"image_id": id_in(make_image(user, bytes(MIB)))})
    user.wait(thick, "available")
    decrypted_io(file_of(cloud, thick), key_of(cloud, thick), "read -P 0 0 1M")
    assert_encrypts(cloud, make_volume(user, snapshot_id=id_in(snapshot)))


@pytest.mark.slow
@pytest.mark.root
@pytest.mark.parametrize("driver", ["qemu", pytest.param("libvirt", marks=pytest.mark.extended)])
def test_a_guest_writes_what_the_host_cannot_read(open_cloud, guest_image, driver):
    hosts = (f"compute.hosts.{name}.driver={driver}" for name in ("host1", "host2"))
    with open_cloud(*hosts, simulate=False) as cloud:
        user = latest(cloud.demo)
        image = make_image(user, guest_image.read_bytes())
        server = make_server(user, MARK_AND_AWAIT_GROWTH, imageRef=id_in(image))
        attach(user, server, volume := make_volume(user, volume_type=encrypted_type(cloud)))
        assert "SIZE 2097152 ." in await_console(user, server, "MARKED")
        assert b"secret-words" not in start_of(file_of(cloud, volume))
        user.act(volume, "os-extend", {"new_size": 2})
        assert "GREW 4194304 SECTORS" in await_console(user, server, "SECTORS")

        assert take(user, server, "suspend") == "SUSPENDED"
        assert take(user, server, "resume") == "ACTIVE"
        seen = len(console(user, server))
        take(user, server, "reboot", {"type": "HARD"})
        assert "FOUND secret-words SIZE 4194304" in await_console(user, server, "MARKED", seen)
        passphrase = key_of(cloud, volume).passphrase
        assert passphrase not in str([each.info for each in psutil.process_iter(["cmdline"])])
        user.request("DELETE", f"{server}/os-volume_attachments/{id_in(volume)}")
        user.wait(volume, "available")
        attach(user, server, volume)
