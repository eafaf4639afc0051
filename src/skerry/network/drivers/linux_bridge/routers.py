"""A router as a namespace with a link on each of its networks."""

from collections.abc import Iterator

from skerry.host import namespaces
from skerry.network.drivers.linux_bridge import fabric
from skerry.network.drivers.linux_bridge.fabric import Fabric
from skerry.network.drivers.protocol import Forwarding, Plug, RouterPlan

REVISION = 2  # Raise it when the rules change, and routers that are running get the new ones.

_SWITCHES = ("ipv4/ip_forward", "ipv6/conf/all/forwarding", "ipv4/conf/all/arp_notify")
_ROUTES = "static"  # Marks those that the kernel did not add by itself.


def link_name(plug: Plug) -> str:
    """Both ends have this name."""
    return fabric.interface(fabric.CONNECTOR, plug.port_id)


def build(where: Fabric, plan: RouterPlan) -> None:
    """Make or change a router. Connections that the change is not about go on."""
    namespace = where.namespace(plan.id)
    namespaces.create(namespace)
    namespaces.replace_rules(namespace, _rule_set(plan))  # Before it can forward anything.
    namespaces.switch_on(namespace, *_SWITCHES)
    for plug in plan.plugs:
        name = link_name(plug)
        create = fabric.veth(name, name, namespace, plug.mtu)
        where.join(create, name, plan.id, plug.network_id, plug.mtu)
    namespaces.configure(
        namespace, "link set dev lo up", *_addresses(namespace, plan), *_routes(namespace, plan)
    )


def _addresses(namespace: str, plan: RouterPlan) -> Iterator[str]:
    cards = {
        card["ifname"]: card["addr_info"] for card in namespaces.describe(namespace, "address")
    }
    for plug in plan.plugs:
        name, wanted = link_name(plug), list(plug.interface.addresses)
        if plug is plan.outside:
            floating = [ip for ip, _ in plan.floating] + [x.floating for x in plan.forwardings]
            wanted += [f"{ip}/32" for ip in dict.fromkeys(floating)]
        held = [f"{a['local']}/{a['prefixlen']}" for a in cards[name] if a["scope"] == "global"]
        for address in reversed(held):  # Secondary addresses would go with their primary.
            if address not in wanted:
                yield f"address delete {address} dev {name}"
        for address in wanted:
            yield f"address replace {address} dev {name}{' nodad' if ':' in address else ''}"
        if held != wanted:
            # Setting the MAC address also announces every IP address, for one that has moved here.
            yield f"link set dev {name} address {plug.mac} up"


def _routes(namespace: str, plan: RouterPlan) -> Iterator[str]:
    outside = plan.outside.addresses if plan.outside else ()
    wanted = dict(each.all_routes[-1] for each in outside if each.gateway)
    wanted |= plan.routes
    for family, everywhere in (("-4", "0.0.0.0/0"), ("-6", "::/0")):
        for route in namespaces.describe(namespace, family, "route", "show", "proto", _ROUTES):
            destination = everywhere if route["dst"] == "default" else route["dst"]
            if destination not in wanted:
                yield f"route flush exact {destination} proto {_ROUTES}"
    own = {address.ip for plug in plan.plugs for address in plug.addresses}
    for destination, hop in wanted.items():
        if hop not in own:
            yield f"route replace {destination} via {hop} proto {_ROUTES}"


def _rule_set(plan: RouterPlan) -> Iterator[str]:
    yield "table inet router {"
    yield "chain sources { type filter hook prerouting priority -300;"
    yield "meta l4proto ipv6-icmp ip6 hoplimit 255 accept"  # Neighbour discovery.
    yield "fib saddr . iif oif missing drop"
    yield "}"
    # Beyond a provider network, such an address may be another cloud's metadata service.
    yield "chain link_local { type filter hook forward priority -10;"
    yield "ip daddr 169.254.0.0/16 drop"
    yield "}"
    # What sends the advertisements would also answer DHCPv6.
    yield "chain input { type filter hook input priority filter;"
    yield "udp dport 547 drop"
    yield "}"
    yield from _scopes(plan)
    if plan.outside:
        yield from _translation(plan, plan.outside)
    yield "}"


def _scope_of(plug: Plug, version: int) -> str | None:
    return next((each.scope_id for each in plug.addresses if each.version == version), None)


def _names(plugs: list[Plug]) -> str:
    return "{ " + ", ".join(f'"{link_name(plug)}"' for plug in plugs) + " }"


