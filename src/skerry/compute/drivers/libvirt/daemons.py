"""A libvirtd and a virtlogd for each guest, in a sandbox that holds the guest's directory.

libvirt opens a tap device only in its own network namespace, and has one set of paths for the
whole machine. So these run where the guest's taps are, and the machine's own libvirt, if it has
one, is neither needed nor touched.
"""

import pwd
from contextlib import suppress
from pathlib import Path

import psutil

from skerry.compute.drivers.common import host_support
from skerry.compute.drivers.common.base import enter_network_namespace
from skerry.compute.drivers.common.guest_files import CONSOLE_BYTES, GuestDirectories
from skerry.compute.drivers.protocol import Hardware
from skerry.core import files
from skerry.host import mounts, sandbox
from skerry.host.daemons import reason_in
from skerry.host.machine import Machine
from skerry.host.programs import Argument
from skerry.host.requirements import Library, Program

_DRIVER = "lib/*/libvirt/connection-driver/libvirt_driver_qemu.so"  # Below /usr.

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
# libvirtd is started again unless it gives up by itself, and then finds its guest still running.
# Release 9.0 sometimes crashes while a disk is being unplugged.
# When it gives up on its driver for QEMU, it exits with status 0, so only its log tells.
_KEEP_RUNNING = f"""
while libvirtd || [ $? -gt 128 ]; do
  grep -q 'Driver state initialization failed' {GUEST_DIR}/libvirtd.log && exit 1
  sleep 0.5
done
"""
_COMMANDS = {"virtlogd": ["virtlogd"], "libvirtd": ["sh", "-c", _KEEP_RUNNING]}


class LibvirtDaemons:
    def __init__(self, machine: Machine, host: str, directories: GuestDirectories) -> None:
        self._directories = directories
        self._cache = machine.state_dir / "cache" / "libvirt"  # libvirt's probes of QEMU.
        self._families = {name: machine.daemons(f"{name}@{host}") for name in _COMMANDS}

    def socket(self, guest_id: str, name: str = "libvirt") -> Path:
        return self._directories.directory(guest_id) / "libvirt" / "run" / f"{name}-sock"

    def start(self, guest_id: str, hardware: Hardware, *, kvm: bool) -> None:
        self.stop(guest_id)
        directory = self._directories.directory(guest_id)
        self._configure(directory / "libvirt")
        prefix = [*enter_network_namespace(hardware.nics), *self._sandbox(directory, kvm=kvm)]
        sockets = {"virtlogd": self.socket(guest_id, "virtlogd"), "libvirtd": self.socket(guest_id)}
        for name, family in self._families.items():
            command = [*prefix, *_COMMANDS[name]]
            family.start(guest_id, command, directory / f"{name}.log", sockets[name].exists)

    def is_serving(self, guest_id: str) -> bool:
        """Whether libvirtd runs, or is about to again. QEMU and the sandbox can outlive that."""
        return bool(self._keeper(guest_id))

    def interrupt(self, guest_id: str) -> None:
        """Kill libvirtd, which fails the calls that wait for it. The guest runs on."""
        for process in self._families["libvirtd"].running().get(guest_id, ()):
            if _name(process) == "libvirtd":
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def failure(self, guest_id: str) -> str:
        """Return why libvirtd ended. It makes its socket before it loads its driver for QEMU."""
        return reason_in(self._directories.directory(guest_id) / "libvirtd.log")

    def mount_disk(self, guest_id: str, name: str, disk: Path) -> None:
        """Make a disk's file appear in `DISKS_DIR`, in place of any that had this name."""
        self.unmount_disk(guest_id, name)
        for pid in self._keeper(guest_id):
            mounts.inject(pid, disk, DISKS_DIR / name)

    def unmount_disk(self, guest_id: str, name: str) -> None:
        for pid in self._keeper(guest_id):
            mounts.remove_injected(pid, DISKS_DIR / name)

    def is_running(self, guest_id: str) -> bool:
        return self._families["libvirtd"].is_running(guest_id)

    def running(self) -> set[str]:
        return {guest_id for family in self._families.values() for guest_id in family.running()}

    def stop(self, guest_id: str) -> None:
        for family in reversed(self._families.values()):
            for process in family.running().get(guest_id, ()):
                if _name(process) == "bwrap":  # The first process of a sandbox ignores SIGTERM.
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            family.stop(guest_id)
        files.remove_tree(self._directories.directory(guest_id) / "libvirt")

    def _keeper(self, guest_id: str) -> list[int]:
        """Return the shell that runs libvirtd, if there is one."""
        processes = self._families["libvirtd"].running().get(guest_id, ())
        return [process.pid for process in processes if _name(process) == "sh"][:1]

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
        for made in (directory / "run", directory / "etc/libvirt", self._cache):
            made.mkdir(parents=True, exist_ok=True)
        for name, text in contents.items():
            (directory / "etc" / name).write_text(f"{text}\n")

    def _sandbox(self, directory: Path, *, kvm: bool) -> list[Argument]:
        command: list[Argument] = ["bwrap", "--unshare-pid", *sandbox.SYSTEM]
        command += ["--ro-bind", "/sys", "/sys", "--bind", directory, GUEST_DIR]
        command += ["--bind", directory / "libvirt/etc", "/etc"]
        command += ["--ro-bind-try", "/etc/localtime", "/etc/localtime"]
        command += ["--bind", directory / "libvirt/run", "/run/libvirt"]
        command += ["--perms", "0755", "--dir", "/var", "--bind", self._cache, "/var/cache/libvirt"]
        command += ["--dir", "/var/log/libvirt/qemu", "--dir", DISKS_DIR]
        # libvirt's drivers for networks, storage and this machine's devices are left out.
        command += ["--ro-bind", next(Path("/usr").glob(_DRIVER)), f"/drivers/{Path(_DRIVER).name}"]
        command += ["--setenv", "LIBVIRT_DRIVER_DIR", "/drivers"]
        # If libvirt saw a KVM that does not work, it would probe QEMU again at every start.
        for device in ["/dev/net/tun", *(["/dev/kvm", str(host_support.VHOST_NET)] if kvm else [])]:
            command += ["--dev-bind-try", device, device]
        return command


def _name(process: psutil.Process) -> str | None:
    try:
        return process.name()
    except psutil.Error:
        return None
