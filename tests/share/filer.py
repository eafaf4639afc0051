"""A file server as an administrator builds one by hand. It has no file of Skerry's."""

import secrets
import subprocess
from contextlib import contextmanager

from skerry.cli.client import until
from skerry.host import mounts, namespaces, programs
from skerry.share.drivers.btrfs import ganesha_features

ADDRESS = "10.0.0.200"
_OPTIONAL = "".join(
    f"{name} = {value};" for name, value in ganesha_features.core_parameters().items()
)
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

    def mount(self):
        mounts.mount(self.home / "disk.img", self.disk, "--options", "loop")

    def serve(self):
        """Its namespace must have been given an eth0."""
        address = f"address add {ADDRESS}/24 dev eth0"
        namespaces.configure(self.name, "link set dev lo up", "link set dev eth0 up", address)
        (log := self.home / "ganesha.log").touch()
        files = ("-f", self.home / "main.conf", "-L", log, "-p", self.home / "pid")
        subprocess.run([*namespaces.enter(self.name), "ganesha.nfsd", *files], timeout=60)
        until(lambda: "NFS SERVER INITIALIZED" in log.read_text(), "Ganesha")

    def lose_power(self):
        namespaces.delete(self.name)
        mounts.unmount_below(self.home)


@contextmanager
def built(home):
    filer = Filer(home)
    try:
        filer.build()
        yield filer
    finally:
        filer.lose_power()
