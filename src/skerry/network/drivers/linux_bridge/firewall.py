"""Security groups and anti-spoofing, as one nftables rule set in the fabric.

The bridge family knows which port a frame uses, and marks what the groups do not permit. The inet
family knows connections, and lets a marked packet pass only as an answer. So every packet from the
side that opened a connection is judged anew, and deleting a rule cuts what it had let in.
"""

from collections.abc import Iterable, Iterator, Sequence
from ipaddress import ip_network
from pathlib import Path

from skerry.host import programs
from skerry.network.drivers.linux_bridge import fabric, vxlan
from skerry.network.drivers.linux_bridge.fabric import Fabric, Links, interface
from skerry.network.drivers.protocol import FirewallRule, Plug, eui64

_BRIDGE_NETFILTER = Path("/proc/sys/net/bridge")
_TABLES = ("bridge ports", "inet connections")
_FAMILIES = {4: "ip", 6: "ip6"}
_UNPERMITTED = 1  # A packet mark.
_ONLY_IP = "ether type != { ip, ip6, arp } drop"  # A VLAN tag would hide a packet from the rest.
_TOO_LARGE = (
    "icmp type destination-unreachable icmp code frag-needed",
    "icmpv6 type packet-too-big",
)
_NEIGHBOURS = (
    "icmpv6 type { nd-router-solicit, nd-router-advert, nd-neighbor-solicit, nd-neighbor-advert, "
    "mld-listener-query, mld-listener-report, mld2-listener-report }"
)


def concerns(plug: Plug) -> bool:
    return plug.guard is not None or not plug.enabled


def commands(where: Fabric, plugs: Iterable[Plug], elsewhere: Sequence[Plug]) -> Iterator[str]:
    """Yield what replaces these rules. Those `elsewhere` count only as members of their groups."""
    if links := where.links():
        _require_bridge_netfilter()
        joined = {name for name, link in links.items() if "master" in link}
        present = [plug for plug in plugs if concerns(plug) and _name(plug) in joined]
        # Deleting a table that does not exist is an error, so each is declared first.
        yield from (f"{verb} table {table}" for table in _TABLES for verb in ("add", "delete"))
        if present:
            yield from _rule_set(present, elsewhere, links)


def zone_of(links: Links, bridge: str) -> int:
    return int(links[bridge]["ifindex"] % 0xFFFF + 1)


def _require_bridge_netfilter() -> None:
    """Without this module the inet family sees no bridged packet, and would drop none."""
    if not _BRIDGE_NETFILTER.exists():
        programs.run("modprobe", "br_netfilter")
        for switch in _BRIDGE_NETFILTER.glob("bridge-nf-call-*"):
            switch.write_text("0")  # The machine's own bridges go on as they did without it.


def _name(plug: Plug) -> str:
    return interface(fabric.PORT, plug.port_id)


def _rule_set(plugs: Sequence[Plug], elsewhere: Sequence[Plug], links: Links) -> Iterator[str]:
    def dispatch(key: str, chain: str) -> str:
        targets = ", ".join(f'"{name}" : jump {chain}_{name}' for name in map(_name, plugs))
        return f"{key} vmap {{ {targets} }}"

    yield "table bridge ports {"
    yield from _groups([*plugs, *elsewhere])
    for plug in plugs:
        yield from _chain(f"source_{_name(plug)}", _sources(plug))
        yield from _chain(f"out_{_name(plug)}", _permitted(plug, inward=False))
        yield from _chain(f"in_{_name(plug)}", _permitted(plug, inward=True))
    # Before the bridge learns where a MAC address is.
    yield from _hook("prerouting", -300, dispatch("iifname", "source"))
    yield from _hook("forward", -200, dispatch("iifname", "out"), dispatch("oifname", "in"))
    yield "}"

    # Networks may have the same addresses, so each tracks its connections in a zone of its own.
    bridges = {interface(fabric.BRIDGE, plug.network_id) for plug in plugs}
    zones = [
        f'iifname "{name}" ct zone set {zone_of(links, name)} return' for name in sorted(bridges)
    ]
    yield "table inet connections {"
    yield from _hook("prerouting", -300, *zones, "notrack")
    yield from _hook(
        "forward",
        0,
        f"meta mark != {_UNPERMITTED} accept",
        "ct state related accept",
        "ct state established ct direction reply accept",
        "drop",
    )
    yield "}"


def _chain(name: str, rules: Iterable[str]) -> list[str]:
    return [f"chain {name} {{", *rules, "}"]


