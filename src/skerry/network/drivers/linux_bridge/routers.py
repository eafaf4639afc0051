"""A router as a namespace with a link on each of its networks."""

from collections.abc import Iterator

from skerry.host import namespaces
from skerry.network.drivers.linux_bridge import fabric
from skerry.network.drivers.linux_bridge.fabric import Fabric
from skerry.network.drivers.protocol import Plug, RouterPlan

REVISION = 1  # Raise it when the rules change, and routers that are running get the new ones.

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
            wanted += [f"{floating}/32" for floating, _ in plan.floating]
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
    if plan.outside:
        yield from _translation(plan, plan.outside)
    yield "}"


def _translation(plan: RouterPlan, outside: Plug) -> Iterator[str]:
    link = f'"{link_name(outside)}"'
    own = next((each.ip for each in outside.addresses if each.version == 4), None)
    yield "chain inward { type nat hook prerouting priority dstnat;"
    yield from (f"ip daddr {floating} dnat ip to {fixed}" for floating, fixed in plan.floating)
    yield "}"

    yield "chain outward { type nat hook postrouting priority srcnat;"
    for floating, fixed in plan.floating:
        yield f"ip saddr {fixed} oifname {link} snat ip to {floating}"
        yield f"ip saddr {fixed} ct status dnat snat ip to {floating}"
    if own:
        # An answer to a neighbour who used a floating IP must come back this way.
        yield f"meta nfproto ipv4 iifname != {link} ct status dnat snat ip to {own}"
        if plan.snat:
            yield f"meta nfproto ipv4 oifname {link} snat ip to {own}"
    yield "}"

    # A connection keeps its translation, so it is cut here once that is no longer in the plan.
    yield "chain forward { type filter hook forward priority filter;"
    yield f"oifname {link} ct state invalid drop"  # It would leave untranslated.
    for floating, fixed in plan.floating:
        yield f"ct original ip daddr {floating} ct reply ip saddr {fixed} accept"
    yield "ct status dnat drop"
    for floating, fixed in plan.floating:
        yield f"ct original ip saddr {fixed} ct reply ip daddr {floating} accept"
    if plan.snat and own:
        yield f"ct status snat ct reply ip daddr {own} accept"
        yield f"meta nfproto ipv4 oifname {link} ct status ! confirmed accept"
    yield "ct status snat drop"
    if plan.snat:
        yield f"iifname {link} drop"
        yield f"oifname {link} drop"
    yield "}"
