"""A Debian guest that was set up by hand as a file server, with the kernel's NFS server."""

import shlex
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from skerry.cli import loading
from skerry.cli.client import until
from skerry.host import namespaces, programs
from tests.compute.ssh import workstation
from tests.share import factories as make
from tests.share.adoption import users
from tests.share.factories import RULES, SHARE_SERVERS, SHARES
from tests.share.file_clients import FileClient, subvolume_of
from tests.share.guest_writer import GuestWriter
from tests.share.machine import COMPARE, VARIED_FILES
from tests.support.scenarios import id_in

pytestmark = [pytest.mark.extended, pytest.mark.timeout(2400)]

ALICE = ("alice", "secret")
SET_UP = r"""
mkdir -p /srv/projects '/srv/old scans' /srv/archive /srv/public /srv/accounts
chmod 777 /srv/*
cat >>/etc/exports <<END
# The desks, and Dana's laptop.
/srv/projects  10.0.0.0/24(rw,sync,no_subtree_check,no_root_squash) \\
               *.example(ro,no_subtree_check)
"/srv/old scans" -ro,no_subtree_check 10.0.0.0/255.255.255.0  # read only
END
mkdir -p /etc/exports.d
echo '/srv/archive 10.0.0.0/24(rw,no_subtree_check)' >/etc/exports.d/archive.exports
exportfs -r
cat >>/etc/samba/smb.conf <<END
[public]
   path = /srv/public
   guest ok = yes
   ; Only the office.
   hosts allow = 10.0.0.0/24
include = /etc/samba/accounts.conf
END
cat >/etc/samba/accounts.conf <<END
[accounts]
   path = /srv/accounts
   writeable = yes
   valid users = alice @staff
END
for name in alice bob; do
  useradd $name; printf 'secret\nsecret\n' | smbpasswd -s -a $name
done
smbcontrol smbd reload-config
"""
CONFIGURATION = "tail -n +1 /etc/exports /etc/exports.d/* /etc/samba/*.conf"
DAEMONS = "cat /run/samba/smbd.pid; pgrep -x 'nfsd|rpc.mountd'"
SSH_CONFIG = """\
Host filer
  HostName {address}
  User {login}
  IdentityFile {directory}/key
  UserKnownHostsFile {directory}/known_hosts
  ProxyCommand {enter} nc %h %p
"""


class Site:
    def __init__(self, skerry, cloud, desk, image, directory, login):
        self.skerry, self.cloud, self.admin, self._desk = skerry, cloud, cloud.admin, desk
        self.subnet, self.client = desk.subnet, FileClient(desk.namespace)
        self._guest, self.ssh_config = desk.boot(image, {}, name="filer"), directory / "ssh_config"
        self.address, enter = desk.address_of(self._guest), namespaces.enter(desk.namespace)
        values = {"address": self.address, "directory": directory, "enter": shlex.join(enter)}
        self.ssh_config.write_text(SSH_CONFIG.format(login=login, **values))
        self._await_daemons()
        key = self.run("cp ~debian/.ssh/authorized_keys /root/.ssh; cat /etc/ssh/*ed25519_key.pub")
        (directory / "known_hosts").write_text(f"{self.address} {key}\n")

    def run(self, script):
        return self._desk.run(self._guest, f"sudo sh -ec {shlex.quote(script)}")

    def adopt(self):
        """Return the shares by name."""
        assert f"Left {self.smb('homes')} as it is" in self.skerry.run("adopt", "filer", "--apply")
        return self._shares()

    def release(self):
        for share in self._shares().values():
            make.unmanage(self.admin, share)
        (server,) = self.admin.get(SHARE_SERVERS, identifier="filer")
        make.unmanage(self.admin, f"{SHARE_SERVERS}/{server['id']}")

    def reboot(self):
        boot = self.run("cat /proc/sys/kernel/random/boot_id")
        self.cloud.demo.act(self._guest, "reboot", {"type": "SOFT"})
        self._await_daemons(f"! grep -q {boot} /proc/sys/kernel/random/boot_id &&")

    def smb(self, name):
        return f"\\\\{self.address}\\{name}"

    def rules(self, share):
        return {each["access_to"]: each for each in self.admin.get(RULES, share_id=id_in(share))}

    def _shares(self):
        found = self.admin.get(f"{SHARES}/detail")
        return {x["name"]: f"{SHARES}/{x['id']}" for x in found if "@office" in x["host"]}

    def _await_daemons(self, first=""):
        self._desk.await_ssh(
            self._guest, f"{first} systemctl is-active smbd && systemctl is-active nfs-server"
        )


@pytest.fixture
def settings(tmp_path):
    own = ["driver=linux", "driver_handles_share_servers=true", "pools=['pool1', 'xfs', 'ext4']"]
    options = [f"ssh_config={tmp_path}/ssh_config", "xfs_directory=/xfs", "ext4_directory=/ext4"]
    own += [f"driver_options.{each}" for each in options]
    return [f"share.backends.office.{each}" for each in own]


@contextmanager
def site(skerry, image, directory, login="debian"):
    with loading.opened(skerry.state, skerry.state.settings()) as node:
        demo, admin = users(skerry)
        cloud = SimpleNamespace(demo=demo, admin=admin, state=skerry.state, node=node)
        with workstation(cloud, directory) as desk:
            yield (office := Site(skerry, cloud, desk, image, directory, login))
            assert "Findings: none" in skerry.run("check")
            office.release()


