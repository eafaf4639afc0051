"""Another machine for the `linux` driver: namespaces with their own sshd, exportfs and Samba.

Only the kernel's NFS server is missing, since that needs a guest. /srv is btrfs, with quotas, and
/data is on the file system of the test's directory.
"""

import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from skerry.cli.client import until
from skerry.host import programs
from tests.share.file_clients import FileClient

HOST, ADDRESS = "filer", "10.0.0.2"
PASSWORD = "correct horse"
COMPARE = (
    "rsync",
    "--checksum",
    "--dry-run",
    "-aHAX",
    "--itemize-changes",
    "--delete",
    "--numeric-ids",
)
# A script that fills a directory with all that a migration must keep.
VARIED_FILES = r"""
mkdir -p 'two words/empty' sticky
echo text >'two words/file'; ln 'two words/file' hard; ln -s /etc/passwd link; mkfifo pipe
echo odd >"$(printf 'new\nline \377')"; echo dash >./-rf
printf end | dd of=holes bs=1 seek=50M status=none
chown 1001:50 hard; chown -h 4242:4243 link sticky; chmod 4751 hard; chmod 1777 sticky
setfacl -m u:1002:rw holes; setfacl -d -m g:50:rx 'two words'
python3 -c 'import os; os.setxattr("holes", "user.colour", b"red")'
touch -h -d '2001-02-03 04:05:06.789' hard link 'two words'
"""
_FILES = {
    "etc/passwd": """\
root:x:0:0::/root:/bin/sh
sshd:x:100:65534::/run/sshd:/usr/sbin/nologin
nobody:x:65534:65534::/nonexistent:/usr/sbin/nologin
alice:x:1001:100::/home/alice:/bin/sh
bob:x:1002:100::/home/bob:/bin/sh
""",
    "etc/group": "root:x:0:\nstaff:x:50:alice\nusers:x:100:\nnogroup:x:65534:\n",
    "etc/hosts": f"127.0.0.1 localhost\n{ADDRESS} {HOST}\n10.0.0.77 desk.example desk\n",
    "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\nnetgroup: files\n",
    "etc/netgroup": "lab (desk.example,,)\n",
    "etc/machine-id": "0123456789abcdef0123456789abcdef\n",
    "etc/exports": "# What this machine serves.\n",
    "etc/samba/smb.conf": "[global]\n  map to guest = bad user\n  load printers = no\n",
    "etc/ssh/sshd_config": "HostKey /etc/ssh/key\nStrictModes no\nUsePAM no\n"
    "Subsystem sftp internal-sftp\n",
    "var/lib/nfs/etab": "",
}
_DIRECTORIES = (
    *("data", "srv", "tmp", "home/alice", "home/bob", "root/.ssh"),
    *("var/lib/samba/private", "var/cache/samba", "var/log/samba"),
)
_BOOT = f"""
mkdir -p /run/sshd /run/samba /proc/fs/nfsd
echo 8 >/proc/fs/nfsd/threads; echo +3 +4 +4.1 +4.2 >/proc/fs/nfsd/versions
ip link set lo up; ip address add {ADDRESS}/32 dev lo
"""
_SSH_CONFIG = """\
Host {host} {host}.example
  User root
  IdentityFile "{directory}/key"
  UserKnownHostsFile "{directory}/known_hosts"
  HostKeyAlias {host}
  ProxyCommand nsenter --all --target "$(cat '{directory}/pid')" /usr/sbin/sshd -i
"""


