"""A guest's shared directories: one virtiofsd for each, in a sandbox that holds only that one."""

from collections.abc import Sequence
from pathlib import Path

from skerry.compute.drivers.protocol import SharedDirectory
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import sandbox
from skerry.host.daemons import Daemons

# Debian 13 has the first, in the package virtiofsd. Debian 12 has the second, with QEMU.
_PROGRAMS = (Path("/usr/libexec/virtiofsd"), Path("/usr/lib/qemu/virtiofsd"))
_SOCKETS = Path("virtiofs")  # Below the guest's directory.


def find_program() -> Path | None:
    return next((path for path in _PROGRAMS if path.exists()), None)


def socket(number: int) -> Path:
    """Return a socket's path below the guest's directory."""
    return _SOCKETS / str(number) / "vhost.sock"


def start(
    daemons: Daemons, guest_id: str, directory: Path, shares: Sequence[SharedDirectory]
) -> None:
    """Start a guest's daemons. Each exits by itself when the QEMU that connects to it does."""
    stop(daemons, guest_id, directory)
    for number, share in enumerate(shares):
        if (program := find_program()) is None:
            raise DriverError("The server has a share, and its host lacks virtiofsd.")
        (path := directory / socket(number)).parent.mkdir(parents=True)
        command = [
            *("bwrap", "--unshare-net", *sandbox.SYSTEM),
            *("--bind", str(share.path), "/share", "--bind", str(path.parent), "/socket"),
            *(str(program), f"--socket-path=/socket/{path.name}", "-o", "source=/share"),
            *("-o", "xattr", "-o", "modcaps=-mknod"),
        ]
        log = directory / f"virtiofsd{number}.log"
        daemons.start(f"{guest_id}/{number}", command, log, path.exists)
        path.chmod(0o666)  # Under libvirt, QEMU has given up root before it connects.


def stop(daemons: Daemons, guest_id: str, directory: Path) -> None:
    for each in files.children(directory / _SOCKETS):
        daemons.stop(f"{guest_id}/{each.name}")
    files.remove_tree(directory / _SOCKETS)


def guests(daemons: Daemons) -> set[str]:
    return {key.partition("/")[0] for key in daemons.running()}
