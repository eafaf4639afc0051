from pathlib import Path

import pytest

from skerry.host.disk_images import DiskImage
from tests.compute.rig import EVERY, REAL, Rig


@pytest.fixture(params=EVERY)
def kind(request):
    return request.param


@pytest.fixture
def rig(kind, state_dir, request):
    state_dir.mkdir(mode=0o700)
    image = request.getfixturevalue("guest_image") if kind in REAL else Path("/unused")
    made = Rig(kind, state_dir, DiskImage(image, "qcow2"))
    yield made
    made.driver.destroy(made.id)
    made.driver.destroy(made.id)
    assert list(made.driver.inventory()) == []
    made.driver.close()
