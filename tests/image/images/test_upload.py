"""Uploading an image's data, and what inspection refuses."""

import hashlib

import pytest

from skerry.host import disk_images, programs
from skerry.host.disk_images import DiskImage
from tests.image.factories import IMAGES, make_image, upload


def test_data_comes_back_as_it_went_in(cloud):
    data = bytes(range(256)) * 9000
    image = cloud.demo.get(path := make_image(cloud.demo, data))
    assert (image["size"], image["os_hash_value"]) == (len(data), hashlib.sha512(data).hexdigest())
    assert cloud.demo.request("GET", f"{path}/file").content == data
    assert upload(cloud.demo, path, b"again").status_code == 409


@pytest.mark.parametrize(
    ("options", "declared", "complaint"),
    [
        (["-b", "base.raw", "-F", "raw", "-u"], "qcow2", "not safe"),
        (["-o", "data_file=outside.raw"], "qcow2", "not safe"),
        ([], "raw", "its data is qcow2"),
    ],
)
def test_an_unsafe_or_mislabelled_image_leaves_nothing(
    cloud, tmp_path, options, declared, complaint
):
    programs.run("qemu-img", "create", "-f", "qcow2", *options, "disk", "1M", cwd=tmp_path)
    image = cloud.demo.post(IMAGES, disk_format=declared, container_format="bare")
    reply = upload(cloud.demo, path := f"{IMAGES}/{image['id']}", (tmp_path / "disk").read_bytes())
    assert (reply.status_code, complaint in reply.text) == (415, True)
    assert cloud.demo.get(path)["status"] == "queued"


def test_an_image_of_no_bytes_is_refused(cloud, tmp_path):
    programs.run("qemu-img", "create", "-f", "qcow2", hollow := tmp_path / "hollow", "0")
    for disk_format, data in (("raw", b""), ("qcow2", b""), ("qcow2", hollow.read_bytes())):
        made = cloud.demo.post(IMAGES, disk_format=disk_format, container_format="bare")
        reply = upload(cloud.demo, path := f"{IMAGES}/{made['id']}", data)
        assert (reply.status_code, "empty" in reply.text) == (415, True)
        assert cloud.demo.get(path)["status"] == "queued"


@pytest.mark.parametrize("creator", [b"qem2", b"win ", b"vbox"])
def test_a_fixed_size_vhd_is_taken_whole_whichever_tool_made_it(cloud, tmp_path, creator):
    raw, vhd = tmp_path / "raw", tmp_path / "fixed, with a comma"
    raw.write_bytes(data := bytes(range(256)) * 4096)
    programs.run("qemu-img", "convert", "-O", "vpc", "-o", "subformat=fixed,force_size", raw, vhd)
    footer = bytearray(vhd.read_bytes()[-512:])
    footer[28:32] = creator
    footer[56:60] = bytes([0, 30, 4, 17])  # The geometry that the format gives, 8 sectors short.
    footer[64:68] = (~sum(footer[:64] + footer[68:]) & 0xFFFFFFFF).to_bytes(4)
    vhd.write_bytes(data + footer)

    image = make_image(cloud.demo, vhd.read_bytes(), disk_format="vhd")
    assert cloud.demo.get(image)["virtual_size"] == len(data)
    disk_images.make_raw(tmp_path / "disk", 0, DiskImage(vhd, "vhd"))
    assert (tmp_path / "disk").read_bytes() == data

    for damaged, cause in ((data[512:] + footer, "truncated"), (data, "its data is raw")):
        made = cloud.demo.post(IMAGES, disk_format="vhd", container_format="bare")
        assert cause in upload(cloud.demo, f"{IMAGES}/{made['id']}", bytes(damaged)).text
