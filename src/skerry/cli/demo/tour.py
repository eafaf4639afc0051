"""The tour: one path through every service, by the public API, in a cloud of its own."""

import base64
import secrets
import signal
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from rich.console import Console

from skerry.cli.client import Client, Refused, until
from skerry.cli.demo import guest
from skerry.cli.demo.process import SkerryProcess
from skerry.core import files
from skerry.core.errors import Unavailable
from skerry.host import mounts, namespaces
from skerry.host.machine import Machine
from skerry.host.requirements import Program, Requirement, blockers
from skerry.node import configuration
from skerry.node.backends import Backends
from skerry.node.credentials import MEMBER_CLOUD

_CIDR = "10.10.0.0/24"


def run(parent: Path | None, image: Path | None, *, simulate: bool) -> None:
    if image:
        image.open("rb").close()
    if not simulate:
        _require([Program("nfs-cat", "libnfs-utils"), *([] if image else guest.REQUIREMENTS)])
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it cleans up.
    (parent := parent or Path("/var/tmp")).mkdir(mode=0o700, parents=True, exist_ok=True)
    directory = Path(tempfile.mkdtemp(prefix="skerry-demo-", dir=parent)).resolve()
    tour = Tour(directory, image, simulate=simulate)
    try:
        _narrate(tour.steps())
    finally:
        tour.skerry.down()
        files.remove_tree(directory)


def _require(requirements: Iterable[Requirement]) -> None:
    backends = Backends(Path("/"), configuration.load(None, [], {}, {}))
    lacking = [
        *(blocker for backend in backends for blocker in backend.blockers),
        *blockers(requirements),
    ]
    if lacking:
        reasons = "; ".join(
            dict.fromkeys(f"{blocker.problem} ({blocker.remedy})" for blocker in lacking)
        )
        raise Unavailable(f"The tour cannot run: {reasons}. It can with --simulate.")


def _narrate(steps: list[tuple[str, Callable[[], str]]]) -> None:
    console, began = Console(highlight=False, markup=False, soft_wrap=True), time.monotonic()
    for number, (title, step) in enumerate(steps, 1):
        heading, started = f"[{number:2}/{len(steps)}] {title}", time.monotonic()
        with console.status(heading.replace("[", "\\[")):
            outcome = step()
        console.print(f"{heading:<56}{time.monotonic() - started:6.1f} s", style="bold")
        console.print(f"{'':8}{outcome}")
    console.print(f"The tour took {time.monotonic() - began:.1f} s.", style="green")


