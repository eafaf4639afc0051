"""An NFS export's clients as access rules, and the options that a new client gets."""

from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Network, IPv6Network, ip_network

from skerry.share.drivers.foreign import ip_rule, network_of
from skerry.share.drivers.protocol import Rule

LEVELS = ("rw", "ro")
# These say what the export is or how clients prove who they are, so every client must have them.
_OF_THE_EXPORT = ("fsid", "crossmnt", "nohide", "mountpoint", "mp", "sec", "xprtsec", "refer")
_OPPOSITES = {"no_root_squash": "root_squash", "insecure": "secure"}

Options = Sequence[str]


def client_network(name: str) -> IPv4Network | IPv6Network | None:
    return ip_network("0.0.0.0/0") if name == "*" else network_of(name)


def is_subnet(name: str) -> bool:
    """Of these the first that matches decides. A host comes before them, and "*" after."""
    return "/" in name and client_network(name) is not None


def contains(outer: str, inner: str) -> bool:
    """Whether both are subnets, and the one is a part of the other."""
    wide, narrow = client_network(outer), client_network(inner)
    if not (wide and narrow and is_subnet(outer) and is_subnet(inner)):
        return False
    return wide.overlaps(narrow) and wide.prefixlen < narrow.prefixlen


def level_of(options: Options) -> str:
    return next((each for each in reversed(options) if each in LEVELS), "ro")


def flavors(options: Options) -> list[str]:
    """Return the ways in which a client may prove who it is."""
    listed = [each.removeprefix("sec=") for each in options if each.startswith("sec=")]
    return ":".join(listed).split(":") if listed else ["sys"]


def is_root(options: Options) -> bool:
    """Whether NFSv4 clients see the export as "/"."""
    return "fsid=0" in options or "fsid=root" in options


def read_only(options: Options) -> list[str]:
    """Each `sec` may have a level of its own, so every one is replaced."""
    return ["ro" if each == "rw" else each for each in options]


def with_level(options: Options, level: str) -> list[str]:
    replaced = [level if each in LEVELS else each for each in options]
    return replaced if level in replaced else [level, *replaced]


def classify(served: Mapping[str, Options]) -> Iterator[Rule | str]:
    """Yield for each client its rule, or a text if no rule says truly what it may do."""
    seen: dict[str, str] = {}
    for name, options in served.items():
        level, network = level_of(options), client_network(name)
        hiding = next((each for each in seen if contains(each, name)), None)
        same = any(client_network(each) == network for each in seen)
        if len({each for each in options if each in LEVELS}) > 1:
            yield f"{name} (rw or ro, by its security flavor)"
        elif hiding and seen[hiding] != level:
            yield f"{name} ({level}, but {hiding} comes first)"
        else:
            yield ip_rule(network, level) if network and not same else f"{name} ({level})"
        seen[name] = level


def options_for_new_client(existing: Sequence[Options], defaults: Options = ()) -> list[str]:
    """Return the options that all clients have. A privilege of some of them is not passed on.

    `defaults` are those that the line would give the new client.
    """
    common = [
        each
        for each in existing[0]
        if each not in LEVELS
        and (each.partition("=")[0] in _OF_THE_EXPORT or all(each in other for other in existing))
    ]
    undone = [_OPPOSITES[each] for each in defaults if each in _OPPOSITES and each not in common]
    return list(dict.fromkeys([*common, *undone]))