def _scopes(plan: RouterPlan) -> Iterator[str]:
    """Let nothing pass from one address scope to another, unless it is translated."""
    yield "chain scopes { type filter hook forward priority -5;"
    yield "ct status snat,dnat accept"
    if plan.outside:
        link = _names([plan.outside])
        yield from (f"ip saddr {fixed} oifname {link} accept" for _, fixed in plan.floating)
    for version in (4, 6):
        plugs = list(plan.inside) if plan.snat and version == 4 else plan.plugs
        for scope_id in dict.fromkeys(_scope_of(plug, version) for plug in plugs):
            within = [plug for plug in plugs if _scope_of(plug, version) == scope_id]
            if others := [plug for plug in plugs if plug not in within]:
                crossing = f"iifname {_names(within)} oifname {_names(others)}"
                yield f"meta nfproto ipv{version} {crossing} drop"
    yield "}"


def _untranslated(plan: RouterPlan, outside: Plug) -> Iterator[str]:
    """Match what passes between the outside and the subnets that are in its address scope."""
    for version in (4, 6):
        scope_id = _scope_of(outside, version)
        if scope_id and (within := [x for x in plan.inside if _scope_of(x, version) == scope_id]):
            both = _names([outside, *within])
            yield f"meta nfproto ipv{version} iifname {both} oifname {both}"


def _span(ports: tuple[int, int]) -> str:
    return "-".join(map(str, dict.fromkeys(ports)))


def _forward(each: Forwarding) -> str:
    (first, last), (fixed_first, fixed_last) = each.ports, each.fixed_ports
    match = f"ip daddr {each.floating} {each.protocol} dport {_span(each.ports)}"
    rule = f"{match} dnat ip to {each.fixed}"
    if each.ports == each.fixed_ports:
        return rule
    if fixed_first == fixed_last:
        return f"{rule}:{fixed_first}"
    pairs = (f"{port} : {port - first + fixed_first}" for port in range(first, last + 1))
    return f"{rule} : {each.protocol} dport map {{ {', '.join(pairs)} }}"


def _translation(plan: RouterPlan, outside: Plug) -> Iterator[str]:
    link = f'"{link_name(outside)}"'
    own = next((each.ip for each in outside.addresses if each.version == 4), None)
    yield "chain inward { type nat hook prerouting priority dstnat;"
    yield from (f"ip daddr {floating} dnat ip to {fixed}" for floating, fixed in plan.floating)
    yield from map(_forward, plan.forwardings)
    yield "}"

    yield "chain outward { type nat hook postrouting priority srcnat;"
    for floating, fixed in plan.floating:
        yield f"ip saddr {fixed} oifname {link} snat ip to {floating}"
        yield f"ip saddr {fixed} ct status dnat snat ip to {floating}"
    if own:
        # An answer to a neighbour who used a floating IP must come back this way.
        yield f"meta nfproto ipv4 iifname != {link} ct status dnat snat ip to {own}"
        yield from (f"{match} accept" for match in _untranslated(plan, outside))
        if plan.snat:
            yield f"meta nfproto ipv4 oifname {link} snat ip to {own}"
    yield "}"

    # A connection keeps its translation, so it is cut here once that is no longer in the plan.
    yield "chain forward { type filter hook forward priority filter;"
    yield f"oifname {link} ct state invalid drop"  # It would leave untranslated.
    for floating, fixed in plan.floating:
        yield f"ct original ip daddr {floating} ct reply ip saddr {fixed} accept"
    for each in plan.forwardings:
        asked = f"ct original ip daddr {each.floating} ct original proto-dst {_span(each.ports)}"
        given = f"ct reply ip saddr {each.fixed} ct reply proto-src {_span(each.fixed_ports)}"
        yield f"meta l4proto {each.protocol} {asked} {given} accept"
    yield "ct status dnat drop"
    for floating, fixed in plan.floating:
        yield f"ct original ip saddr {fixed} ct reply ip daddr {floating} accept"
    if plan.snat and own:
        yield f"ct status snat ct reply ip daddr {own} accept"
        yield f"meta nfproto ipv4 oifname {link} ct status ! confirmed accept"
    yield "ct status snat drop"
    yield from (f"{match} accept" for match in _untranslated(plan, outside))
    if plan.snat:
        yield f"iifname {link} drop"
        yield f"oifname {link} drop"
    yield "}"
