"""A file server as an administrator builds one by hand. It has no file of Skerry's."""

import fcntl
import secrets
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from skerry.cli.client import until
from skerry.host import mounts, namespaces, programs
from skerry.share.drivers.btrfs.nfs import features

ADDRESS = "10.0.0.200"
_OPTIONAL = "".join(f"{name} = {value};" for name, value in features.core_parameters().items())
_MAIN = """\
# The office's file server.
NFS_Core_Param {{
  Protocols = 4; Enable_NLM = false; Enable_RQUOTA = false; Enable_UDP = false; {optional}
}}
NFSv4 {{ Graceless = true; RecoveryRoot = "{home}/recovery"; Only_Numeric_Owners = true; }}
NFS_KRB5 {{ Active_krb5 = false; }}
EXPORT_DEFAULTS {{ Squash = No_Root_Squash; SecType = sys; Protocols = 4; }}
%include "{home}/exports.conf"
"""
_EXPORTS = """\
EXPORT {{
    Export_Id = 17; Path = {home}/srv/projects; Pseudo = /office/projects;
    FSAL {{ Name = VFS; }}
    CLIENT {{ Clients = 10.0.0.99; Access_Type = RO; }}  # The auditor.
    CLIENT {{ Clients = 10.0.0.0/25; Access_Type = RW; }}
}}
# Scans stay as they are.
EXPORT {{
    Export_Id = 18; Path = {home}/srv/scans; Pseudo = /scans; Access_Type = RO;
    FSAL {{ Name = VFS; }}
}}
"""


class Filer:
    """It exports the subvolume `projects`, which has a snapshot, and a plain directory."""

    def __init__(self, home):
        self.name = f"filer-{secrets.token_hex(4)}"
        self.home, self.disk = home, home / "disk"
        self.exports = home / "exports.conf"

    def build(self):
        programs.run("ip", "netns", "add", self.name)
        (self.home / "recovery").mkdir(parents=True)
        programs.run("truncate", "--size", "4G", self.home / "disk.img")
        programs.run("mkfs.btrfs", "--quiet", "--nodiscard", self.home / "disk.img")
        self.mount()
        programs.run("btrfs", "subvolume", "create", self.disk / "projects")
        (self.disk / "scans").mkdir()
        for name in ("projects", "scans"):
            (self.disk / name / "note").write_text(name)
            mounts.mount(self.disk / name, self.home / "srv" / name, "--bind")
        monday = self.disk / "monday"
        programs.run("btrfs", "subvolume", "snapshot", "-r", self.disk / "projects", monday)
        (self.home / "main.conf").write_text(_MAIN.format(optional=_OPTIONAL, home=self.home))
        self.exports.write_text(_EXPORTS.format(home=self.home))

    @property
    def enter(self):
        """A command prefix. Files in `etc` replace the machine's, as with `ip netns exec`."""
        if not (etc := self.home / "etc").exists():
            return namespaces.enter(self.name)
        script = 'for f in "$0"/*; do mount --bind "$f" "/etc/${f##*/}"; done; exec "$@"'
        private = ["unshare", "--mount", "--propagation", "slave", "sh", "-ec", script, etc]
        return [*namespaces.enter(self.name), *private]

    def set_etc(self, **texts):
        (self.home / "etc").mkdir(exist_ok=True)
        for name, text in texts.items():
            (self.home / "etc" / name.replace("_", ".")).write_text(text)

    def add_disk(self, kind):
        """Return where a new file system of that kind is mounted."""
        programs.run("truncate", "--size", "4G", image := self.home / f"{kind}.img")
        small = ["-l", "size=64m"] if kind == "xfs" else ["-J", "size=4"]
        programs.run(f"mkfs.{kind}", "-q", *small, image)
        return self.mount_disk(kind)

    def mount_disk(self, kind):
        mounts.mount(self.home / f"{kind}.img", self.home / kind, "--options", "loop")
        return self.home / kind

    def mount(self):
        mounts.mount(self.home / "disk.img", self.disk, "--options", "loop")

    def add_subvolume(self, name):
        """Return the directory, with one file, at which a new subvolume can be exported."""
        programs.run("btrfs", "subvolume", "create", self.disk / name)
        (self.disk / name / "note").write_text(name)
        mounts.mount(self.disk / name, self.home / "srv" / name, "--bind")
        return self.home / "srv" / name

    def split_exports(self, directive, *texts):
        """Put each export in a file of its own, in a directory that the main file includes."""
        (directory := self.home / "exports.d").mkdir()
        for number, text in enumerate(texts):
            (directory / f"{number}.conf").write_text(text)
        self.exports.write_text(f"{directive}\n")
        return directory

    def serve(self, *, as_daemon=True, samba=None, ganesha=True):
        """Its namespace must have been given an eth0. A daemon leaves its working directory."""
        address = f"address add {ADDRESS}/24 dev eth0"
        namespaces.configure(self.name, "link set dev lo up", "link set dev eth0 up", address)
        if samba:
            samba.serve()
        if not ganesha:
            return
        (log := self.home / "ganesha.log").touch()
        files = ("-f", self.home / "main.conf", "-L", log, "-p", self.home / "pid")
        program = ["ganesha.nfsd"] if as_daemon else ["setsid", "--fork", "ganesha.nfsd", "-F"]
        subprocess.run([*self.enter, *program, *files], cwd=self.home, timeout=60)
        until(lambda: "NFS SERVER INITIALIZED" in log.read_text(), "Ganesha")

    def lose_power(self):
        namespaces.delete(self.name)
        mounts.unmount_below(self.home)


def export(export_id, directory, pseudo, level="RW", clients="10.0.0.0/25"):
    return (
        f'EXPORT {{\n  Export_Id = {export_id}; Path = "{directory}"; Pseudo = {pseudo};\n'
        "  FSAL { Name = VFS; }\n"
        f"  CLIENT {{ Clients = {clients}; Access_Type = {level}; }}\n}}\n"
    )


@contextmanager
def built(home, *, alone=False):
    """A Ganesha whose files cannot be read raises doubt about every disk, so it runs `alone`."""
    filer = Filer(home)
    with Path(tempfile.gettempdir(), "skerry-filers.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        try:
            filer.build()
            yield filer
        finally:
            filer.lose_power()
