"""The ability to make a share server use its share network's security services."""

from typing import Protocol, runtime_checkable

from msgspec import Struct

from skerry.core.backend import when_gone
from skerry.share.drivers.protocol import ExportPaths, Server

ACTIVE_DIRECTORY, KERBEROS, LDAP = "active_directory", "kerberos", "ldap"


class SecurityService(Struct, frozen=True, kw_only=True):
    """A security service, as its tenant wrote it. No field has been checked but the type."""

    type: str
    dns_ip: str | None = None
    server: str | None = None
    domain: str | None = None
    ou: str | None = None
    user: str | None = None
    password: str | None = None
    default_ad_site: str | None = None  # Use this site's domain controllers. There is no `server`.

    def __repr__(self) -> str:
        """Leave the password out, so that no log or traceback shows it."""
        return f"SecurityService(type={self.type!r}, domain={self.domain!r})"


@runtime_checkable
class Joining(Protocol):
    """Security services. A server has at most one of each type. Every call is safe to repeat.

    A tenant names the directory server, so it must be dialled from the share server's network only.
    """

    def check_security_service(self, server: Server, service: SecurityService) -> None:
        """Raise if `join` would fail, with the reason. Change nothing."""

    def join(self, server: Server, service: SecurityService) -> ExportPaths:
        """Make a server use a service, in place of any other of its type.

        This follows `create_server` for each of the share network's services.
        """

    @when_gone({})
    def leave(self, server: Server, service: SecurityService) -> ExportPaths:
        """Stop using a service, and remove the server's account from it, if it has one.

        If the account cannot be removed, stop using the service all the same, and then raise.
        """