class Tour:
    """Each step returns what it saw, or raises."""

    api: Client

    def __init__(self, directory: Path, image: Path | None, *, simulate: bool) -> None:
        self.skerry = SkerryProcess(directory / "state", ["--simulate"] if simulate else [])
        self._image = image or directory / "guest.img"
        self._real = not simulate
        self._greeting = f"hello-{secrets.token_hex(4)}"
        self._ids: dict[str, str] = {}
        self._paths: dict[str, str] = {}  # In the order of their making.
        self._export = ""

    def steps(self) -> list[tuple[str, Callable[[], str]]]:
        with_guest = [("Read the guest's file over NFS", self.read_share)] if self._real else []
        return [
            *([] if self._image.exists() else [("Build a guest", self.build_guest)]),
            ("Start Skerry", self.start),
            ("Upload the image", self.upload_image),
            ("Create a network and a share network", self.create_networks),
            ("Create an NFS share and allow the subnet", self.create_share),
            ("Create a volume from the image", self.create_volume),
            ("Boot a server from the volume", self.boot),
            *with_guest,
            ("Stop the server, and start it again", self.stop_and_start),
            ("Restart Skerry under the running guest", self.restart),
            ("Delete everything", self.delete_all),
            ("Take Skerry down", self.take_down),
        ]

    def build_guest(self) -> str:
        if not self._real:
            self._image.write_bytes(bytes(2**20))
            return "A simulated guest runs nothing, so a blank disk will do."
        guest.build(self._image)
        return f"{self._image.stat().st_size >> 20} MiB, from Debian's kernel and busybox."

    def start(self) -> str:
        self.skerry.start()
        self.api = self.skerry.client(MEMBER_CLOUD)
        return f"It serves at {self.api.http.base_url}, and the user demo has signed in."

    def upload_image(self) -> str:
        with self._image.open("rb") as file:
            kind = "qcow2" if file.peek(4).startswith(b"QFI\xfb") else "raw"
            self._create("image", "/image/v2/images", disk_format=kind, container_format="bare")
            headers = {"Content-Type": "application/octet-stream"}
            self.api.request("PUT", f"{self._paths['image']}/file", content=file, headers=headers)
        return f"Its MD5 is {self.api.wait(self._paths['image'], 'active')['checksum']}."

    def create_networks(self) -> str:
        network_id = self._create("network", "/network/v2.0/networks")
        self._create("subnet", "/network/v2.0/subnets", network_id=network_id, cidr=_CIDR)
        self._create(
            "share_network",
            "/share/v2/share-networks",
            neutron_net_id=network_id,
            neutron_subnet_id=self._ids["subnet"],
        )
        return f"The subnet is {_CIDR}."

    def create_share(self) -> str:
        self._create(
            "share",
            "/share/v2/shares",
            share_proto="NFS",
            size=1,
            share_type="isolated",
            share_network_id=self._ids["share_network"],
        )
        share = self._paths["share"]
        self.api.wait(share, "available")
        wanted = {"access_type": "ip", "access_to": _CIDR}
        rule = self.api.post(f"{share}/action", allow_access=wanted)
        self.api.wait(f"/share/v2/share-access-rules/{rule['id']}", "active")
        self._export = self.api.get(f"{share}/export_locations")[0]["path"]
        return f"A share server of its own exports {self._export}."

    def create_volume(self) -> str:
        size = self.api.get(self._paths["image"])["virtual_size"] // 2**30 + 1
        self._create("volume", "/volume/v3/volumes", size=size, imageRef=self._ids["image"])
        self.api.wait(self._paths["volume"], "available")
        return f"It holds {size} GiB, and is bootable."

    def boot(self) -> str:
        script = user_data(self._export, self._greeting)
        root = {"source_type": "volume", "destination_type": "volume", "boot_index": 0}
        self._create(
            "server",
            "/compute/v2.1/servers",
            flavorRef=self.api.get("/compute/v2.1/flavors", name="m1.micro")[0]["id"],
            block_device_mapping_v2=[root | {"uuid": self._ids["volume"]}],
            networks=[{"uuid": self._ids["network"]}],
            user_data=base64.b64encode(script.encode()).decode(),
        )
        address = self.api.wait(self._paths["server"], "ACTIVE")["addresses"]["tour"][0]["addr"]
        if not self._real:
            return f"It has the address {address}."
        self._await_console("TOUR-BEAT", after=0)
        return f"It took {address} by DHCP, mounted the share and wrote to it."

    def read_share(self) -> str:
        url = f"nfs://{self._export.replace(':', '', 1)}/hello?version=4"
        if (
            read := self.skerry.run("net", "exec", "tour", "--", "nfs-cat", url).strip()
        ) != self._greeting:
            raise Refused(f"The share holds '{read}', and the guest wrote '{self._greeting}'.")
        return f"`skerry net exec tour -- nfs-cat {url}` printed {read}."

    def stop_and_start(self) -> str:
        server = self._paths["server"]
        self.api.post(f"{server}/action", **{"os-stop": None})
        self.api.wait(server, "SHUTOFF")
        stopped_at = len(self._console())
        self.api.post(f"{server}/action", **{"os-start": None})
        self.api.wait(server, "ACTIVE")
        if not self._real:
            return "It went to SHUTOFF, and back to ACTIVE."
        if f"TOUR-KEPT {self._greeting}" not in self._await_console("TOUR-BEAT", after=stopped_at):
            raise Refused("What the guest had not synced is missing from its volume.")
        return "It shut itself down, and what it had not synced is on the volume."

    def restart(self) -> str:
        before = len(self._console())
        self.skerry.stop()
        self.skerry.start()
        self.api.wait(self._paths["server"], "ACTIVE")
        if not self._real:
            return "The server is still ACTIVE, and the token still holds."
        self._await_console("TOUR-BEAT", after=len(self._console()))
        meanwhile = self._console()[before:]
        if "TOUR-ERROR" in meanwhile or "TOUR-WROTE" in meanwhile:
            raise Refused(f"The guest noticed the restart: {meanwhile[-300:]}")
        return f"It noticed nothing, and made {meanwhile.count('TOUR-BEAT')} writes to the share."

    def delete_all(self) -> str:
        for path in reversed(self._paths.values()):
            self.api.remove(path)
        return f"`skerry check` says: {self.skerry.run('check').strip()}"

    def take_down(self) -> str:
        self.skerry.down()
        if not self._real:
            return "Skerry has stopped. A simulated cloud has nothing outside its directory."
        if left := leftovers(self.skerry.state.path):
            raise Refused(f"These are left: {', '.join(left)}.")
        return "No process, mount, loop device or namespace is left."

    def _create(self, noun: str, collection: str, **fields: object) -> str:
        fields["name"] = "tour"
        made = self.api.post(collection, **(fields if noun == "image" else {noun: fields}))
        self._ids[noun], self._paths[noun] = made["id"], f"{collection}/{made['id']}"
        return self._ids[noun]

    def _console(self) -> str:
        return str(self.api.post(f"{self._paths['server']}/action", **{"os-getConsoleOutput": {}}))

    def _await_console(self, mark: str, *, after: int) -> str:
        try:
            until(lambda: mark in self._console()[after:], "the guest to write to the share")
        except Refused as error:
            raise Refused(f"{error} Its console ends: {self._console()[-500:]}") from None
        return self._console()[after:]


def user_data(export: str, greeting: str) -> str:
    script = Path(__file__).with_name("user_data.sh").read_text()
    script = script.replace("SHARE_ADDRESS", export.partition(":")[0])
    return script.replace("SHARE_PATH", export).replace("GREETING", greeting)


def leftovers(state_dir: Path) -> list[str]:
    """Ask the kernel, and not Skerry's drivers, what a cloud still has on this machine."""
    machine = Machine(state_dir)
    return [
        *(f"process of {name}" for name in machine.daemons().running()),
        *(f"mount {point}" for point in mounts.below(state_dir)),
        *(f"loop device on {file}" for file in mounts.looped_files(state_dir)),
        *(f"namespace {name}" for name in namespaces.names(machine.tag)),
    ]
