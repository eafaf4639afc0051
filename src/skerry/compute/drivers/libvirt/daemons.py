"""A libvirtd and a virtlogd for each guest, in a sandbox that holds the guest's directory.

libvirt opens a tap device only in its own network namespace, and has one set of paths for the
whole machine. So these run where the guest's taps are, and the machine's own libvirt, if it has
one, is neither needed nor touched.
"""

import logging
import os
import pwd
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from skerry.compute.drivers.common import host_support
from skerry.compute.drivers.common.base import enter_network_namespace
from skerry.compute.drivers.common.guest_files import CONSOLE_BYTES, GuestDirectories
from skerry.compute.drivers.protocol import Hardware
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import mounts, programs, sandbox
from skerry.host.daemons import reason_in
from skerry.host.machine import Machine
from skerry.host.programs import Argument
from skerry.host.requirements import Library, Program

log = logging.getLogger(__name__)

_DRIVER = "lib/*/libvirt/connection-driver/libvirt_driver_qemu.so"  # Below /usr.
_SECRET_DRIVER = "libvirt_driver_secret.so"  # Beside it. Only encrypted disks need it.

# Where the guest's directory and its disks are inside the sandbox.
GUEST_DIR, DISKS_DIR = Path("/guest"), Path("/disks")
REQUIREMENTS = (
    sandbox.REQUIREMENT,
    Program("libvirtd", "libvirt-daemon"),
    Program("virtlogd", "libvirt-daemon"),
    Library(_DRIVER, "libvirt-daemon-driver-qemu"),
)


_ACCOUNT = "libvirt-qemu"  # libvirt looks this name up. In the sandbox it has the id of nobody.
_SETTINGS = {
    "libvirtd.conf": 'auth_unix_rw = "none"\nunix_sock_rw_perms = "0700"\nlog_outputs = "4:stderr"',
    "virtlogd.conf": f"max_size = {CONSOLE_BYTES}\nmax_backups = 1",
    "qemu.conf": "seccomp_sandbox = 1\nremember_owner = 0\ncgroup_controllers = []\n"
    'namespaces = []\nsecurity_driver = "none"',
}
_PROGRAMS = ("virtlogd", "libvirtd")  # In the order in which they start.
_ENVIRONMENT = {"LIBVIRT_DRIVER_DIR": "/drivers"}
# When libvirtd cannot load its driver for QEMU it exits with status 0, so only its log says so.
_GAVE_UP = b"Driver state initialization failed"
_LOG_BYTES = 1 << 16


