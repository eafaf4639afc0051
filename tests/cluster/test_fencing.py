"""Shared storage refuses a node that has lost its lease."""

import pytest

from skerry.core.errors import DriverError
from skerry.host import reflinks
from skerry.host.fencing import Fence
from skerry.host.machine import Machine
from skerry.volume.drivers.protocol import Disk
from skerry.volume.drivers.sparse_files.driver import SparseFiles


def test_only_the_highest_number_passes_a_fence(tmp_path):
    former, present = Fence(tmp_path), Fence(tmp_path)
    former.raise_to(9)
    former.check()
    present.raise_to(10)
    (restarted := Fence(tmp_path)).raise_to(9)
    present.check()
    for fence in (former, restarted, Fence(tmp_path)):
        with pytest.raises(DriverError, match="lease"):
            fence.check()


def test_the_real_driver_refuses_a_holder_that_lost_its_lease(tmp_path, monkeypatch):
    former, heir = (
        SparseFiles(Machine(tmp_path / node), "vault", tmp_path / "vault", shared=True)
        for node in ("former", "heir")
    )
    former.fence(1)
    former.create(kept := Disk("pool", "kept"), 1)
    monkeypatch.setattr(reflinks, "share", lambda *_: heir.fence(2) or True)  # During the copy.
    with pytest.raises(DriverError, match="lease"):
        former.clone(Disk("pool", "late"), kept)
    with pytest.raises(DriverError, match="lease"):
        former.delete(kept)
    assert [item.owner_id for item in heir.inventory()] == ["kept"]
