"""The units in examples/, under systemd in a guest of the cloud image. It takes a long time."""

import shlex
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import yaml

from skerry.host import programs
from skerry.node.credentials import MEMBER_CLOUD
from tests.compute.ssh import workstation
from tests.image.factories import make_image
from tests.share import factories as shares
from tests.support import images, machine
from tests.support.clients import User
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume

ROOT = Path(__file__).parents[2]
# The guest has no route out, so its image is built with what a share server needs.
PACKAGES = (
    "btrfs-progs bubblewrap dbus-daemon dnsmasq-base nfs-ganesha nfs-ganesha-vfs nftables "
    "procps qemu-utils rsync samba xfsprogs"
)
PYTHON = "3.11"  # The image's.
PATIENCE = 1200  # Under emulation, Skerry alone takes minutes to start.

INSTALL = """
touch /etc/cloud/cloud-init.disabled  # It would slow the next boot down.
systemctl mask --now nfs-ganesha smbd nmbd  # As scripts/setup does.
mkdir /opt/skerry
echo 'LABEL=skerry /opt/skerry ext4 defaults 0 2' >>/etc/fstab
mount /opt/skerry
cd /opt/skerry
python3 -m venv --without-pip .venv

# From here on, as the manual says.
cp examples/skerry.service examples/skerry-down.service /etc/systemd/system
touch /etc/skerry.toml
systemctl enable --now skerry skerry-down
"""
# The client sits in the share server's namespace, since `skerry net exec` would take minutes more.
MOUNT = "nsenter --net=$(echo /run/netns/*@*) mount -t nfs -o vers=4.1,soft,timeo=300 {} /mnt"
AWAIT_SKERRY = "until ss -Hltn sport 5000 | grep -q .; do sleep 3; done"

pytestmark = [pytest.mark.extended, pytest.mark.root, pytest.mark.timeout(3600)]


class Guest:
    def __init__(self, station, server, directory):
        self._station, self._server, self._directory = station, server, directory

    def run(self, script):
        """Run a script as root, and return what it printed."""
        return self._station.run(self._server, f"sudo sh -ec {shlex.quote(script)}", PATIENCE)

    def reboot(self):
        self.run("touch /run/before-reboot; systemd-run --on-active=1 reboot")
        self._station.await_ssh(self._server, "test ! -e /run/before-reboot")

    @contextmanager
    def member(self):
        """Wait for the guest's Skerry, and yield a client that reaches it through SSH."""
        clouds = yaml.safe_load(self.run(f"{AWAIT_SKERRY}; cat /var/lib/skerry/clouds.yaml"))
        (socket := self._directory / "api").unlink(missing_ok=True)
        forward = [*self._station.ssh_command(self._server), "-N", f"-L{socket}:127.0.0.1:5000"]
        with subprocess.Popen(forward) as ssh, httpx.HTTPTransport(uds=str(socket)) as tunnel:
            try:
                programs.wait_for(socket.exists, "the tunnel", PATIENCE)
                yield User(clouds["clouds"][MEMBER_CLOUD]["auth"], tunnel)
            finally:
                ssh.kill()


def installation_disk(directory):
    """Return a qcow2 image of what belongs in /opt/skerry."""
    tree, raw, qcow2 = directory / "tree", directory / "disk.raw", directory / "disk.qcow2"
    shutil.copytree(ROOT / "examples", tree / "examples")
    install = [ROOT / ".tools/bin/uv", "pip", "install", "--quiet", "--compile-bytecode"]
    install += ["--target", tree / f".venv/lib/python{PYTHON}/site-packages"]
    install += ["--python-version", PYTHON, "--python-platform", "x86_64-manylinux_2_36"]
    subprocess.run([*install, "-r", "requirements/run.txt", "."], cwd=ROOT, check=True, timeout=600)
    (command := tree / ".venv/bin/skerry").parent.mkdir()
    command.write_text("#!/opt/skerry/.venv/bin/python\nfrom skerry.cli.main import main\nmain()\n")
    command.chmod(0o755)
    programs.run("mke2fs", "-q", "-t", "ext4", "-L", "skerry", "-d", tree, raw, "1G", timeout=600)
    programs.run("qemu-img", "convert", "-f", "raw", "-O", "qcow2", raw, qcow2, timeout=600)
    shutil.rmtree(tree)
    raw.unlink()
    return qcow2


@pytest.fixture
def guest(real_cloud, state_dir, tmp_path):
    user = real_cloud.demo
    image = images.cloud_image(ROOT / ".tools/debian-share-host.qcow2", PACKAGES.split())
    disk = make_image(user, installation_disk(tmp_path).read_bytes())
    volume = {"source_type": "volume", "uuid": id_in(make_volume(user, imageRef=id_in(disk)))}
    with machine.giving_guests_priority(state_dir), workstation(real_cloud, tmp_path) as station:
        server = station.boot(image, {}, flavorRef="2", block_device_mapping_v2=[volume])
        station.await_ssh(server)
        yield Guest(station, server, tmp_path)


def test_the_units_spare_share_servers_and_start_skerry_at_boot(guest):
    def write(line):
        """Return the ids of the file servers, once a line has been written through one."""
        return guest.run(
            f"echo {line} >>/mnt/lines; sync /mnt/lines\n"
            "pgrep --oldest --exact ganesha.nfsd; pgrep --oldest --exact smbd"
        )

    guest.run(INSTALL)
    with guest.member() as user:
        shares.allow(user, share := shares.make_share(user), "172.24.4.0/24")
        shares.make_share(user, share_proto="CIFS")
        mount = MOUNT.format(shares.export_of(user, share))
    guest.run(mount)
    file_servers = write("started")

    guest.run("systemctl restart skerry")
    assert write("restarted") == file_servers
    guest.run(f"systemctl kill --kill-whom main --signal KILL skerry; sleep 3; {AWAIT_SKERRY}")
    assert write("killed") == file_servers

    guest.run("umount /mnt")
    guest.reboot()
    assert "Skerry is down." in guest.run("journalctl --boot -1 --unit skerry-down")
    guest.run(f"{AWAIT_SKERRY}; until pgrep --exact smbd && {mount}; do sleep 3; done")
    assert guest.run("cat /mnt/lines; umount /mnt").split() == ["started", "restarted", "killed"]
