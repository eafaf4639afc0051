"""`skerry net`."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from skerry.cli import loading
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.host import interfaces, namespaces, programs
from skerry.network.drivers.protocol import Cable
from skerry.network.local_ports.attach import attach_machine, detach_machine
from skerry.network.local_ports.exec import exec_namespace
from skerry.network.networks.records import find_network
from skerry.network.service import NetworkService
from skerry.node.state_directory import StateDirectory


def execute(
    state_dir: Path | None, network: str, ip: str | None, port: str | None, command: Sequence[str]
) -> int:
    """Return the command's exit status. It is the operator's own, so it has no time limit."""
    if ip and port:
        raise Invalid("A port has its own addresses: give --ip or --port, and not both.")
    with (
        _real_networks(state_dir) as service,
        exec_namespace(service, network, ip, port) as namespace,
    ):
        child = subprocess.Popen(
            programs.tied_to_skerry([*namespaces.enter(namespace), "--", *command]),
            env=os.environ | {"PATH": programs.SEARCH_PATH},
        )
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The terminal sends it to the child too.
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda received, _: child.send_signal(received))
        status = child.wait()
    return status if status >= 0 else 128 - status


def attach(state_dir: Path | None, network: str, ip: str | None) -> None:
    with _real_networks(state_dir) as service:
        if StateDirectory(state_dir).is_halted:
            raise Conflict("The cloud is down. Start it with `skerry up` first.")
        addresses = attach_machine(service, network, ip)
    print(f"This machine is on {network} as {' and '.join(addresses)}.")


def detach(state_dir: Path | None, network: str) -> None:
    with _real_networks(state_dir) as service:
        detach_machine(service, network, running=not StateDirectory(state_dir).is_halted)
    print(f"This machine has left {network}.")


def link(state_dir: Path | None, reference: str, namespace: str) -> None:
    with _real_networks(state_dir) as service, service.db.read() as tx:
        network, driver = find_network(tx, reference), service.backend.usable()
        cable = Cable(_administrators(namespace), network.id)
        if interfaces.NAME in namespaces.links(namespace) and cable not in driver.cables():
            raise Conflict(f"The namespace {namespace} already has an {interfaces.NAME}.")
        driver.connect(cable, network.mtu)
    print(f"{interfaces.NAME} in {namespace} is on network {network.id}. Give it its address.")


def unlink(state_dir: Path | None, reference: str, namespace: str) -> None:
    with _real_networks(state_dir) as service, service.db.read() as tx:
        cable = Cable(_administrators(namespace), find_network(tx, reference).id)
        if cable not in service.backend.usable().cables():
            raise NotFound(f"The namespace {namespace} is not plugged into network {reference}.")
        service.backend.usable().disconnect(cable)


def _administrators(namespace: str) -> str:
    is_theirs = namespaces.is_valid(namespace) and not namespace.startswith("skerry-")
    if not (is_theirs and namespaces.exists(namespace)):
        raise NotFound(f"You have made no network namespace named '{namespace}'.")
    return namespace


@contextmanager
def _real_networks(state_dir: Path | None) -> Iterator[NetworkService]:
    with loading.existing(state_dir) as cloud:
        if cloud.settings.simulate:
            raise Invalid("This cloud is simulated, so its networks carry no traffic.")
        yield cloud.network
