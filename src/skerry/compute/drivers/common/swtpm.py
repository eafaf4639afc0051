"""A guest's TPM: one swtpm process, in a sandbox that holds only that TPM's state."""

from pathlib import Path

from skerry.compute.drivers.devices import Tpm
from skerry.host import sandbox
from skerry.host.daemons import Daemons
from skerry.host.requirements import Program

REQUIREMENTS = (Program("swtpm", "swtpm"), sandbox.REQUIREMENT)

# Below the guest's directory.
SOCKET = Path("tpm/control.sock")
STATE_FILES = ("tpm/tpm-00.permall", "tpm/tpm2-00.permall")  # One for each version.

_INSIDE = Path("/tmp")  # Ubuntu's AppArmor profile lets swtpm write here.


def start(daemons: Daemons, guest_id: str, directory: Path, tpm: Tpm) -> None:
    """Start a guest's swtpm. It exits by itself when the QEMU that connects to it does."""
    daemons.stop(guest_id)
    (socket := directory / SOCKET).unlink(missing_ok=True)
    socket.parent.mkdir(exist_ok=True)
    inside = _INSIDE / SOCKET
    command = [
        *("bwrap", "--cap-drop", "ALL", "--unshare-net", "--unshare-pid", "--as-pid-1"),
        *(*sandbox.SYSTEM, "--bind", str(socket.parent), str(inside.parent)),
        *("swtpm", "socket", "--terminate", *(["--tpm2"] if tpm.version == "2.0" else [])),
        *("--tpmstate", f"dir={inside.parent},mode=0600"),
        # Under libvirt, QEMU has given up root before it connects.
        *("--ctrl", f"type=unixio,path={inside},mode=0666"),
    ]
    daemons.start(guest_id, command, directory / "swtpm.log", socket.exists)
