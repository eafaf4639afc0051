"""Converting between access rules and the CLIENT blocks of an export.

Ganesha applies the first block that matches a client.
"""

from ipaddress import IPv4Network, IPv6Network, ip_network

from skerry.core.errors import DriverError
from skerry.host.interfaces import shortest
from skerry.share.drivers.btrfs.nfs.configuration import Configuration
from skerry.share.drivers.btrfs.nfs.syntax import Block
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.protocol import Rule

Network = IPv4Network | IPv6Network

_EVERYONE: list[Network] = [IPv4Network("0.0.0.0/0"), IPv6Network("::/0")]
_MAX_LISTED = 256


def from_rules(entry: Entry, protocols: str | None) -> list[Block]:
    """Return a block for each rule, the most specific first, and a last that refuses the rest."""
    common = {"Protocols": protocols} if protocols else {}
    ordered = sorted(entry.enforced, key=lambda rule: -ip_network(rule.to).prefixlen)
    clients = [
        {"Clients": ", ".join(names), "Access_Type": rule.level.upper()}
        | (entry.client_options.get(rule.to) or common)
        for rule in ordered
        if (names := _as_clients(ip_network(rule.to)))
    ]
    nobody = {"Clients": "*", "Access_Type": "None"} | common
    return [Block("CLIENT", parameters) for parameters in (*clients, nobody)]


def read_rules(config: Configuration, export: Block, entry: Entry) -> None:
    """Give an entry the rules that admit exactly whom the export admits now."""
    default = next(iter(config.inherited(export, "Access_Type")), "None")
    clients = export.blocks("CLIENT") or config.top.block("EXPORT_DEFAULTS").blocks("CLIENT")
    for block in (export, config.top.block("EXPORT_DEFAULTS"), *clients):
        _require_unambiguous(block)
    earlier: list[Network] = []
    refused: list[Network] = []
    entry.rules, entry.client_options = [], {}
    for client in (*clients, Block("CLIENT", {"Clients": "*"})):
        level = (client.value("Access_Type") or default).lower()
        for network in _networks(client):
            if any(_contains(each, network) for each in earlier):
                continue
            earlier.append(network)
            if level == "none":
                refused.append(network)
                continue
            if level not in ("rw", "ro"):
                raise DriverError(f"The export grants {level.upper()}, which no rule can express.")
            if exception := next((each for each in refused if _contains(network, each)), None):
                raise DriverError(f"The export admits {network} but for {exception}: no rule can.")
            entry.rules.append(Rule("ip", shortest(network), level))
            if options := client.without("Clients", "Access_Type"):
                entry.client_options[shortest(network)] = options


def _require_unambiguous(block: Block) -> None:
    """Refuse a parameter that is set twice, since versions of Ganesha differ on what that means."""
    if twice := [name for name, _ in block.earlier if name.lower() != "clients"]:
        raise DriverError(f"The export's {block.name} block sets {twice[0]} more than once.")
    if len(block.values("Access_Type")) > 1:
        raise DriverError(f"The export's {block.name} block has more than one Access_Type.")


def _as_clients(network: Network) -> list[str]:
    """Return the items of `Clients` that stand for a network, in a form that Ganesha 4 parses."""
    if network.prefixlen == 0:
        return [str(half) for half in network.subnets()]
    if network.num_addresses == 1:  # It would take a bare 0.0.0.0 for everyone.
        return [] if network.network_address.is_unspecified else [shortest(network)]
    if network.prefixlen < 100:
        return [str(network)]
    if network.num_addresses > _MAX_LISTED:
        raise DriverError("Ganesha cannot match an IPv6 prefix from /100 to /119.")
    return [str(ip) for ip in network if not ip.is_unspecified]


def _networks(client: Block) -> list[Network]:
    found: list[Network] = []
    for kind, text in client.terms("Clients"):
        try:
            if kind not in ("everyone", "address"):  # Ganesha ignores an address in quotes.
                raise ValueError(text)
            found += _EVERYONE if kind == "everyone" else [ip_network(text, strict=False)]
        except ValueError:
            raise DriverError(
                f"The export names the client '{text}', and an access rule takes only addresses. "
                "Put addresses in its place, without quotes, and reload Ganesha."
            ) from None
    for everyone in _EVERYONE:  # Join again the halves that `_as_clients` makes.
        if all(half in found for half in everyone.subnets()):
            found.insert(0, everyone)
    return found


def _contains(outer: Network, inner: Network) -> bool:
    return inner.network_address in outer and inner.prefixlen >= outer.prefixlen
