"""A dnsmasq in each router that has subnets to advertise. DHCPv6 is left to the guests' nodes."""

from collections.abc import Iterator
from ipaddress import IPv6Network
from pathlib import Path

from skerry.core import files
from skerry.host.daemons import Daemons
from skerry.network.drivers.linux_bridge import dnsmasq
from skerry.network.drivers.protocol import RouterPlan

_MODES = {"slaac": "ra-only", "dhcpv6-stateless": "ra-stateless", "dhcpv6-stateful": "static"}


class Advertisers:
    def __init__(self, directory: Path, daemons: Daemons) -> None:
        self._directory = directory
        self._daemons = daemons

    def run(self, plan: RouterPlan, namespace: str) -> None:
        """Make sure that a router advertises exactly the subnets that should be."""
        if subnets := list(_subnets(plan)):
            (directory := self._directory / plan.id).mkdir(parents=True, exist_ok=True)
            options = ["enable-ra", "quiet-ra", *subnets]
            dnsmasq.keep_running(self._daemons, plan.id, namespace, directory, options)
        else:
            self.stop(plan.id)

    def stop(self, router_id: str) -> None:
        if (self._directory / router_id).exists():
            self._daemons.stop(router_id)
            files.remove_tree(self._directory / router_id)

    def running(self) -> list[str]:
        return list(self._daemons.running())


def _subnets(plan: RouterPlan) -> Iterator[str]:
    advertised = {x.cidr: x for plug in plan.inside for x in plug.addresses if x.advertised}
    for number, address in enumerate(advertised.values()):
        cidr, tag = IPv6Network(address.cidr), f"subnet{number}"
        mode = _MODES[address.ipv6_mode or ""]
        yield f"dhcp-range=set:{tag},{cidr.network_address},{mode},{cidr.prefixlen},24h"
        if servers := dnsmasq.ipv6_nameservers(address.nameservers):
            yield ",".join([f"dhcp-option=tag:{tag}", "option6:dns-server", *servers])
