"""Users and groups from an LDAP directory, which nslcd looks up for the file servers."""

from contextlib import suppress
from pathlib import Path

from skerry.core.errors import DriverError
from skerry.host.requirements import Library, Program
from skerry.share.drivers import security_settings
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.security.workspace import TIMED_OUT, Etc, Workspace, explaining
from skerry.share.drivers.joining import LDAP, SecurityService

DAEMON = "nslcd"
REQUIREMENTS = (
    Program(DAEMON, "nslcd"),
    Library("lib*/*/libnss_ldap.so.2", "libnss-ldapd"),
    Program("ldapsearch", "ldap-utils"),
)

_AUTHORITIES = Path("/etc/ssl/certs/ca-certificates.crt")
_SECONDS = 5
_NOT_FOUND = 2  # The status of `getent`.


def etc(workspace: Workspace, service: SecurityService) -> Etc:
    settings = [f"uri {each}" for each in _urls(service)]
    settings += [f"base {security_settings.search_base(service)}", "log /dev/stderr warning"]
    if name := security_settings.bind_name(service):
        settings += [f"binddn {name}", f"bindpw {service.password}"]
    # The file servers wait while nslcd tries again.
    settings += [f"{key} {_SECONDS}" for key in ("bind_timelimit", "reconnect_retrytime")]
    authorities = []
    with suppress(OSError):  # Without any, an ldaps:// server is not trusted.
        authorities = _AUTHORITIES.read_text().splitlines()
    return {
        "nslcd.conf": [*settings, f"timelimit {_SECONDS}", "tls_cacertfile /etc/authorities.crt"],
        "ldap/ldap.conf": ["TLS_CACERT /etc/authorities.crt", f"NETWORK_TIMEOUT {_SECONDS}"],
        "authorities.crt": authorities,
    }


def verify(workspace: Workspace, service: SecurityService) -> None:
    """Bind as the service's user, and read the search base."""
    urls, base = " ".join(_urls(service)), security_settings.search_base(service)
    name = security_settings.bind_name(service)
    command = ["ldapsearch", "-LLL", "-x", "-H", urls, "-b", base, "-s", "base"]
    command += ["-D", name, "-y", "/dev/stdin"] if name else []
    trust = ", or this machine does not trust its certificate" if "ldaps:" in urls else ""
    causes = {
        "Invalid credentials": (
            f"The LDAP server refused the sign-in of {name}: wrong password or user name."
        ),
        "No such object": f"The LDAP server has no entry {base} that the share server may read.",
        f"Can't contact|Timed out|{TIMED_OUT}": (
            f"The LDAP server {urls} cannot be reached from the share network{trust}."
        ),
    }
    with explaining(causes, f"The LDAP server {urls} could not be used."):
        workspace.call(*command, "1.1", stdin=service.password or "")


def enrol(workspace: Workspace, service: SecurityService) -> None:
    """A share server has no entry of its own in the directory."""


def withdraw(workspace: Workspace, service: SecurityService) -> None:
    """A share server has no entry of its own in the directory."""


def start(workspace: Workspace) -> None:
    workspace.launch([DAEMON, "--nofork"], "socket")


def account_of(local: LocalServer, user: str) -> str:
    """Return the name of a user's account in the directory."""
    start(workspace := Workspace.of(local, LDAP))
    for database in ("passwd", "group"):
        command = ("getent", "--service=ldap", "--", database, user)
        if not (found := workspace.call(*command, accept=(0, _NOT_FOUND))):
            continue
        if database == "group":
            raise DriverError(
                f"'{user}' is a group of the LDAP directory. A rule must name one user, because "
                "its access key is that user's password."
            )
        if (name := found.partition(":")[0]) in ("root", "nobody") or name != user:
            raise DriverError(f"The LDAP user '{name}' cannot be admitted as '{user}'.")
        return name
    raise DriverError(f"The LDAP directory has no user named '{user}', or cannot be reached.")


def _urls(service: SecurityService) -> list[str]:
    return [
        each if "://" in each else f"ldap://{each}" for each in security_settings.servers(service)
    ]
