"""File servers as an administrator's script would make them: no sandbox and no records.

Their shares and exports outlast a power cut, as Skerry's do.
"""

import itertools
import secrets
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import timing
from benchmarks.data_plane import filers
from skerry.core import files
from skerry.core.fields import GIB
from skerry.host import btrfs, mounts, namespaces, programs
from skerry.share.drivers.btrfs.nfs import features

_NETWORK = "10.0.0"
_CLIENT = f"{_NETWORK}.1"
_OPTIONAL = "".join(f"{name} = {value};" for name, value in features.core_parameters().items())
_MAIN = """\
NFS_CORE_PARAM {{
  Protocols = 4; Enable_NLM = false; Enable_RQUOTA = false; Enable_UDP = false; {optional}
}}
NFSv4 {{ Graceless = true; RecoveryRoot = "{home}"; Only_Numeric_Owners = true; }}
NFS_KRB5 {{ Active_krb5 = false; }}
"""
_EXPORT = """\
EXPORT {{
  Export_Id = {number}; Path = "{path}"; Pseudo = /{number}; Protocols = 4; SecType = sys;
  Squash = No_Root_Squash; Access_Type = None; FSAL {{ Name = VFS; }} {clients}
}}
"""
_ALLOWED = f"CLIENT {{ Clients = {_CLIENT}; Access_Type = RW; Protocols = 4; }}"
_SAMBA = """\
[global]
  server role = standalone server
  disable netbios = yes
  load printers = no
  map to guest = bad user
{directories}
[share]
  path = {path}
  hosts allow = {client}
  guest ok = yes
  read only = no
  force user = root
"""
_SAMBA_DIRECTORIES = (
    *("private dir", "lock directory", "state directory"),
    *("cache directory", "pid directory", "ncalrpc dir"),
)


@contextmanager
def by_hand(directory: Path) -> Iterator["BareFiler"]:
    prefix = f"by-hand-{secrets.token_hex(4)}-"
    try:
        yield BareFiler(directory, prefix)
    finally:
        for name in namespaces.names(prefix):
            namespaces.delete(name)
        mounts.unmount_below(directory)


class BareFiler:
    def __init__(self, directory: Path, prefix: str) -> None:
        self._directory, self._prefix = directory, prefix
        self._server = 1  # The last part of its address.
        self._clients: list[str] = []  # For each export.
        self._snapshots = itertools.count()
        self._snapshot = directory
        namespaces.create(name := f"{prefix}client")
        bridge = ("link add eth0 type bridge", f"address add {_CLIENT}/24 dev eth0")
        namespaces.configure(name, *bridge, "link set eth0 up")
        self.client = filers.FileClient(name)

    def new_server(self) -> None:
        self._server, self._clients = self._server + 1, []

    def add_share(self, *, allowed: bool) -> str:
        if is_first := not self._clients:
            self._build()
        self._add_subvolume(_ALLOWED if allowed else "")
        btrfs.commit(self._subvolume)
        self._start() if is_first else self._reload()
        return self._export

    def allow(self) -> None:
        self._clients[-1] = _ALLOWED
        self._reload()

    def fill_to(self, shares: int) -> None:
        while len(self._clients) < shares - 1:
            self._add_subvolume("")
        self.client.await_access(self.add_share(allowed=True))

    def store(self, mib: int) -> None:
        self.client.await_access(self.add_share(allowed=True))
        filers.store_in(self._subvolume, mib)

    def read_stored(self) -> float:
        return self.client.read_stored(self._export)

    def write(self, mib: int) -> float:
        return self.client.write(self._export, self._subvolume, mib)

    def add_smb_share(self) -> None:
        self._add_subvolume("")
        (home := self._home / "samba").mkdir()
        directories = "\n".join(f"  {key} = {home}" for key in _SAMBA_DIRECTORIES)
        text = _SAMBA.format(directories=directories, path=self._subvolume, client=_CLIENT)
        (config := home / "smb.conf").write_text(text)
        enter = namespaces.enter(self._namespace)
        programs.run(*enter, "smbd", "--daemon", "--configfile", config, "--log-basename", home)
        timing.until(lambda: programs.run(*enter, "ss", "-Htl", "sport = 445"), "smbd")

    def put(self, source: Path) -> float:
        return self.client.put(f"//{_NETWORK}.{self._server}/share", self._subvolume, source)

    def snapshot(self) -> None:
        self._snapshot = self._home / "disk" / f"snapshot{next(self._snapshots)}"
        programs.run("btrfs", "subvolume", "snapshot", "-r", self._subvolume, self._snapshot)

    def clone(self) -> None:
        self._add_subvolume("", self._snapshot)
        btrfs.commit(self._subvolume)
        self._reload()

    def memory(self) -> float:
        return filers.memory_of(self._namespace)

    @property
    def _namespace(self) -> str:
        return f"{self._prefix}{self._server}"

    @property
    def _home(self) -> Path:
        return self._directory / str(self._server)

    @property
    def _subvolume(self) -> Path:
        return self._home / "disk" / str(len(self._clients))

    @property
    def _export(self) -> str:
        return f"{_NETWORK}.{self._server}:/{len(self._clients)}"

    def _build(self) -> None:
        namespaces.create(self._namespace)
        cable = f"link add v{self._server} master eth0 up type veth peer eth0 netns"
        namespaces.configure(f"{self._prefix}client", f"{cable} {self._namespace}")
        address = f"address add {_NETWORK}.{self._server}/24 dev eth0"
        namespaces.configure(self._namespace, "link set lo up", "link set eth0 up", address)
        self._home.mkdir(parents=True)
        btrfs.make(image := self._home / "disk.img", 100 * GIB)
        mounts.mount(image, self._home / "disk", "--options", "loop,noatime")
        programs.run("btrfs", "quota", "enable", self._home / "disk")

    def _add_subvolume(self, clients: str, source: Path | None = None) -> None:
        self._clients.append(clients)
        if source:
            programs.run("btrfs", "subvolume", "snapshot", source, self._subvolume)
        else:
            programs.run("btrfs", "subvolume", "create", self._subvolume)
            btrfs.overwrite_in_place(self._subvolume)
        programs.run("btrfs", "qgroup", "limit", "2G", self._subvolume)
        mounts.mount(self._subvolume, self._home / "srv" / self._subvolume.name, "--bind")

    def _start(self) -> None:
        (log := self._home / "log").touch()
        paths = ("-f", self._write_configuration(), "-L", log, "-p", self._home / "pid")
        programs.run(*namespaces.enter(self._namespace), "ganesha.nfsd", *paths)
        timing.until(lambda: "NFS SERVER INITIALIZED" in log.read_text(), "Ganesha")

    def _reload(self) -> None:
        self._write_configuration()
        (ganesha,) = namespaces.processes(self._namespace)
        ganesha.send_signal(signal.SIGHUP)

    def _write_configuration(self) -> Path:
        exports = (
            _EXPORT.format(number=number, path=self._home / "srv" / str(number), clients=clients)
            for number, clients in enumerate(self._clients, 1)
        )
        text = _MAIN.format(optional=_OPTIONAL, home=self._home) + "".join(exports)
        files.write(path := self._home / "ganesha.conf", text.encode())
        return path
