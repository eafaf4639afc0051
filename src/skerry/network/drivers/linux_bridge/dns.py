"""A resolver for each network that has guests, and a relay for each that forwards.

The resolver is a dnsmasq of its own. It reads its names and upstreams again on SIGHUP, so a change
loses no query. It runs in a sandbox, which also lets it read those files after it has dropped root.
"""

import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from skerry.core import files
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.host import namespaces, sandbox
from skerry.host.machine import Machine
from skerry.host.programs import Argument
from skerry.network.drivers.linux_bridge import dns_relay
from skerry.network.drivers.protocol import DNS_DOMAIN, RESOLVER_IP, Zone

_FIRST_RELAY_PORT = 5301
_INSIDE = Path("/etc/resolver")  # Where the sandbox has the resolver's files.
_CAPABILITIES = ("NET_BIND_SERVICE", "SETGID", "SETUID")
_OPTIONS = (
    f"listen-address={RESOLVER_IP}",
    "bind-interfaces",
    "pid-file=",
    "log-facility=-",
    "user=nobody",
    "no-hosts",  # The machine's own names are not the tenant's business.
    "no-resolv",
    f"addn-hosts={_INSIDE}/hosts",
    f"servers-file={_INSIDE}/servers",
    "cache-size=1000",
    "dns-forward-max=500",
)


class Resolvers:
    def __init__(self, directory: Path, machine: Machine) -> None:
        self._directory = directory
        self._resolvers = machine.daemons("dns")
        self._relays = machine.daemons("dns-relay")

    def run(self, network_id: str, namespace: str) -> None:
        """Make sure that a network's daemons run, with the zone that was last published."""
        zone = self._published(network_id).get("zone") or Zone(network_id=network_id)
        if not self._resolvers.is_running(network_id):
            self._write(zone)
            self._start_resolver(network_id, namespace)
        if zone.upstreams and not self._relays.is_running(network_id):
            self._start_relay(zone, namespace)

    def publish(self, zone: Zone, namespace: str) -> None:
        published = self._published(zone.network_id)
        if (before := published.get("zone")) == zone:
            return
        if before and before.upstreams != zone.upstreams:
            self._relays.stop(zone.network_id)
        self._write(zone)
        self._log(zone.network_id).write_bytes(b"")  # Each reload adds lines to it.
        for process in self._resolvers.running().get(zone.network_id, ()):
            with suppress(psutil.NoSuchProcess):
                if process.name() == "dnsmasq":  # The signal would end its sandbox.
                    process.send_signal(signal.SIGHUP)
        published.put("zone", zone)
        self.run(zone.network_id, namespace)

    def stop(self, network_id: str) -> None:
        if (self._directory / network_id).exists():  # Searching for processes takes milliseconds.
            self._relays.stop(network_id)
            self._resolvers.stop(network_id)

    def remove(self, network_id: str) -> None:
        self.stop(network_id)
        files.remove_tree(self._directory / network_id)

    def network_ids(self) -> list[str]:
        return [path.name for path in files.children(self._directory)]

    def inventory(self) -> Iterator[Item]:
        yield from (Item(network_id, "DNS zone") for network_id in self.network_ids())
        yield from (Item(network_id, "DNS resolver") for network_id in self._resolvers.running())
        yield from (Item(network_id, "DNS relay") for network_id in self._relays.running())

    def _published(self, network_id: str) -> JsonStore[Zone]:
        return JsonStore(self._directory / network_id, Zone)

    def _log(self, network_id: str) -> Path:
        return self._directory / network_id / "resolver.log"

    def _write(self, zone: Zone) -> None:
        readable = self._directory / zone.network_id / "resolver"
        contents = {"resolver.conf": _OPTIONS, "hosts": _hosts(zone), "servers": _servers(zone)}
        for name, lines in contents.items():
            with files.building(readable / name, durable=False) as partial:
                partial.write_text("".join(f"{line}\n" for line in lines))
                partial.chmod(0o644)
        readable.chmod(0o755)

    def _start_resolver(self, network_id: str, namespace: str) -> None:
        directory = self._directory / network_id
        command: list[Argument] = [*namespaces.enter(namespace), "bwrap", "--cap-drop", "ALL"]
        for capability in _CAPABILITIES:
            command += ["--cap-add", f"CAP_{capability}"]
        command += ["--unshare-pid", *sandbox.SYSTEM, "--perms", "0755", "--dir", "/etc"]
        command += ["--ro-bind", "/etc/passwd", "/etc/passwd"]
        command += ["--ro-bind", directory / "resolver", _INSIDE]
        command += ["dnsmasq", "--keep-in-foreground", f"--conf-file={_INSIDE}/resolver.conf"]
        log = self._log(network_id)
        self._resolvers.start(
            network_id, command, log, ready=lambda: b"started, version" in log.read_bytes()
        )

    def _start_relay(self, zone: Zone, namespace: str) -> None:
        relays = [f"{port}={ip}" for port, ip in enumerate(zone.upstreams, _FIRST_RELAY_PORT)]
        program = [sys.executable, "-I", "-S", dns_relay.__file__]
        log = self._directory / zone.network_id / "relay.log"
        self._relays.start(
            zone.network_id,
            [*program, namespaces.file_of(namespace), *relays],
            log,
            ready=lambda: dns_relay.READY in log.read_text().splitlines(),
        )


def _hosts(zone: Zone) -> Iterator[str]:
    """The first name on a line is the one that a reverse query gets."""
    endings = [f".{domain}" for domain in (zone.domain, DNS_DOMAIN) if domain] + [""]
    for ip, names in zone.hosts.items():
        yield " ".join([ip, *(name + ending for name in names for ending in endings)])


def _servers(zone: Zone) -> Iterator[str]:
    """A line that names no server keeps those queries from being forwarded."""
    yield f"server=/{DNS_DOMAIN}/"
    yield "server=//"  # Names without a dot.
    yield from (f"rev-server={cidr}" for cidr in zone.private_cidrs)
    for port, _ in enumerate(zone.upstreams, _FIRST_RELAY_PORT):
        yield f"server=127.0.0.1#{port}"
