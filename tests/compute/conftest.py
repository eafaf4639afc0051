"""Fixtures that the tests of several resources share."""

from pathlib import Path

import pytest

from skerry.compute.drivers.simulated import SimulatedHypervisor
from skerry.host.disk_images import DiskImage
from tests.compute.drivers.rig import EVERY, REAL, Rig
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.support.scenarios import id_in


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


@pytest.fixture
def server_request(cloud):
    """The fields of a valid request to create a server."""
    networks = [{"uuid": make_subnet(cloud.demo)["network_id"]}]
    image = id_in(make_image(cloud.demo))
    return {"name": "web", "flavorRef": "42", "imageRef": image, "networks": networks}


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


@pytest.fixture
def drives(monkeypatch):
    """The files of each config drive that has been written."""
    found = []

    def recording(write):
        def record(driver, guest_id, drive, *rest):
            found.append(drive)
            write(driver, guest_id, drive, *rest)

        return record

    for name in ("prepare", "replace_drive"):
        write = getattr(SimulatedHypervisor, name)
        monkeypatch.setattr(SimulatedHypervisor, name, recording(write))
    return found
