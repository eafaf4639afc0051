"""The names that each network's resolver answers for, and where it sends other queries."""

import ipaddress
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from skerry.core.database import Transaction
from skerry.network.dns_names import RESERVED
from skerry.network.driver_values import GATEWAY, INTERFACE
from skerry.network.drivers.protocol import Zone
from skerry.network.service import NetworkService
from skerry.network.settings import MAX_UPSTREAMS, NetworkSettings
from skerry.network.tables import ADDRESSES, NETWORKS, PORTS, ROUTERS, SUBNETS, Port

RESOLV_CONF = Path("/etc/resolv.conf")


def label(name: str) -> str:
    """Turn any name into a host name. It is empty if the name has no ASCII letter or digit."""
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:63].strip("-")


def address_label(ip: str) -> str:
    return label(f"host-{ip}")


def zones(service: NetworkService, tx: Transaction, network_ids: Sequence[str]) -> Iterator[Zone]:
    ports = PORTS.grouped(tx, "network_id", network_ids)
    subnets = SUBNETS.grouped(tx, "network_id", network_ids)
    routers = _routers_with_gateway(tx)
    for network in NETWORKS.all(tx, id=set(network_ids)):
        own_ports, own_subnets = ports[network.id], subnets[network.id]
        is_outside = network.external or network.provider is not None
        has_gateway = (is_outside and any(each.gateway_ip for each in own_subnets)) or any(
            port.bound and port.device_owner == INTERFACE and port.device_id in routers
            for port in own_ports
        )
        yield Zone(
            network_id=network.id,
            domain=network.dns_domain.removesuffix("."),
            hosts=_hosts(service, tx, own_ports),
            # The LAN's own resolver knows the other machines of a provider network.
            private_cidrs=[] if network.provider else [each.cidr for each in own_subnets],
            upstreams=upstreams(service.settings) if has_gateway else [],
        )


def upstreams(settings: NetworkSettings) -> list[str]:
    """Return the resolvers to forward to. They are asked from the machine, so loopback works."""
    configured = settings.dns_upstreams
    found = _machine_resolvers() if configured is None else configured
    return list(dict.fromkeys(found))[:MAX_UPSTREAMS]


def _machine_resolvers() -> list[str]:
    try:
        text = RESOLV_CONF.read_text(errors="replace")
    except OSError:
        return []
    found = []
    for address in re.findall(r"^nameserver[ \t]+([^\s#;]+)", text, re.MULTILINE):
        with suppress(ValueError):  # The C library skips such a line too.
            found.append(str(ipaddress.ip_address(address)))
    return found


def _routers_with_gateway(tx: Transaction) -> set[str]:
    ids = {port.device_id for port in PORTS.all(tx, device_owner=GATEWAY, bound=True)}
    return {router.id for router in ROUTERS.all(tx, id=ids, admin_state_up=True)}


def _hosts(service: NetworkService, tx: Transaction, ports: Sequence[Port]) -> dict[str, list[str]]:
    """Name each address for its server, for its port, and for itself."""
    held = ADDRESSES.grouped(tx, "port_id", (port.id for port in ports))
    by_address = {each.ip: address_label(each.ip) for found in held.values() for each in found}
    taken = set(by_address.values())
    chosen = _chosen_names(service, tx, ports)
    return {
        address.ip: [*(n for n in chosen[port.id] if n not in taken), by_address[address.ip]]
        for port in ports
        for address in held[port.id]
    }


def _chosen_names(
    service: NetworkService, tx: Transaction, ports: Sequence[Port]
) -> dict[str, list[str]]:
    """Leave out a name that two projects use, or one could receive the other's connections."""
    host_names = service.devices.host_names(tx, {port.device_id for port in ports if port.bound})
    wanted: dict[str, list[str]] = {}
    projects = defaultdict(set)
    for port in ports:
        of_server = host_names.get(port.device_id) if port.bound else None
        names = [port.dns_name.partition(".")[0], of_server, label(port.name)]
        wanted[port.id] = [n for n in dict.fromkeys(names) if n and n not in RESERVED]
        for name in wanted[port.id]:
            projects[name].add(port.project_id)
    return {
        port_id: [name for name in names if len(projects[name]) == 1]
        for port_id, names in wanted.items()
    }
