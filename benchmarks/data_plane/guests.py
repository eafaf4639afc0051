"""One guest's life, through Skerry and with QEMU alone. Each returns its seconds by stage."""

import subprocess
import time
from pathlib import Path

from benchmarks import timing
from benchmarks.client import Failed
from benchmarks.data_plane.statuses import await_status
from skerry.compute.drivers.common import host_support
from skerry.host import programs
from tests.compute.factories import await_console, request_server
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.support.clients import User
from tests.support.scenarios import id_in

_READY, _CLEAN = "GUEST-READY", "GUEST-CLEAN"


class ThroughSkerry:
    def __init__(self, user: User, image: Path) -> None:
        self._user = user
        self._fields = {
            "imageRef": id_in(make_image(user, image.read_bytes())),
            "networks": [{"uuid": make_subnet(user)["network_id"]}],
        }

    def live(self) -> dict[str, float]:
        user, began = self._user, time.perf_counter()
        await_status(user, server := request_server(user, **self._fields), "ACTIVE")
        start = time.perf_counter() - began
        await_console(user, server, _READY)
        began = time.perf_counter()
        user.act(server, "os-stop")
        await_status(user, server, "SHUTOFF")
        stop = time.perf_counter() - began
        await_console(user, server, _CLEAN)
        user.remove(server)
        return {"start": start, "stop": stop}


class ByHand:
    """The guest has no network card, and no config drive."""

    def __init__(self, image: Path) -> None:
        self._image = image

    def live(self) -> dict[str, float]:
        work, began = self._image.parent, time.perf_counter()
        programs.run("qemu-img", "convert", "-f", "qcow2", self._image, work / "root.raw")
        with (
            (monitor := work / "monitor").open("w") as answers,
            subprocess.Popen(_command(), stdin=subprocess.PIPE, stdout=answers, cwd=work) as qemu,
        ):
            try:
                _tell(qemu, "info status")
                timing.until(lambda: "status: running" in monitor.read_text(), "QEMU")
                start, console = time.perf_counter() - began, work / "console"
                timing.until(lambda: _READY in console.read_text(errors="replace"), "the guest")
                began = time.perf_counter()
                _tell(qemu, "system_powerdown")
                timing.until(lambda: qemu.poll() is not None, "the guest to halt")
                stop = time.perf_counter() - began
            finally:
                qemu.kill()
        if _CLEAN not in console.read_text(errors="replace"):
            raise Failed("The guest did not shut down cleanly.")
        return {"start": start, "stop": stop}


def _command() -> list[str]:
    processor = "-accel kvm -cpu host" if host_support.kvm_works() else "-accel tcg -cpu max"
    return (
        f"unshare --net {host_support.PROGRAM.name} {processor} -m 256 -nodefaults -display none "
        "-monitor stdio -serial file:console -drive file=root.raw,format=raw,if=virtio"
    ).split()


def _tell(qemu: subprocess.Popen[bytes], command: str) -> None:
    assert qemu.stdin
    qemu.stdin.write(f"{command}\n".encode())
    qemu.stdin.flush()
