"""What this machine's QEMU and kernel support. QEMU is asked, since its builds differ."""

import os
import platform
import re
from functools import cache
from pathlib import Path

from skerry.compute.drivers.common import ovmf, swtpm, virtiofsd
from skerry.compute.drivers.common.uptime import uptime
from skerry.compute.drivers.devices import NIC_MODELS, VIDEO_MODELS, Cpu, Features, Firmware
from skerry.compute.drivers.protocol import HostInfo
from skerry.host import programs, requirements, sandbox
from skerry.host.requirements import Program

PROGRAM = Program("qemu-system-x86_64", "qemu-system-x86")
VHOST_NET = Path("/dev/vhost-net")
_CPU_INFO = Path("/proc/cpuinfo")


def features() -> Features:
    listed = re.findall(r"^(\S+) .*?(?:\(alias of (\S+)\).*)?$", _help("-machine"), re.MULTILINE)
    machine_types = {name: target or name for name, target in listed}
    devices = re.findall(r'^name "([^"]+)"', _help("-device"), re.MULTILINE)
    return Features(
        {k: v for k, v in machine_types.items() if v.startswith(("pc-i440fx-", "pc-q35-"))},
        [model for model, device in NIC_MODELS.items() if device in devices],
        [model for model, device in VIDEO_MODELS.items() if device in devices],
        [Firmware.BIOS, *ovmf.installed()],
        tpm=not requirements.blockers(swtpm.REQUIREMENTS),
        virtiofs=bool(virtiofsd.find_program()) and not sandbox.REQUIREMENT.blocker(),
    )


def migrates_shares() -> bool:
    return _version() >= 10_000_000 and virtiofsd.can_migrate()


def describe_host() -> HostInfo:
    described = _processor()
    model, flags = described.get("model name", ""), described.get("flags", "").split()
    return HostInfo("QEMU", _version(), platform.machine(), model, flags, uptime())


def run_as(user: str) -> tuple[str, str]:
    """Return the option that gives up root. QEMU 9.1 has both, and QEMU 10 only the first."""
    if re.search(r"^-run-with .*\buser=", _help(), re.MULTILINE):
        return "-run-with", f"user={user}"
    return "-runas", user


def uses_kvm(accelerator: str) -> bool:
    return kvm_works() if accelerator == "auto" else accelerator == "kvm"


@cache
def cpu(accelerator: str) -> Cpu:
    if not uses_kvm(accelerator):
        return Cpu("tcg")
    described = _processor()
    return Cpu("kvm", described["vendor_id"], sorted(described["flags"].split()))


def kvm_works() -> bool:
    """Check the processor flag too: on some nested machines /dev/kvm opens, but guests then die."""
    has_flag = re.search(r"^flags\b.*\b(vmx|svm)\b", _CPU_INFO.read_text(), re.MULTILINE)
    return bool(has_flag) and os.access("/dev/kvm", os.R_OK | os.W_OK)


def vhost_net_works() -> bool:
    """Open the device to find out. Its file can exist without the module, which opening loads."""
    try:
        os.close(os.open(VHOST_NET, os.O_RDWR))
    except OSError:
        return False
    return True


def _version() -> int:
    named = re.search(r"version (\d+)\.(\d+)\.(\d+)", _help())
    return int("".join(part.zfill(3) for part in named.groups())) if named else 0


def _processor() -> dict[str, str]:
    return dict(re.findall(r"^(\w[\w ]*?)\s*: (.*)$", _CPU_INFO.read_text(), re.MULTILINE))


def _help(option: str | None = None) -> str:
    if (program := programs.find(PROGRAM.name)) is None:
        return ""
    return _ask(program, Path(program).stat().st_mtime_ns, option)


@cache
def _ask(program: str, _modified: int, option: str | None) -> str:
    """Return QEMU's help. `_modified` is only in the cache's key, so an upgrade is noticed."""
    return programs.run(program, *((option, "help") if option else ("-help",)))