class LibvirtDaemons:
    def __init__(self, machine: Machine, host: str, directories: GuestDirectories) -> None:
        self._directories = directories
        self._cache = machine.state_dir / "cache" / "libvirt"  # libvirt's probes of QEMU.
        self._families = {name: machine.daemons(f"{name}@{host}") for name in _PROGRAMS}

    def socket(self, guest_id: str, name: str = "libvirt") -> Path:
        return self._directories.directory(guest_id) / "libvirt" / "run" / f"{name}-sock"

    def start(self, guest_id: str, hardware: Hardware, *, kvm: bool) -> None:
        self.stop(guest_id)
        directory = self._directories.directory(guest_id)
        self._configure(directory / "libvirt")
        prefix = [
            *enter_network_namespace(hardware.nics),
            *self._sandbox_command(directory, kvm=kvm),
        ]
        sockets = {"virtlogd": self.socket(guest_id, "virtlogd"), "libvirtd": self.socket(guest_id)}
        for name, family in self._families.items():
            family.start(guest_id, [*prefix, name], directory / f"{name}.log", sockets[name].exists)

    def ensure_libvirtd(self, guest_id: str) -> bool:
        """Start libvirtd again if it has crashed, and return whether the guest has one.

        libvirt 9.0 sometimes crashes while a disk is being unplugged. The sandbox lasts as long as
        QEMU does, and a new libvirtd that joins it finds the guest still running.
        """
        if (init := self._sandbox_init(guest_id)) is None:
            return False
        # In a sandbox that format 1 started, a shell loop restarts libvirtd.
        if _descendants(init, "libvirtd", "sh"):
            return True
        if _GAVE_UP in files.tail(self._log(guest_id), _LOG_BYTES):
            return False
        try:
            _start_libvirtd_beside(init)
        except DriverError as error:
            log.error("The libvirtd of guest %s could not be started again: %s", guest_id, error)
        return bool(_descendants(init, "libvirtd"))

    def kill_libvirtd(self, guest_id: str) -> None:
        """Kill libvirtd, which fails the calls that wait for it. The guest keeps running."""
        if init := self._sandbox_init(guest_id):
            for process in _descendants(init, "libvirtd"):
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def failure(self, guest_id: str) -> str:
        """Return why libvirtd ended. It makes its socket before it loads its driver for QEMU."""
        return reason_in(self._log(guest_id))

    def require_secret_driver(self, guest_id: str) -> None:
        """It may not be installed, or the sandbox may be one that format 1 started without it."""
        init = self._sandbox_init(guest_id)
        if init and not Path(f"/proc/{init.pid}/root/drivers", _SECRET_DRIVER).exists():
            raise DriverError(
                "The guest's libvirt cannot open an encrypted volume. Stop and start the server, "
                "on a host that has libvirt's driver for secrets."
            )

    def mount_disk(self, guest_id: str, name: str, disk: Path) -> None:
        """Make a disk's file appear in `DISKS_DIR`, in place of any that had this name."""
        self.unmount_disk(guest_id, name)
        if init := self._sandbox_init(guest_id):
            mounts.inject(init.pid, disk, DISKS_DIR / name)
            _give_to_qemu(disk.resolve())

    def give_disks_to_qemu(self, guest_id: str) -> None:
        for path in self._disks(guest_id):
            _give_to_qemu(path)

    def unmount_disk(self, guest_id: str, name: str) -> None:
        if init := self._sandbox_init(guest_id):
            mounts.remove_injected(init.pid, DISKS_DIR / name)

    def mounted_disks(self, guest_id: str) -> list[str]:
        return [path.name for path in self._disks(guest_id)]

    def sandbox_pid(self, guest_id: str) -> int:
        if (init := self._sandbox_init(guest_id)) is None:
            raise DriverError("The guest's process has ended.")
        return init.pid

    def is_running(self, guest_id: str) -> bool:
        return self._families["libvirtd"].is_running(guest_id)

    def running(self) -> set[str]:
        return {guest_id for family in self._families.values() for guest_id in family.running()}

    def started_at(self, guest_id: str) -> float:
        """Return when the oldest of a guest's processes started, as a Unix time."""
        times = [time.time()]
        for family in self._families.values():
            for process in family.running().get(guest_id, ()):
                with suppress(psutil.NoSuchProcess):
                    times.append(process.create_time())
        return min(times)

    def stop(self, guest_id: str) -> None:
        for family in reversed(self._families.values()):
            for process in family.running().get(guest_id, ()):
                if _name(process) == "bwrap":  # The first process of a sandbox ignores SIGTERM.
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            family.stop(guest_id)
        files.remove_tree(self._directories.directory(guest_id) / "libvirt")

    def _disks(self, guest_id: str) -> list[Path]:
        init = self._sandbox_init(guest_id)
        return files.children(Path(f"/proc/{init.pid}/root{DISKS_DIR}")) if init else []

    def _log(self, guest_id: str) -> Path:
        return self._directories.directory(guest_id) / "libvirtd.log"

    def _sandbox_init(self, guest_id: str) -> psutil.Process | None:
        """Return the first process of libvirtd's sandbox, which lasts as long as any other."""
        processes = self._families["libvirtd"].running().get(guest_id, ())
        return next((each for each in processes if _is_sandbox_init(each)), None)

    def _configure(self, directory: Path) -> None:
        nobody = pwd.getpwnam("nobody")
        kvm = Path("/dev/kvm")
        group = (kvm.exists() and kvm.stat().st_gid) or nobody.pw_gid
        contents = {
            "passwd": f"root:x:0:0::/:\n{_ACCOUNT}:x:{nobody.pw_uid}:{group}::/:",
            # The group's name is compiled in, and differs between Debian and Ubuntu.
            "group": f"root:x:0:\n{_ACCOUNT}:x:{group}:\nkvm:x:{group}:",
            **{f"libvirt/{name}": text for name, text in _SETTINGS.items()},
        }
        # libvirt refuses to migrate between two daemons that have the same, as on one machine.
        contents["libvirt/libvirtd.conf"] += f'\nhost_uuid = "{uuid.uuid4()}"'
        for made in (directory / "run", directory / "etc/libvirt", self._cache):
            made.mkdir(parents=True, exist_ok=True)
        for name, text in contents.items():
            (directory / "etc" / name).write_text(f"{text}\n")

    def _sandbox_command(self, directory: Path, *, kvm: bool) -> list[Argument]:
        command: list[Argument] = ["bwrap", "--unshare-pid", *sandbox.SYSTEM]
        command += ["--ro-bind", "/sys", "/sys", "--bind", directory, GUEST_DIR]
        command += ["--bind", directory / "libvirt/etc", "/etc"]
        command += ["--ro-bind-try", "/etc/localtime", "/etc/localtime"]
        command += ["--bind", directory / "libvirt/run", "/run/libvirt"]
        command += ["--perms", "0755", "--dir", "/var", "--bind", self._cache, "/var/cache/libvirt"]
        command += ["--dir", "/var/log/libvirt/qemu", "--dir", DISKS_DIR]
        # libvirt's drivers for networks, storage and this machine's devices are left out.
        driver = next(Path("/usr").glob(_DRIVER))
        command += ["--ro-bind", driver, f"/drivers/{driver.name}"]
        command += ["--ro-bind-try", driver.with_name(_SECRET_DRIVER), f"/drivers/{_SECRET_DRIVER}"]
        for name, value in _ENVIRONMENT.items():
            command += ["--setenv", name, value]
        # If libvirt saw a KVM that does not work, it would probe QEMU again at every start.
        for device in ["/dev/net/tun", *(["/dev/kvm", str(host_support.VHOST_NET)] if kvm else [])]:
            command += ["--dev-bind-try", device, device]
        return command


