"""What is asked of either hypervisor, and how Skerry's API does it."""

import re
from pathlib import Path
from statistics import median
from typing import Protocol

from benchmarks.client import Failed
from benchmarks.data_plane.statuses import await_status
from tests.compute import factories
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.support.clients import User
from tests.support.scenarios import id_in

READY, CLEAN = "GUEST-READY", "GUEST-CLEAN"

# Each is given to `dd` in the guest, whose volume is its second disk.
VOLUME_WORK = {
    "writes 256 MiB": "if=/dev/zero of=/dev/vdb bs=1M count=256 oflag=direct conv=fsync",
    "reads 256 MiB": "if=/dev/vdb of=/dev/null bs=1M count=256 iflag=direct",
    "writes 2,000 blocks of 4 KiB": "if=/dev/zero of=/dev/vdb bs=4k count=2000 oflag=direct",
}
_TIMED = """\
timed() {
  name=$1 && shift
  began=$(awk '/^now at/ { print $3; exit }' /proc/timer_list)
  dd "$@" 2>/dev/null || return
  echo "TOOK $name: $(($(awk '/^now at/ { print $3; exit }' /proc/timer_list) - began)) ns"
}
"""
_REPEATS = 5
VOLUME_SCRIPT = _TIMED + _REPEATS * "".join(
    f"timed '{name}' {arguments}\n" for name, arguments in VOLUME_WORK.items()
)


class Host(Protocol):
    """Each call but `start` is about the newest guest that has not been deleted."""

    def start(self, *, networked: bool, volume_script: str = "") -> None:
        """Return once QEMU runs. A guest that is given a script also has a new volume."""

    def await_console(self, mark: str) -> str: ...

    def stop(self) -> None: ...

    def delete(self) -> None: ...


def volume_seconds(console: str) -> list[float]:
    """Return the median for each kind of work, from what `VOLUME_SCRIPT` printed."""
    found = [re.findall(rf"TOOK {name}: (\d+) ns", console) for name in VOLUME_WORK]
    if any(len(times) != _REPEATS for times in found):
        raise Failed(f"The guest could not use its volume. Its console ends: {console[-500:]}")
    return [median(map(int, times)) / 1e9 for times in found]


class ThroughSkerry:
    def __init__(self, user: User, image: Path) -> None:
        self._user = factories.at(user, "2.37")  # From then on, a server may have no network.
        self._image_id = id_in(make_image(user, image.read_bytes()))
        self._networks = [{"uuid": make_subnet(user)["network_id"]}]
        self._servers: list[str] = []

    def start(self, *, networked: bool, volume_script: str = "") -> None:
        fields = {"imageRef": self._image_id, "networks": self._networks if networked else "none"}
        if volume_script:
            volume = {"source_type": "blank", "destination_type": "volume", "volume_size": 1}
            fields["block_device_mapping_v2"] = [volume | {"delete_on_termination": True}]
        self._servers.append(factories.request_server(self._user, volume_script, **fields))
        await_status(self._user, self._servers[-1], "ACTIVE")

    def await_console(self, mark: str) -> str:
        return factories.await_console(self._user, self._servers[-1], mark)

    def stop(self) -> None:
        self._user.act(self._servers[-1], "os-stop")
        await_status(self._user, self._servers[-1], "SHUTOFF")

    def delete(self) -> None:
        self._user.remove(self._servers.pop())
