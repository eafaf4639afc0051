"""Converting images."""

import os

import pytest

from skerry.core.errors import UnsupportedMedia
from skerry.host import disk_images, programs


def test_an_image_that_is_cut_short_after_its_first_use_is_refused(tmp_path):
    (raw := tmp_path / "raw").write_bytes(os.urandom(2**20))
    programs.run("qemu-img", "convert", "-O", "qcow2", raw, packed := tmp_path / "packed")
    image = disk_images.DiskImage(packed, "qcow2")
    disk_images.make_raw(first := tmp_path / "first", 0, image)
    assert first.read_bytes() == raw.read_bytes()

    os.truncate(packed, 2**19)
    with pytest.raises(UnsupportedMedia, match="truncated"):
        disk_images.make_raw(second := tmp_path / "second", 0, image)
    assert not second.exists()
