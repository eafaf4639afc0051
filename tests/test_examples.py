"""Each file in examples/, run as its reader would run it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from skerry.host import programs
from skerry.node.credentials import MEMBER_CLOUD
from tests.compute.factories import SERVERS
from tests.network.factories import FLOATING_IPS, NETWORKS
from tests.volume.factories import VOLUMES

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
CONDA = ROOT / ".tools/conda"


@pytest.fixture
def running(start_skerry, drivers):
    return start_skerry(*(["--simulate"] if drivers == "simulated" else []))


@pytest.fixture
def image_file(tmp_path):
    programs.run("qemu-img", "create", "-f", "qcow2", tmp_path / "blank.qcow2", "16M")
    return tmp_path / "blank.qcow2"


def as_member(skerry, *command):
    variables = [f"OS_CLIENT_CONFIG_FILE={skerry.state.clouds_yaml}", f"OS_CLOUD={MEMBER_CLOUD}"]
    command = ["env", f"HOME={skerry.state.path.parent}", *variables, *command]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=500
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_the_script_builds_and_removes_a_workstation(running, image_file):
    printed = as_member(running, sys.executable, EXAMPLES / "workstation.py", image_file)
    assert re.search(r"workstation is ACTIVE at 172\.24\.4\.\d+", printed)
    assert re.search(r"It may mount 172\.24\.4\.\d+:/", printed)
    assert [each["name"] for each in running.client(MEMBER_CLOUD).get(NETWORKS)] == ["public"]


@pytest.mark.slow
def test_the_playbook_changes_nothing_the_second_time(skerry, image_file):
    def changes():
        printed = as_member(
            skerry,
            ROOT / ".tools/ansible/bin/ansible-playbook",
            *(EXAMPLES / "workstation.yml", "--extra-vars", f"image_file={image_file}"),
        )
        return int(re.search(r"ok=10 +changed=(\d+)", printed)[1])

    assert changes() == 10
    assert changes() == 0
    member = skerry.client(MEMBER_CLOUD)
    (server,) = member.get(f"{SERVERS}/detail")
    assert len(server["os-extended-volumes:volumes_attached"]) == 1
    assert [each["status"] for each in member.get(FLOATING_IPS)] == ["ACTIVE"]


@pytest.mark.slow
@pytest.mark.skipif(not (CONDA / "bin/tofu").exists(), reason="OpenTofu is not installed")
@pytest.mark.parametrize(
    "drivers",
    [
        pytest.param("simulated", marks=pytest.mark.extended),
        pytest.param("real", marks=pytest.mark.root),
    ],
)
def test_opentofu_applies_plans_nothing_changes_and_destroys(running, guest_image, tmp_path):
    work = shutil.copytree(EXAMPLES / "opentofu", tmp_path / "work")
    # The provider is given to it, so that it asks no registry.
    (provider,) = CONDA.glob("plugins/*/*/openstack")
    (mirror := tmp_path / "plugins/registry.opentofu.org/terraform-provider-openstack").mkdir(
        parents=True
    )
    shutil.copytree(provider, mirror / "openstack")

    def tofu(*arguments):
        command = ["env", "-u", "OS_CLOUD", f"TF_VAR_image_file={guest_image}", CONDA / "bin/tofu"]
        return as_member(running, *command, f"-chdir={work}", *arguments, "-no-color")

    tofu("init", f"-plugin-dir={tmp_path / 'plugins'}")
    assert "15 added" in tofu("apply", "-auto-approve")
    assert "No changes" in tofu("plan")
    changes = ("-var=size=2", '-var=tags=["other"]')
    assert "0 added, 5 changed, 0 destroyed" in tofu("apply", "-auto-approve", *changes)
    assert "No changes" in tofu("plan", *changes)
    member = running.client(MEMBER_CLOUD)
    assert [(each["size"], each["status"]) for each in member.get(f"{VOLUMES}/detail")] == [
        (2, "in-use")
    ]
    assert "15 destroyed" in tofu("destroy", "-auto-approve", *changes)
    assert [each["name"] for each in member.get(NETWORKS)] == ["public"]


def test_the_shipped_fixtures_serve_a_suite_outside_this_project(tmp_path):
    (tmp_path / "test_client.py").write_bytes((EXAMPLES / "test_client.py").read_bytes())
    elsewhere = ["OS_CLOUD=production", "OS_AUTH_URL=http://127.0.0.1:9/v3"]
    pytest_run = [sys.executable, "-m", "pytest", "--strict-markers", f"--basetemp={tmp_path}/run"]
    assert "3 passed" in programs.run("env", *elsewhere, *pytest_run, cwd=tmp_path, timeout=300)
