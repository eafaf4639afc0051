"""Converting between access rules and the CLIENT blocks of an export.

Ganesha applies the first block that matches a client. The clients that no rule can express are the
export's other clients: host names, wildcards, netgroups, and addresses that are refused or that get
only metadata. They keep their place in that order, so that no change of rules alters what they get.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NamedTuple

from skerry.core.errors import DriverError
from skerry.host.interfaces import shortest
from skerry.share.drivers.btrfs.nfs.configuration import Configuration
from skerry.share.drivers.btrfs.nfs.syntax import Block, Term
from skerry.share.drivers.btrfs.probes import Address
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.ledger.rule_limits import LISTED_FROM_PREFIX, require_enforceable
from skerry.share.drivers.protocol import Rule

Network = IPv4Network | IPv6Network

_EVERYONE: list[Network] = [IPv4Network("0.0.0.0/0"), IPv6Network("::/0")]
_LEVELS = ("none", "ro", "rw", "mdonly", "mdonly_ro")
_SEEN_BY_PROBE = {"mdonly": "rw", "mdonly_ro": "ro"}  # It asks only about a change of metadata.
_WITHOUT_WRITES = {"rw": "ro", "mdonly": "mdonly_ro"}


class Client(NamedTuple):
    """One item of a CLIENT block's list, with what the block gives it."""

    name: str
    level: str  # The Access_Type, in lower case.
    options: dict[str, str]
    network: Network | None = None  # None for a name, and for everyone.

    def __str__(self) -> str:
        return f"{self.name} ({self.level})"


_NOBODY = Client("*", "none", {})


@dataclass
class Clients:
    """Whom an export admits, in the order in which Ganesha looks."""

    # Those that a rule can express, each with the number of other clients that are ahead of it.
    by_rule: list[tuple[Client, int]] = field(default_factory=list)
    others: list[Client] = field(default_factory=list)
    rest: Client = _NOBODY  # What a client gets that nothing else matches.
    unreached: list[Client] = field(default_factory=list)  # Names behind a block for everyone.

    @property
    def shown(self) -> list[str]:
        return [str(each) for each in (*self.others, self.rest) if each != _NOBODY]

    def ahead_of(self, rule: Rule) -> list[Client]:
        """Return the other clients that Ganesha tries before a rule.

        A new rule comes after them all, unless it narrows a rule that is ahead of some.
        """
        network = ip_network(rule.to)
        places = (place for each, place in self.by_rule if _contains(each.network, network))
        return self.others[: min(places, default=len(self.others))]

    def possible_levels(self, address: Address, rule: Rule | None, *, is_new: bool) -> set[str]:
        """Return the levels that other clients may give an address instead of its rule's.

        Only Ganesha knows which names an address has. But a new rule for that one address is of no
        use unless it decides, so it is allowed none.
        """
        if rule and is_new and ip_network(rule.to).num_addresses == 1:
            return set()
        ahead = self.ahead_of(rule) if rule else [*self.others, self.rest]
        matching = (each for each in ahead if not each.network or address in each.network)
        return {_SEEN_BY_PROBE.get(each.level, each.level) for each in matching}

    def require_effective(self, rule: Rule) -> None:
        """Refuse a rule that would never be reached."""
        for other in self.ahead_of(rule):
            if _contains(other.network, ip_network(rule.to)):
                raise DriverError(
                    f"The export's own client {other} comes first, so a rule for {rule.to} would "
                    "have no effect. An administrator can remove it from Ganesha's configuration."
                )


def read(config: Configuration, export: Block) -> Clients:
    """Return the clients of an export that an administrator wrote."""
    default = next(iter(config.inherited(export, "Access_Type")), "None")
    return of_blocks(_blocks_of(config, export), default)


def of_blocks(blocks: Sequence[Block], default: str = "None") -> Clients:
    """Return the clients of CLIENT blocks. `default` is the level of a block that names none."""
    found = Clients()
    earlier: list[Network] = []
    listed = (c for b in (*blocks, Block("CLIENT", {"Clients": "*"})) for c in _listed(b, default))
    for client in listed:
        if client.name == "*":
            if client.level != "none" and _EVERYONE[0] not in earlier:
                found.rest = client
            found.unreached = [each for each in listed if each.name != "*" and not each.network]
        elif not client.network:
            found.others.append(client)
        elif not any(_contains(each, client.network) for each in earlier):
            earlier.append(client.network)
            if client.level in ("rw", "ro"):
                found.by_rule.append((client, len(found.others)))
            else:
                found.others.append(client)
    return found


