"""A Samba share's parameters as access rules, and the parameters that a change of rules needs.

Samba admits a client that passes both its list of hosts and its list of users, whereas one rule is
enough in Manila. So the rules of a share without guests are its users, and the rules of a share
with guests are its hosts. A change that would need both lists to admit on their own is refused.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from ipaddress import IPv4Network, IPv6Network, ip_network

from skerry.core.errors import Refusal
from skerry.share.drivers.foreign import Settings, ip_rule, network_of
from skerry.share.drivers.protocol import Rule

PARAMETERS = (
    *("path", "available", "read only", "guest ok", "guest only", "guest account"),
    *("valid users", "invalid users", "read list", "write list", "hosts allow", "hosts deny"),
    *("force user", "force group"),
)
_USER_LISTS = ("valid users", "read list", "write list")
# An empty list of users admits everyone, so a share without clients is made unavailable.
CLOSED = {"available": "no", "guest ok": "no", "valid users": ""}
_EVERY_HOST = ip_network("0.0.0.0/0")
# Samba reads these as a group, a SID, a substitution, several names or a line that goes on.
_NOT_A_USER = re.compile(r'^([@+&\s]|S-1-|$)|[\s\\]$|\s\s|[%",;\x00-\x1f]')
# Only smbd can tell whom these stand for.
_UNKNOWN = re.compile(r"^[@+&].*\\|^S-1-|%")


def words(value: str) -> list[str]:
    return [each.replace('"', "") for each in re.findall(r'(?:"[^"]*"|[^\s,;"])+', value)]


def joined(names: Iterable[str]) -> str:
    return " ".join(f'"{name}"' if re.search(r"[\s,;]", name) else name for name in names)


def without(value: str, user: str) -> str:
    kept = [each for each in words(value) if each.lower() != user.lower()]
    return value if kept == words(value) else joined(kept)


def host_network(host: str) -> IPv4Network | IPv6Network | None:
    """Read an item of `hosts allow`, which may also be the first numbers of an address."""
    if re.fullmatch(r"(\d+\.){1,3}", host):
        numbers = host.count(".")
        host = f"{host}{'.'.join('0' * (4 - numbers))}/{8 * numbers}"
    return _EVERY_HOST if host.upper() == "ALL" else network_of(host)


class Clients:
    """Whom one share admits. `is_member` is asked about a user and a group."""

    def __init__(self, settings: Settings, is_member: Callable[[str, str], bool]) -> None:
        self._settings, self._is_member = settings, is_member
        self._valid_users = words(settings["valid users"])
        self._hosts = words(settings["hosts allow"])
        self._level = "ro" if settings["read only"] == "yes" else "rw"
        self._has_guests = settings["guest ok"] == "yes" and not self._valid_users
        self.is_closed = all(settings[key] == value for key, value in CLOSED.items())

    @property
    def rules(self) -> list[Rule]:
        users = [Rule("user", name, self._level_of(name)) for name in self._users()]
        networks = map(host_network, self._hosts or ["ALL"]) if self._is_by_host else ()
        hosts = [ip_rule(each, self._guests_level) for each in networks if each]
        return [] if self.is_closed else list(dict.fromkeys([*users, *hosts]))

    def others(self) -> Iterator[str]:
        """Yield whom the share admits besides, and the limits that no rule shows."""
        if self.is_closed:
            return
        users = {name.lower() for name in self._users()}
        for name in self._named():
            if name.lower() not in users:
                yield f"{name} ({self._level_of(name)})"
        if self._is_by_host:
            by_name = (host for host in self._hosts if not host_network(host))
            yield from (f"{host} ({self._guests_level})" for host in by_name)
            return
        if not self._valid_users:
            yield f"every {'guest' if self._has_guests else 'user'} ({self._level})"
        named = {name.lower() for name in self._named()}
        for key in ("read list", "write list"):  # These admit nobody, but set a member's level.
            if rest := [each for each in words(self._settings[key]) if each.lower() not in named]:
                yield f"{key} = {joined(rest)}"
        for key in ("hosts allow", "hosts deny", "invalid users"):
            if self._settings[key]:
                yield f"{key} = {self._settings[key]}"

    def allowing(self, rule: Rule) -> Settings:
        """Return the parameters that must change for a rule to be in force."""
        if self._settings["available"] == "no" and not self.is_closed:
            raise Refusal("The share's administrator has closed it, with 'available = no'.")
        if rule in self.rules:
            return {}
        if rule.kind == "ip":
            return self._allowing_host(rule)
        if rule.kind != "user":
            raise Refusal(f"CIFS admits by ip or user, not {rule.kind}.")
        if _NOT_A_USER.search(rule.to):
            raise Refusal(f"Samba cannot have a user named '{rule.to}'.")
        if self._is_in("invalid users", rule.to):
            raise Refusal(f"The share's 'invalid users' keeps {rule.to} out.")
        if self._settings["guest only"] == "yes":
            raise Refusal("The share has 'guest only', so it cannot tell one user from another.")
        if self._has_guests and (self._hosts or self._settings["hosts deny"]):
            raise _by_one_kind("by address")
        lists = {key: without(self._settings[key], rule.to) for key in _USER_LISTS}
        own = "write list" if rule.level == "rw" else "read list"
        if self._valid_users or self.is_closed:
            lists["valid users"] = joined([*words(lists["valid users"]), rule.to])
        # A reader is always listed, since the share may be read-only just for now.
        if rule.level == "ro" or not lists["valid users"] or not self._with(lists)._writes(rule.to):
            lists[own] = joined([*words(lists[own]), rule.to])
        if rule.level == "ro" and self._with(lists)._writes(rule.to):
            raise Refusal(f"{rule.to} may write in any case, through a group in 'write list'.")
        return lists | {"available": "yes"}

    def denying(self, rule: Rule) -> Settings:
        """Return the parameters that must change for a rule to end, whatever its level is now."""
        if rule.kind == "user":
            lists = {key: without(self._settings[key], rule.to) for key in _USER_LISTS}
            if self._valid_users and not lists["valid users"]:
                return lists | CLOSED
            if not self.is_closed and self._with(lists)._may_admit(rule.to):
                del lists["read list"]  # Or a reader might become a writer.
            return lists
        if not self._is_by_host:
            if self._has_guests:
                raise Refusal("The share's 'hosts allow' or 'hosts deny' is beyond access rules.")
            return {}
        hosts = self._hosts or ["ALL"]
        if kept := [each for each in hosts if host_network(each) != network_of(rule.to)]:
            return {} if kept == hosts else {"hosts allow": " ".join(kept)}
        guest = self._settings["guest account"]
        if named := without(joined(self._named()), guest):
            # The users go on, from the hosts that they had.
            return {"guest ok": "no", "valid users": named}
        cleared = ("hosts allow", "hosts deny", "read list", "write list")
        return CLOSED | dict.fromkeys(cleared, "")

    def _with(self, changes: Settings) -> "Clients":
        return Clients(self._settings | changes, self._is_member)

    @property
    def _guests_level(self) -> str:
        return self._level_of(self._settings["guest account"])

    @property
    def _is_by_host(self) -> bool:
        """Whether the share admits exactly the hosts that `hosts allow` lists."""
        denied = self._settings["hosts deny"].upper()
        # With both lists, Samba admits a host that is in neither.
        is_plain = not denied or (bool(self._hosts) and denied in ("ALL", "0.0.0.0/0"))
        return self._has_guests and is_plain and "EXCEPT" not in map(str.upper, self._hosts)

    def _allowing_host(self, rule: Rule) -> Settings:
        if (network := network_of(rule.to)) is None:
            raise Refusal(f"'{rule.to}' is not an address or a network.")
        if 100 <= network.prefixlen < 128:  # It would take the three digits for a mask.
            raise Refusal("Samba cannot read a prefix length from 100 to 127.")
        is_limited = self._hosts or self._settings["hosts deny"] or self._settings["write list"]
        if self.is_closed and not is_limited:
            read_only = "yes" if rule.level == "ro" else "no"
            opened = {"available": "yes", "guest ok": "yes", "read only": read_only}
            return opened | {"hosts allow": rule.to, "read list": ""}
        if not self._is_by_host:
            raise _by_one_kind("by user")
        if rule.level != (level := self._guests_level):
            raise Refusal(f"Samba gives all of a share's hosts one level, which is {level}.")
        if rule.level == "ro" and self._hosts and (writers := self._settings["write list"]):
            raise Refusal(f"The share's 'write list' would let {writers} write from there.")
        return {"hosts allow": " ".join([*(self._hosts or ["ALL"]), rule.to])}

    def _named(self) -> list[str]:
        """Return the users and the groups that are admitted by name."""
        listed = [*words(self._settings["write list"]), *words(self._settings["read list"])]
        return list({name.lower(): name for name in self._valid_users or listed}.values())

    def _users(self) -> list[str]:
        """Return those of the named whom a rule describes."""
        if self._has_guests and (self._hosts or self._settings["guest only"] == "yes"):
            return []
        return [
            name
            for name in self._named()
            if not _NOT_A_USER.search(name) and not self._is_in("invalid users", name)
        ]

    def _level_of(self, name: str) -> str:
        if self._is_in("write list", name):
            return "rw"
        return "ro" if self._is_in("read list", name) else self._level

    def _writes(self, user: str) -> bool:
        return self._level_of(user) == "rw"

    def _may_admit(self, user: str) -> bool:
        is_unknown = any(map(_UNKNOWN.search, self._valid_users))
        return not self._valid_users or is_unknown or self._is_in("valid users", user)

    def _is_in(self, parameter: str, name: str) -> bool:
        listed = words(self._settings[parameter])
        if name.lower() in map(str.lower, listed):
            return True
        groups = (each.lstrip("@+&") for each in listed if each.startswith(("@", "+", "&")))
        return not _NOT_A_USER.search(name) and any(self._is_member(name, each) for each in groups)


def _by_one_kind(kind: str) -> Refusal:
    return Refusal(
        f"This share admits {kind}. Samba cannot admit by user and by address side by side."
    )
