"""The real command-line clients."""

import re
import sys
from pathlib import Path

import pytest

from skerry.cli.client import until
from skerry.host import programs
from skerry.node.credentials import ADMIN_CLOUD
from tests.image.factories import make_image
from tests.support.clients import User
from tests.support.openstack import OpenStack
from tests.support.scenarios import id_in
from tests.volume.disks import qemu_io
from tests.volume.factories import SNAPSHOTS, VOLUMES


@pytest.fixture
def admin(real_skerry):
    return User(User.auth_of(real_skerry.state, ADMIN_CLOUD))


@pytest.fixture
def cinder(real_skerry, admin, tmp_path):
    """Run `cinder`, and return once nothing is changing."""
    auth = User.auth_of(real_skerry.state, ADMIN_CLOUD)
    environment = [f"HOME={tmp_path}", *(f"OS_{key.upper()}={text}" for key, text in auth.items())]

    def is_changing():
        found = (*admin.get(f"{VOLUMES}/detail"), *admin.get(SNAPSHOTS))
        return any(
            each["status"].endswith("ing") and each["status"] != "attaching" for each in found
        )

    def run(words):
        program = Path(sys.executable).with_name("cinder")
        printed = programs.run("env", *environment, program, *words.split())
        until(lambda: not is_changing(), "the volumes to rest")
        return printed

    return run


def fields(table):
    return dict(re.findall(r"^\| (\S+) +\| (.*?) +\|$", table, re.MULTILINE))


@pytest.mark.slow
def test_cinder(admin, cinder):
    cinder("type-create gold")
    cinder("type-key gold set volume_backend_name=beta")
    cinder(f"create 1 --name boot --image-id {id_in(make_image(admin))} --volume-type gold")
    snapshot = fields(cinder("snapshot-create boot --name then"))["id"]
    cinder(f"create --snapshot-id {snapshot} --name copy")
    cinder("revert-to-snapshot then")
    cinder("extend copy 2")
    shown = fields(cinder("show copy"))
    assert (shown["size"], shown["bootable"], shown["volume_type"]) == ("2", "true", "gold")
    assert "image-" in cinder("list --all-tenants")
    assert "volumes_gold" in cinder(f"quota-usage {admin.project_id}")
    assert "skerry@beta#pool1" in cinder("get-pools --detail")
    assert "skerry@alpha" in cinder("service-list")

    details = fields(cinder("attachment-create copy --connect True --host outsider"))
    assert "2 GiB" in qemu_io(details, "length")
    cinder(f"attachment-delete {details['id']}")
    cinder("delete --cascade boot copy")
    assert admin.get(VOLUMES) == []


@pytest.mark.slow
def test_openstack(real_skerry, admin):
    openstack = OpenStack(real_skerry, ADMIN_CLOUD)
    made = openstack.json("volume create --size 1 --property tier=gold first")
    admin.wait(f"{VOLUMES}/{made['id']}", "available")
    clone = openstack.json("volume create --source first second")
    admin.wait(f"{VOLUMES}/{clone['id']}", "available")
    openstack("volume group create --volume-group-type default --volume-type __DEFAULT__ --name g")
    assert openstack.json("volume group show g")["Status"] == "available"
    listed = openstack.json("volume list --long")
    assert [(each["Name"], each["Properties"]) for each in listed][1] == ("first", {"tier": "gold"})
    assert openstack.json("volume backup list") == []


@pytest.mark.root
def test_doctor_says_how_each_back_end_clones(state_dir):
    plain = f"volume.backends.beta.directory={state_dir}/plain"
    command = (sys.executable, "-m", "skerry", "doctor", "--state-dir", state_dir)
    told = programs.run(*command, "--profile", "lab", "--set", plain, accept=(0, 1))
    assert f"in the XFS image {state_dir}/volumes/alpha/pools.xfs" in told
    assert f"It makes sparse copies, because {state_dir}/plain cannot reflink" in told
    assert not state_dir.exists()
