"""The API's policy: the permissions that a route can require, and the role that each takes.

Each route names its own with `allow=`. Whether the caller owns a row is in `core/context.py`.
"""

from enum import Enum

from skerry.core.context import Caller
from skerry.core.errors import Forbidden


class Permission(Enum):
    ANYONE = "anyone"
    SIGNED_IN = "signed in"
    READER = "reader"
    MEMBER = "member"
    MANAGER = "manager"
    ADMIN = "admin"
    SERVICE = "service"  # Or an administrator.
    OBSERVER = "observer"  # An administrator, or a reader of the whole cloud.
    # These two add to an observer and an administrator. The handler keeps them to their domain.
    DOMAIN_READER = "domain reader"
    DOMAIN_MANAGER = "domain manager"

    def require(self, caller: Caller) -> None:
        if caller.domain_id and self.value in {f"domain {role}" for role in caller.roles}:
            return
        if self is SERVICE and caller.is_admin:
            return
        if self in (OBSERVER, DOMAIN_READER):
            caller.require_observer("make this request")
        elif self is DOMAIN_MANAGER:
            caller.require_admin("make this request, apart from the manager of a domain")
        elif self not in (ANYONE, SIGNED_IN) and self.value not in caller.roles:
            raise Forbidden(f"This request needs the role '{self.value}' on a project.")


(
    ANYONE,
    SIGNED_IN,
    READER,
    MEMBER,
    MANAGER,
    ADMIN,
    SERVICE,
    OBSERVER,
    DOMAIN_READER,
    DOMAIN_MANAGER,
) = Permission