@pytest.mark.parametrize("login", ["root", "debian"])
def test_it_is_adopted_released_adopted_again_and_migrated_under_a_writer(
    real_skerry, guest_image, file_server_image, tmp_path, login
):
    with site(real_skerry, file_server_image, tmp_path, login) as office:
        admin, client = office.admin, office.client
        office.run(f"{SET_UP}cd /srv/archive{VARIED_FILES}cp -a /srv/archive /root/expected")
        projects = f"{office.address}:/srv/projects"
        network_id = office.subnet["network_id"]
        writer = GuestWriter(office.cloud.demo, guest_image, network_id, projects, pause=1)
        configuration, daemons = office.run(CONFIGURATION), office.run(DAEMONS)

        shares = office.adopt()
        assert set(shares) == {"projects", "old scans", "archive", "public", "accounts"}
        assert office.run(CONFIGURATION) == configuration
        assert admin.get(shares["projects"])["other_clients"] == ["*.example (ro)"]
        writer.goes_on()

        assert client.access(projects) == "rw"
        make.allow(admin, shares["projects"], client.ip, "ro")
        make.allow(admin, shares["accounts"], "bob", "ro", "user")
        make.deny(admin, shares["old scans"], office.rules(shares["old scans"])["10.0.0.0/24"])

        def assert_the_rules_hold():
            assert client.access(projects) == "ro"
            assert client.access(f"{office.address}:/srv/old scans") is None
            assert client.access(office.smb("accounts"), ("bob", "secret")) == "ro"
            assert client.access(office.smb("accounts"), ALICE) == "rw"
            writer.goes_on()

        assert_the_rules_hold()
        office.release()
        assert_the_rules_hold()
        shares = office.adopt()
        assert set(office.rules(shares["projects"])) == {"10.0.0.0/24", client.ip}

        default = admin.get(f"{make.TYPES}/default")["share_type"]["id"]
        body = make.migration_to("delta", writable=True, new_share_type_id=default)
        admin.act(archive := shares["archive"], "migration_start", body)
        until(lambda: admin.get(archive)["task_state"] != "data_copying_in_progress", "a copy", 600)
        assert admin.get(archive)["task_state"] == "data_copying_completed"
        client.write(f"{office.address}:/srv/archive", "late", "Written after the bulk.")
        office.run("cp -a /srv/archive/late /root/expected; touch -r /srv/archive /root/expected")
        admin.act(archive, "migration_complete")
        admin.wait(archive, "available", timeout=600)
        compare = [*COMPARE, f"--rsh=ssh -F {office.ssh_config}", "--rsync-path=sudo rsync"]
        moved = subvolume_of(office.cloud, archive)
        assert programs.run(*compare, "filer:/root/expected/", f"{moved}/") == ""
        assert (moved / "holes").stat().st_blocks < 1000
        until(lambda: len(admin.get(f"{archive}/instances")) == 1, "the source to go", 600)
        assert "archive" not in office.run("ls /srv; exportfs -s")

        writer.assert_no_error()
        written = {(f"block{number}", checksum) for number, checksum in writer.checksums()}
        sums = office.run("cd /srv/projects; md5sum block*").split()
        assert written <= set(zip(sums[1::2], sums[::2], strict=True))
        assert office.run(DAEMONS) == daemons


DISKS = """
for kind in xfs ext4; do
  truncate -s 20G /$kind.img; mkdir /$kind
  echo "/$kind.img /$kind $kind loop,prjquota 0 0" >>/etc/fstab
done
mkfs.xfs -q /xfs.img; mkfs.ext4 -q -O quota,project /ext4.img
mount -a
"""


def test_sizes_are_project_quotas_and_all_is_served_after_release_and_a_reboot(
    real_skerry, file_server_image, tmp_path
):
    with site(real_skerry, file_server_image, tmp_path) as office:
        admin, client = office.admin, office.client
        office.run(SET_UP + DISKS)
        network_id = admin.get(office.adopt()["projects"])["share_network_id"]
        exports = []
        for pool in ("xfs", "ext4"):
            kind = make.make_type(admin, servers=True, features=False, pool_name=pool)
            share = make.make_share(admin, name=pool, share_type=kind, share_network_id=network_id)
            make.allow(admin, share, client.ip)
            exports.append(export := make.export_of(admin, share))
            client.write(export, "note", pool)
            take = f"cd {export.partition(':')[2]}; runuser -u alice -- fallocate -l"
            assert office.run(f"{take} 900M a; {take} 200M b || echo full; rm b") == "full"
            admin.act(share, "extend", {"new_size": 2})
            admin.wait(share, "available")
            assert office.run(f"{take} 200M b; df -BG --output=size .").split()[1] == "2G"
            admin.act(share, "shrink", {"new_size": 1})
            until(lambda s=share: admin.messages(id_in(s)), "the shrink to be refused")
            assert admin.wait(share, "available")["size"] == 2

        office.release()
        office.reboot()
        assert [client.read(each, "note") for each in exports] == ["xfs", "ext4"]
        assert client.access(office.smb("accounts"), ALICE) == "rw"
        shares = office.adopt()
        for export in exports:
            share = shares[export.rpartition("/")[2]]
            assert admin.get(share)["size"] == 2
            admin.remove(share)
        assert office.run("ls /xfs /ext4").split() == ["/ext4:", "lost+found", "/xfs:"]
