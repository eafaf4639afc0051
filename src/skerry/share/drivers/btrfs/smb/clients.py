"""Whom an SMB share admits, by user and by address.

Samba has no access level by host. So each address of a rule gets a link to the settings of its
level, which the share includes by the client's address. A larger network cannot be listed so.
"""

from ipaddress import ip_network
from pathlib import Path

from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.smb.accounts import Accounts
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.ledger.rule_limits import require_enforceable, wide_rules


def settings(local: LocalServer, entry: Entry) -> dict[str, str]:
    require_enforceable(entry)
    users = [rule for rule in entry.enforced if rule.kind == "user"]
    wide = wide_rules(entry)
    accounts = Accounts(local)
    quoted = {rule: f'"{accounts.of(rule.to)}"' for rule in users}
    writers = " ".join(quoted[rule] for rule in users if rule.level == "rw")
    if wide:
        admitted = for_hosts(" ".join(rule.to for rule in wide), wide[0].level)
    else:  # An empty list of users would admit everyone, so it names one that cannot sign in.
        names = " ".join(quoted.values()) or accounts.no_one
        admitted = for_hosts("ALL", "ro") | {"guest ok": "no", "valid users": names}
    # The included settings replace those above them.
    return {"write list": writers, **admitted, "include": f"/state/hosts/{entry.name}/%I"}


def for_hosts(hosts: str, level: str) -> dict[str, str]:
    read_only = "yes" if level == "ro" else "no"
    return {"hosts allow": hosts, "guest ok": "yes", "valid users": "", "read only": read_only}


def link_hosts(entry: Entry, directory: Path) -> None:
    """Make a link for each address of the narrow rules, to the settings of its level."""
    wanted: dict[str, str] = {}
    wide = wide_rules(entry)
    narrow = (rule for rule in entry.enforced if rule.kind == "ip" and rule not in wide)
    for rule in sorted(narrow, key=lambda rule: ip_network(rule.to).prefixlen):
        wanted |= dict.fromkeys(map(str, ip_network(rule.to)), f"../../{rule.level}.conf")
    directory.mkdir(parents=True, exist_ok=True)
    for link in directory.iterdir():
        if wanted.get(link.name) == str(link.readlink()):
            del wanted[link.name]
        else:
            link.unlink()
    for address, target in wanted.items():
        (directory / address).symlink_to(target)