def _hook(name: str, priority: int, *rules: str) -> list[str]:
    return _chain(name, [f"type filter hook {name} priority {priority};", *rules])


def _groups(plugs: Sequence[Plug]) -> Iterator[str]:
    """Yield a set of its members' addresses for each group that a rule refers to."""
    guards = [(plug, plug.guard) for plug in plugs if plug.guard]
    permits = (permit for _, guard in guards for permit in guard.permits)
    for group_id, version in {(each.group_id, each.version) for each in permits if each.group_id}:
        members = {
            str(cidr)
            for plug, guard in guards
            if group_id in guard.group_ids
            for cidr in (ip_network(source) for source, _ in plug.sources)
            if cidr.version == version
        }
        elements = f"elements = {{ {', '.join(sorted(members))} }}" if members else ""
        kind = f"type ipv{version}_addr; flags interval; auto-merge;"
        yield f"set {_set_name(group_id, version)} {{ {kind} {elements} }}"


def _set_name(group_id: str, version: int) -> str:
    return interface(f"group{version}_", group_id)


def _sources(plug: Plug) -> Iterator[str]:
    """Let a port send only as itself, and never as a DHCP server or an IPv6 router."""
    if plug.enabled:
        own = f"ether saddr {plug.mac}"
        yield _ONLY_IP
        yield "meta protocol ip udp sport 67 udp dport 68 drop"
        yield "meta protocol ip6 udp sport 547 udp dport 546 drop"
        yield "icmpv6 type { nd-router-advert, nd-redirect } drop"
        yield f"{own} ip saddr 0.0.0.0 udp sport 68 udp dport 67 return"
        yield f"{own} arp saddr ether {plug.mac} arp saddr ip 0.0.0.0 return"
        yield f"{own} ip6 saddr :: ip6 daddr ff02::/16 {_NEIGHBOURS} return"
        sources = [(ip_network(source), mac) for source, mac in plug.sources]
        sources.append((ip_network(eui64("fe80::/64", plug.mac)), plug.mac))
        targets = ", ".join(
            f"{int(cidr[0]):#x}-{int(cidr[-1]):#x}" for cidr, _ in sources if cidr.version == 6
        )
        yield f"icmpv6 type nd-neighbor-advert @th,64,128 != {{ {targets} }} drop"
        for cidr, mac in sources:
            yield f"ether saddr {mac} {_FAMILIES[cidr.version]} saddr {cidr} return"
            if cidr.version == 4:
                yield f"ether saddr {mac} arp saddr ether {mac} arp saddr ip {cidr} return"
    yield "drop"


def _permitted(plug: Plug, *, inward: bool) -> Iterator[str]:
    if plug.guard is None or not plug.enabled:
        yield "drop"
        return
    yield _ONLY_IP
    yield "ether type arp return"
    yield f"{_NEIGHBOURS} return"
    # DHCP, DNS and metadata work under any group. A provider network's own servers need a rule.
    yield f'{"iifname" if inward else "oifname"} "{fabric.DHCP}*" return'
    if inward:
        # A tunnel answers a packet that is too large for it, in a way that no connection claims.
        for too_large in _TOO_LARGE:
            yield f'iifname "{vxlan.LETTER}*" {too_large} return'
    else:
        yield "ip daddr 255.255.255.255 udp sport 68 udp dport 67 return"
        yield "ip6 daddr ff02::1:2 udp sport 546 udp dport 547 return"
    for permit in plug.guard.permits:
        if permit.inward == inward:
            yield " ".join([*_matches(permit), "return"])
    yield f"meta mark set {_UNPERMITTED}"


def _matches(permit: FirewallRule) -> Iterator[str]:
    family = _FAMILIES[permit.version]
    yield f"meta protocol {family}"
    remote = f"@{_set_name(permit.group_id, permit.version)}" if permit.group_id else permit.cidr
    if permit.cidrs:
        remote = f"{{ {', '.join(permit.cidrs)} }}"
    if remote:
        yield f"{family} {'saddr' if permit.inward else 'daddr'} {remote}"
    if permit.protocol is not None:
        yield f"meta l4proto {permit.protocol}"
    if permit.ports:
        low, high = permit.ports
        yield f"th dport >= {low} th dport <= {high}"
    for offset, value in zip((0, 8), permit.icmp or (), strict=False):  # Its type, then its code.
        if value is not None:
            yield f"@th,{offset},8 {value}"
