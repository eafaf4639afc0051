"""Resource locks."""

from skerry.core.context import Caller
from skerry.core.table import Owned, Table


class ResourceLock(Owned, frozen=True, kw_only=True):
    """A lock on a share or on one of its access rules. It belongs to the share's project."""

    user_id: str
    context: str  # Who placed it: "user", "service" or "admin".
    resource_type: str  # "share" or "access_rule".
    resource_id: str
    share_id: str
    action: str  # What it prevents: "delete", or for a rule "show".
    reason: str | None = None

    def yields_to(self, caller: Caller) -> bool:
        """Return whether the caller may change or remove the lock, and see what it hides."""
        if caller.is_admin or self.context == "admin":
            return caller.is_admin
        is_own = self.context == "user" and self.user_id == caller.user_id
        return is_own or "service" in caller.roles


LOCKS = Table(
    "share_resource_locks",
    ResourceLock,
    "resource lock",
    indexes=["project_id", "resource_id"],
    references={"share_id": "shares"},
)
