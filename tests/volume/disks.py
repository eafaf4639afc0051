"""The bytes of volumes on real drivers."""

import random
from contextlib import contextmanager

from skerry.host import luks, mounts, programs
from skerry.host.machine import Machine
from skerry.volume.disks import locate_disk
from skerry.volume.tables import VOLUMES
from tests.support.scenarios import id_in
from tests.volume.factories import extras, make_volume

MIB = 2**20


def noise(seed, size=MIB):
    return random.Random(seed).randbytes(size)


OLD, NEW = noise("old") + bytes(MIB) + noise("older"), noise("new", 3 * MIB)
ON_ALPHA = {"availability_zone": "az1"}
BEFORE, AFTER = b"\1" * 2 * MIB, b"\2" * 2 * MIB
WRITTEN = b"\x5a" * 65536
# These commands of qemu-io write `WRITTEN`, and check that it is there.
WRITE, READ = "write -P 0x5a 0 64k", "read -P 0x5a 0 64k"


def file_of(cloud, volume):
    with cloud.node.db.read() as tx:
        location = locate_disk(cloud.node.volumes, VOLUMES.get(tx, id_in(volume)))
    return location.driver.local_path(location.disk)


def key_of(cloud, volume):
    with cloud.node.db.read() as tx:
        return VOLUMES.get(tx, id_in(volume)).encryption_key


def decrypted_io(path, key, *commands):
    """Run commands of qemu-io on an encrypted file."""
    words = [word for command in commands for word in ("-c", command)]
    with luks.secret("key", key) as secret:
        opened = ("--object", secret, "--image-opts", luks.image_options(path, "key"))
        return programs.run("qemu-io", *words, *opened)


def assert_encrypts(cloud, volume):
    """The volume's key must open a disk of its size that has `WRITTEN`, which the file hides."""
    path, key = file_of(cloud, volume), key_of(cloud, volume)
    assert f"{cloud.admin.get(volume)['size']} GiB" in decrypted_io(path, key, READ, "length")
    assert WRITTEN[:64] not in start_of(path)


def start_of(path):
    with path.open("rb") as file:
        return file.read(8 * MIB)


def write(cloud, volume, data, offset=0):
    with file_of(cloud, volume).open("r+b") as file:
        file.seek(offset)
        file.write(data)


def assert_holds(cloud, volume, data):
    """The whole disk must be this data and then zeros, up to the size that the API shows."""
    path, size = file_of(cloud, volume), cloud.admin.get(volume)["size"] * 1024 * MIB
    expected = cloud.state.path.with_name("expected.raw")
    with expected.open("wb") as file:
        file.write(data)
        file.truncate(size)
    assert path.stat().st_size == size
    programs.run("qemu-img", "compare", "--force-share", "-f", "raw", "-F", "raw", path, expected)


def packed(directory, data, kind="qcow2", *options):
    """Return the bytes of an image of a disk."""
    (raw := directory / "plain.raw").write_bytes(data)
    programs.run("qemu-img", "convert", "-f", "raw", "-O", kind, *options, raw, directory / kind)
    return (directory / kind).read_bytes()


def iscsi_uri(details):
    account = f"{details['auth_username']}%{details['auth_password']}@"
    place = f"{details['target_portal']}/{details['target_iqn']}/{details['target_lun']}"
    return f"iscsi://{account if details['auth_username'] else ''}{place}"


def qemu_io(details, *commands, read_only=False):
    """Use a connection's details as a consumer would."""
    if details["driver_volume_type"] == "iscsi":
        uri = iscsi_uri(details)
    else:
        uri = f"nbd://{details['host']}:{details['port']}/{details['export_name']}"
    words = [word for command in commands for word in ("-c", command)]
    return programs.run("qemu-io", "-f", "raw", *["-r"] * read_only, *words, uri)


@contextmanager
def in_memory(directory, size_mib):
    """Mount a small file system, which cannot reflink."""
    mounts.mount("tmpfs", directory, "--types", "tmpfs", "--options", f"size={size_mib}m")
    try:
        yield directory
    finally:
        mounts.unmount_below(directory)


def make_volume_with(cloud, data, **fields):
    write(cloud, volume := make_volume(cloud.demo, **fields), data)
    return volume


def create_from_image(cloud, image, data, **fields):
    """Create a volume, check its bytes, and return the method by which the image was copied."""
    volume = make_volume(cloud.demo, imageRef=id_in(image), **{"size": 2, **ON_ALPHA} | fields)
    assert_holds(cloud, volume, data)
    write(cloud, volume, NEW)  # This must reach neither the image nor the cache.
    return extras(cloud.demo, volume)["image_route"]


def target_processes(cloud):
    running = Machine(cloud.state.path).daemons("targets").running()
    return [process for processes in running.values() for process in processes]