def _give_to_qemu(disk: Path) -> None:
    """libvirt is told not to do this, as it would undo it under a migration's other guest."""
    os.chown(disk, pwd.getpwnam("nobody").pw_uid, -1, follow_symlinks=False)


def _start_libvirtd_beside(init: psutil.Process) -> None:
    """Start libvirtd in the namespaces of a sandbox, and return once it listens.

    As a daemon it becomes a child of the sandbox's first process, and so ends with the sandbox.
    """
    programs.run(
        *("nsenter", "--target", str(init.pid), "--mount", "--ipc", "--net", "--pid"),
        *("setpriv", "--no-new-privs"),  # bwrap sets this for the first libvirtd.
        *("libvirtd", "--daemon"),
        environment=_ENVIRONMENT | {"LIBVIRT_LOG_OUTPUTS": f"4:file:{GUEST_DIR}/libvirtd.log"},
    )


def _is_sandbox_init(process: psutil.Process) -> bool:
    """Tell bwrap's two processes apart: only its init is inside the sandbox's pid namespace."""
    try:
        is_inside = not Path(f"/proc/{process.pid}/ns/pid").samefile("/proc/self/ns/pid")
    except OSError:
        return False
    return is_inside and _name(process) == "bwrap"


def _descendants(process: psutil.Process, *names: str) -> list[psutil.Process]:
    """Find processes by name. One that is dying counts, because it may still hold its locks."""
    try:
        return [each for each in process.children(recursive=True) if _name(each) in names]
    except psutil.NoSuchProcess:
        return []


def _name(process: psutil.Process) -> str | None:
    try:
        return process.name()
    except psutil.Error:
        return None