def read_rules(config: Configuration, export: Block, entry: Entry) -> None:
    """Give an entry the rules and the other clients that stand for whom the export admits now."""
    blocks = _blocks_of(config, export)
    for block in (export, config.top.block("EXPORT_DEFAULTS"), *blocks):
        _require_unambiguous(block)
    for term in (term for block in blocks for term in block.terms("Clients")):
        if not _is_client(term):
            raise DriverError(
                f"The export names the client '{term.text}' in a way that Ganesha refuses. "
                "Write a name or an address without quotes, and reload Ganesha."
            )
    clients = read(config, export)
    entry.rules = [Rule("ip", each.name, each.level) for each, _ in clients.by_rule]
    entry.client_options = {each.name: each.options for each, _ in clients.by_rule if each.options}
    entry.other_clients = clients.shown


def from_rules(
    entry: Entry, protocols: str | None, kept: Clients | None = None, *, frozen: bool = False
) -> list[Block]:
    """Return the blocks for an entry's rules, among the other clients of `kept`.

    Of the rules in one place, the most specific is first. If `frozen`, no other client may write.
    """
    require_enforceable(entry)
    kept, common = kept or Clients(), {"Protocols": protocols} if protocols else {}
    places: list[list[Client]] = [[] for _ in range(len(kept.others) + 1)]
    for rule in sorted(entry.enforced, key=lambda rule: -ip_network(rule.to).prefixlen):
        if names := ", ".join(_as_clients(ip_network(rule.to))):
            client = Client(names, rule.level, entry.client_options.get(rule.to, {}))
            places[len(kept.ahead_of(rule))].append(client)
    for place, other in zip(places, (*kept.others, kept.rest), strict=True):
        level = _WITHOUT_WRITES.get(other.level, other.level) if frozen else other.level
        place.append(other._replace(level=level))
    return [
        Block("CLIENT", {"Clients": name, "Access_Type": _spelled(level)} | (options or common))
        for place in (*places, kept.unreached)
        for name, level, options, _ in place
    ]


def _blocks_of(config: Configuration, export: Block) -> list[Block]:
    return export.blocks("CLIENT") or config.top.block("EXPORT_DEFAULTS").blocks("CLIENT")


def _listed(block: Block, default: str) -> Iterator[Client]:
    """Yield a block's clients. Everyone is "*", unless rules can stand for that."""
    level = (block.value("Access_Type") or default).lower()
    options, is_rule = block.without("Clients", "Access_Type"), level in ("rw", "ro")
    terms = list(filter(_is_client, block.terms("Clients")))
    networks = [ip_network(text, strict=False) for kind, text in terms if kind == "address"]
    for everyone in _EVERYONE:  # Join again the halves that `_as_clients` makes.
        if is_rule and all(half in networks for half in everyone.subnets()):
            yield Client(shortest(everyone), level, options, everyone)
    for kind, text in terms:
        if kind == "address":
            network = ip_network(text, strict=False)
            yield Client(shortest(network) if is_rule else text, level, options, network)
        elif kind == "everyone" and is_rule:
            yield from (Client(shortest(each), level, options, each) for each in _EVERYONE)
        else:
            yield Client("*" if kind == "everyone" else text, level, options)


def _is_client(term: Term) -> bool:
    """Return whether Ganesha takes an item for a client. It takes none that is in quotes."""
    if term.kind != "address":
        return term.kind == "everyone" or (term.kind == "word" and "/" not in term.text)
    try:
        ip_network(term.text, strict=False)
    except ValueError:
        return False
    return True


def _require_unambiguous(block: Block) -> None:
    """Refuse a parameter that is set twice, since versions of Ganesha differ on what that means."""
    if twice := [name for name, _ in block.earlier if name.lower() != "clients"]:
        raise DriverError(f"The export's {block.name} block sets {twice[0]} more than once.")
    if len(levels := block.values("Access_Type")) > 1:
        raise DriverError(f"The export's {block.name} block has more than one Access_Type.")
    if levels and levels[0].lower() not in _LEVELS:
        raise DriverError(f"The export grants '{levels[0]}', which is no Access_Type of Ganesha's.")


def _as_clients(network: Network) -> list[str]:
    """Return the items of `Clients` that stand for a network, in a form that Ganesha 4 parses."""
    if network.prefixlen == 0:
        return [str(half) for half in network.subnets()]
    if network.num_addresses == 1:  # It would take a bare 0.0.0.0 for everyone.
        return [] if network.network_address.is_unspecified else [shortest(network)]
    if network.prefixlen < LISTED_FROM_PREFIX:
        return [str(network)]
    return [str(ip) for ip in network if not ip.is_unspecified]


def _spelled(level: str) -> str:
    return "None" if level == "none" else level.upper()


def _contains(outer: Network | None, inner: Network) -> bool:
    return bool(outer and inner.network_address in outer and inner.prefixlen >= outer.prefixlen)
