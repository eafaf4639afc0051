"""The rules by address that Ganesha and Samba cannot enforce. A simulation refuses them too."""

from ipaddress import ip_network

from skerry.core.errors import DriverError
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.protocol import Rule

# Ganesha 4 cannot parse a prefix of three digits, so such a network's addresses are listed.
LISTED_FROM_PREFIX = 100
_MAX_LISTED_FOR_NFS, _MAX_LISTED_FOR_CIFS = 256, 1024


def require_enforceable(entry: Entry) -> None:
    if entry.protocol == "CIFS":
        wide, has_users = wide_rules(entry), any(rule.kind == "user" for rule in entry.enforced)
        if wide and (has_users or len({rule.level for rule in wide}) > 1):
            raise DriverError(
                f"On CIFS, a rule for more than {_MAX_LISTED_FOR_CIFS} addresses cannot be "
                "combined with rules by user, nor with another such rule of the other level."
            )
        return
    for network in (ip_network(rule.to) for rule in entry.enforced):
        if network.prefixlen >= LISTED_FROM_PREFIX and network.num_addresses > _MAX_LISTED_FOR_NFS:
            raise DriverError("Ganesha cannot match an IPv6 prefix from /100 to /119.")


def wide_rules(entry: Entry) -> list[Rule]:
    """Return the rules of a CIFS share that have too many addresses for each to be listed."""
    by_address = (rule for rule in entry.enforced if rule.kind == "ip")
    return [rule for rule in by_address if ip_network(rule.to).num_addresses > _MAX_LISTED_FOR_CIFS]