class Machine:
    def __init__(self, directory):
        self._directory, self._process = directory, None
        self.ssh_config, self.known_hosts = directory / "ssh_config", directory / "known_hosts"
        root = directory / "root"
        for name in _DIRECTORIES:
            (root / name).mkdir(parents=True)
        for name, text in _FILES.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        for name in ("bin", "lib", "lib64", "sbin"):
            (root / name).symlink_to(f"usr/{name}")
        for key in (directory / "key", root / "etc/ssh/key"):
            programs.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        (root / "root/.ssh/authorized_keys").write_text((directory / "key.pub").read_text())
        self.known_hosts.write_text(f"{HOST} {(root / 'etc/ssh/key.pub').read_text()}")
        self.ssh_config.write_text(_SSH_CONFIG.format(host=HOST, directory=directory))
        with (directory / "disk").open("wb") as disk:
            disk.truncate(200 << 30)
        programs.run("mkfs.btrfs", "-q", "--nodiscard", directory / "disk")

    def settings(self, *, servers):
        """Return the settings of a back end named `office` that reaches this machine."""
        mode = "driver_handles_share_servers=true" if servers else f"driver_options.host={HOST}"
        own = ("driver=linux", f"driver_options.ssh_config={self.ssh_config}", mode)
        return [f"share.backends.office.{each}" for each in own]

    def start(self):
        root = self._directory / "root"
        mount = 'mount -o loop "$1" "$2"; shift 2; exec "$@" 3>&1'
        command = ["unshare", "--mount", "sh", "-ec", mount, "sh", root.with_name("disk")]
        command += [root / "srv", "bwrap", "--bind", root, "/", "--ro-bind", "/usr", "/usr"]
        command += ["--ro-bind", "/etc/alternatives", "/etc/alternatives", "--dev", "/dev"]
        command += ["--proc", "/proc", "--tmpfs", "/proc/fs", "--tmpfs", "/run", "--cap-add", "ALL"]
        command += [f"--unshare-{each}" for each in ("pid", "net", "uts", "ipc")]
        command += ["--hostname", HOST, "--info-fd", "3", "sh", "-c", "echo up; read -r _"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, text=True, **pipes)
        info = "".join(takewhile("up\n".__ne__, self._process.stdout))
        self._pid = json.loads(info)["child-pid"]
        self.run(_BOOT)
        self.run("btrfs quota enable /srv; btrfs quota rescan -W /srv; exportfs -r")
        self.run("smbd --daemon")
        ping = [*self.enter, "smbcontrol", "--timeout", "1", "smbd", "ping"]
        until(lambda: not programs.capture(*ping).returncode, "smbd to start")
        (self._directory / "pid").write_text(str(self._pid))

    def stop(self):
        """End every process at once, as a power cut would."""
        (self._directory / "pid").unlink(missing_ok=True)
        if process := self._process:
            self._process = None
            os.kill(self._pid, signal.SIGKILL)
            process.communicate(timeout=60)

    @contextmanager
    def away(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @property
    def enter(self):
        return ["nsenter", "--all", "--target", str(self._pid)]

    def run(self, script, *arguments):
        return programs.run(*self.enter, "sh", "-ec", script, "sh", *arguments)

    def path(self, name):
        return Path(f"/proc/{self._pid}/root", name.lstrip("/"))

    def add_user(self, name):
        """Give alice or bob an SMB password, and return the login."""
        self.run("""printf '%s\n' "$2" "$2" | smbpasswd -s -a "$1" """, name, PASSWORD)
        return name, PASSWORD

    def serve(self, *directories, exports="", samba=""):
        """Make directories, add to the configuration, and put it into force."""
        for name in directories:
            self.path(name).mkdir(parents=True, exist_ok=True)
            self.path(name).chmod(0o777)
        for name, text in {"/etc/exports": exports, "/etc/samba/smb.conf": samba}.items():
            with self.path(name).open("a", newline="", errors="surrogateescape") as file:
                file.write(text)
        self.run("exportfs -r || :; smbcontrol smbd reload-config; smbcontrol smbd ping")

    def differences(self, first, second):
        return self.run(f'{shlex.join(COMPARE)} "$1/" "$2/"', first, second)

    def exported(self):
        """Return the level of each client of each directory, as exportfs has it."""
        found = {}
        for line in self.path("/var/lib/nfs/etab").read_text().splitlines():
            directory, client, options = re.match(r"(\S+)\s(.*?)\((.*)", line).groups()
            directory = directory.encode().decode("unicode_escape").encode("latin-1").decode()
            found.setdefault(directory, {})[client] = options[:2]
        return found

    @property
    def client(self):
        """An SMB client, whose address is the machine's own."""
        return FileClient(f"/proc/{self._pid}/ns/net", ADDRESS)


@contextmanager
def running():
    with tempfile.TemporaryDirectory(prefix="machine") as directory:
        machine = Machine(Path(directory))
        try:
            machine.start()
            yield machine
        finally:
            machine.stop()
