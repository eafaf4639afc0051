"""Whom the name in a rule by user stands for: a share server's own account, or a directory's."""

import hashlib

from skerry.core.json_store import JsonStore
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.security import active_directory, ldap, workspace
from skerry.share.drivers.joining import ACTIVE_DIRECTORY, LDAP

FIRST_UID = 100_000
_NOGROUP = 65534
_NULL_SID = "S-1-0-0"


class Accounts:
    """A directory is asked when a rule is granted, and its answer is kept.

    So rules can be revoked, and the server started, while the directory cannot be reached.
    """

    def __init__(self, local: LocalServer) -> None:
        self._local = local
        self._in_domain = bool(local.record.windows_domain)
        kind = ACTIVE_DIRECTORY if self._in_domain else LDAP
        self._in_directory = kind in local.record.memberships
        self._answers = JsonStore(workspace.Workspace.of(local, kind).directory / "users", str)

    @property
    def no_one(self) -> str:
        """An account that cannot sign in."""
        return _NULL_SID if self._in_domain else "root"

    def look_up(self, user: str) -> None:
        """Ask the server's directory, if it has one, who a name is. Raise if it does not know."""
        if self._in_directory:
            ask = active_directory.sid_of if self._in_domain else ldap.account_of
            self._answers.put(_digest(user), ask(self._local, user))

    def of(self, user: str) -> str:
        """Return a SID in a domain, and otherwise the name of a Unix account."""
        answer = self._answers.get(_digest(user)) if self._in_directory else None
        return answer or (_NULL_SID if self._in_domain else _own_account(user))

    def passwd(self) -> list[str]:
        """List the own accounts. An id follows from the name, so is the same on every server."""
        uids = {_own_account(x): FIRST_UID + int(_digest(x)[:7], 16) for x in self._users}
        own = (f"{name}:x:{uid}:{_NOGROUP}::/:/bin/false" for name, uid in uids.items())
        return [*workspace.PASSWD, *own]

    def name_map(self) -> list[str]:
        return [f'!{self.of(user)} = "{user}"' for user in self._users]

    @property
    def _users(self) -> list[str]:
        return list(self._local.record.passwords)


def _own_account(user: str) -> str:
    """A user's own name may not be valid for a Unix account, or may be "root"."""
    return "u" + _digest(user)[:16]


def _digest(user: str) -> str:
    return hashlib.sha256(user.lower().encode()).hexdigest()
