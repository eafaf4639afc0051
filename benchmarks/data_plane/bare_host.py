"""Guests as an administrator's script would run them: no sandbox and no records.

They have the devices that Skerry gives, and their disks and leases outlast a power cut too.
"""

import os
import secrets
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks import timing
from benchmarks.client import TIMEOUT
from skerry.compute.drivers.common import host_support
from skerry.core import files
from skerry.core.fields import GIB
from skerry.host import iso, namespaces, programs

_NETWORK = "10.0.0"
_DNSMASQ = (
    *("dnsmasq", "--keep-in-foreground", "--conf-file=/dev/null", "--log-facility=-", "--pid-file"),
    *("--user=root", "--no-resolv", "--no-hosts", "--no-ping", "--leasefile-ro"),
    f"--dhcp-range={_NETWORK}.0,static",
)
_QEMU = """
    -m 256 -nodefaults -display none -monitor stdio -serial file:console
    -device VGA -device qemu-xhci -device usb-tablet -device virtio-rng-pci
    -drive file=root.raw,format=raw,if=virtio -cdrom config.iso
"""


class _Guest(NamedTuple):
    directory: Path
    qemu: subprocess.Popen[bytes]
    networked: bool

    def tell(self, command: str) -> None:
        assert self.qemu.stdin
        os.write(self.qemu.stdin.fileno(), f"{command}\n".encode())

    def await_in(self, file: str, mark: str) -> str:
        def text() -> str:
            return (self.directory / file).read_text(errors="replace")

        timing.until(lambda: mark in text(), f"{mark} in the guest's {file}")
        return text()


@contextmanager
def by_hand(directory: Path, image: Path) -> Iterator["BareHost"]:
    directory.mkdir()
    with ExitStack() as stack:
        stack.callback(namespaces.delete, namespace := f"by-hand-{secrets.token_hex(4)}")
        yield BareHost(directory, image, _Network(directory, namespace, stack), stack)


class _Network:
    """A bridge with DHCP, DNS and a rule against spoofing. It exists while it has a guest."""

    def __init__(self, directory: Path, namespace: str, stack: ExitStack) -> None:
        self.namespace = namespace
        self._leases, self._log, self._stack = directory / "leases", directory / "log", stack
        self._macs: dict[int, str] = {}
        self._dnsmasq: subprocess.Popen[bytes] | None = None

    def plug(self, number: int) -> str:
        """Return the MAC address for the tap of this number."""
        links = [f"tuntap add tap{number} mode tap", f"link set tap{number} master br0 up"]
        if not self._macs:
            namespaces.create(self.namespace)
            links[:0] = ["link add br0 up type bridge", f"address add {_NETWORK}.1/24 dev br0"]
        namespaces.configure(self.namespace, *links)
        self._macs[number] = f"52:54:00:00:00:{number:02x}"
        self._serve()
        return self._macs[number]

    def unplug(self, number: int) -> None:
        del self._macs[number]
        namespaces.configure(self.namespace, f"link delete tap{number}")
        if self._macs:
            self._serve()
        else:
            namespaces.delete(self.namespace)
            self._dnsmasq = None

    def _serve(self) -> None:
        ports = [(f"tap{n}", mac, f"{_NETWORK}.{n + 2}") for n, mac in self._macs.items()]
        rules = [
            f"iifname {tap} {forged} drop"
            for tap, mac, ip in ports
            for forged in (f"ether saddr != {mac}", f"ip saddr != {{ 0.0.0.0, {ip} }}")
        ]
        hook = "table bridge ports { chain sources { type filter hook prerouting priority 0;"
        namespaces.replace_rules(self.namespace, [hook, *rules, "}", "}"])
        files.write(self._leases, "".join(f"{mac},{ip}\n" for _, mac, ip in ports).encode())
        if self._dnsmasq:
            self._dnsmasq.send_signal(signal.SIGHUP)
            return
        command = [*namespaces.enter(self.namespace), *_DNSMASQ, f"--dhcp-hostsfile={self._leases}"]
        with self._log.open("w") as log:
            self._dnsmasq = self._stack.enter_context(
                programs.started(command, TIMEOUT, stderr=log)
            )
        timing.until(lambda: "started, version" in self._log.read_text(), "dnsmasq")


class BareHost:
    def __init__(self, directory: Path, image: Path, network: _Network, stack: ExitStack) -> None:
        self._directory, self._image, self._network, self._stack = directory, image, network, stack
        self._guests: list[_Guest] = []
        uses_kvm = host_support.kvm_works()
        self._processor = "-accel kvm -cpu host" if uses_kvm else "-accel tcg -cpu max"

    def start(self, *, networked: bool, volume_script: str = "") -> None:
        directory = self._directory / str(number := len(self._guests))
        with files.building(directory / "root.raw") as root:
            programs.run("qemu-img", "convert", "-f", "qcow2", self._image, root)
            os.truncate(root, GIB)
        user_data = {"/openstack/latest/user_data": volume_script.encode()}
        iso.write(directory / "config.iso", "config-2", user_data)
        enter, options = ["unshare", "--net"], f"{self._processor} {_QEMU}"
        if networked:
            mac, enter = self._network.plug(number), namespaces.enter(self._network.namespace)
            options += f" -netdev tap,id=card,ifname=tap{number},script=no,downscript=no"
            options += f" -device virtio-net-pci,netdev=card,mac={mac},romfile="
        if volume_script:
            with files.building(directory / "volume.raw") as volume:
                os.truncate(volume, GIB)
            options += " -drive file=volume.raw,format=raw,if=virtio"
        command = [*enter, host_support.PROGRAM.name, *options.split()]
        with (directory / "monitor").open("w") as monitor:
            pipes = {"stdin": subprocess.PIPE, "stdout": monitor, "cwd": directory}
            qemu = self._stack.enter_context(programs.started(command, TIMEOUT, **pipes))
        self._guests.append(guest := _Guest(directory, qemu, networked))
        guest.tell("info status")
        guest.await_in("monitor", "status: running")

    def await_console(self, mark: str) -> str:
        return self._guests[-1].await_in("console", mark)

    def stop(self) -> None:
        (guest := self._guests[-1]).tell("system_powerdown")
        timing.until(lambda: guest.qemu.poll() is not None, "the guest to halt")
        if guest.networked:
            self._network.unplug(len(self._guests) - 1)

    def delete(self) -> None:
        shutil.rmtree(self._guests.pop().directory)
