"""A share server's NFS principal in a Kerberos realm, made through kadmin or Active Directory."""

from contextlib import AbstractContextManager
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host.requirements import Program
from skerry.share.drivers import security_settings
from skerry.share.drivers.btrfs.security import active_directory
from skerry.share.drivers.btrfs.security.workspace import TIMED_OUT, Etc, Workspace, explaining
from skerry.share.drivers.joining import SecurityService

REQUIREMENTS = (Program("kadmin", "krb5-user"),)

_FOR_WINDOWS = "For a Windows domain, the share network needs an active_directory service too."


def etc(workspace: Workspace, service: SecurityService) -> Etc:
    realm, kdcs = security_settings.realm(service).upper(), security_settings.servers(service)
    servers = [f"kdc = {each}" for each in kdcs]
    servers += [f"admin_server = {security_settings.host_of(each)}" for each in kdcs]
    defaults = [f"default_realm = {realm}", "dns_canonicalize_hostname = false"]
    return {"krb5.conf": ["[libdefaults]", *defaults, "[realms]", f"{realm} = {{", *servers, "}"]}


def verify(workspace: Workspace, service: SecurityService) -> None:
    """Sign in as the service's user."""
    if _is_windows_domain(workspace, service):
        workspace.configure(service, active_directory.etc(workspace, service))
        active_directory.verify(workspace, service)
    elif not service.server:  # kadmin does not look for its server in DNS.
        raise DriverError(f"The kerberos security service has no 'server'. {_FOR_WINDOWS}")
    else:
        with _explaining(service):
            _kadmin(workspace, service, "get_privs")


def enrol(workspace: Workspace, service: SecurityService) -> None:
    """Make the principal, and fetch its keys. A principal that exists gets new ones."""
    principal = _principal(workspace, service)
    if _is_windows_domain(workspace, service):
        keys = active_directory.keytab_with(workspace.local, service, principal)
        files.write(keytab(workspace), keys.read_bytes())
        return
    keytab(workspace).unlink(missing_ok=True)
    with _explaining(service):
        _kadmin(workspace, service, "add_principal", "-randkey", principal, unless="already exists")
        _kadmin(workspace, service, "ktadd", "-k", "/etc/krb5.keytab", principal)


def withdraw(workspace: Workspace, service: SecurityService) -> None:
    if not _is_windows_domain(workspace, service):  # There it goes with the computer account.
        command = ("delete_principal", "-force", _principal(workspace, service))
        with _explaining(service):
            _kadmin(workspace, service, *command, unless="does not exist")


def keytab(workspace: Workspace) -> Path:
    return workspace.etc / "krb5.keytab"


def _is_windows_domain(workspace: Workspace, service: SecurityService) -> bool:
    return workspace.local.record.windows_domain == security_settings.realm(service)


def _principal(workspace: Workspace, service: SecurityService) -> str:
    return f"nfs/{workspace.local.record.host_name}.{security_settings.realm(service)}"


def _kadmin(
    workspace: Workspace, service: SecurityService, *request: str, unless: str | None = None
) -> None:
    """Make a request. A failure is none if its text has `unless`."""
    try:
        workspace.call("kadmin", "-p", str(service.user), *request, stdin=f"{service.password}\n")
    except DriverError as error:
        if unless is None or unless not in str(error):
            raise


def _explaining(service: SecurityService) -> AbstractContextManager[None]:
    realm, user = security_settings.realm(service).upper(), service.user
    where = f" at {service.server}"
    causes = {
        "Clock skew": f"This machine's clock differs from that of {realm}.",
        "Incorrect password|Preauthentication failed|Client .* not found": (
            f"The realm {realm} refused the sign-in of {user}: wrong password or principal."
        ),
        "requires .* privilege": f"The principal {user} may not manage principals in {realm}.",
        f"Cannot (contact|find|resolve)|temporarily unavailable|{TIMED_OUT}": (
            f"The KDC of {realm}{where} cannot be reached from the share network."
        ),
        "Communication failure": (
            f"The kadmin server of {realm}{where} cannot be reached from the share network. "
            f"{_FOR_WINDOWS}"
        ),
    }
    return explaining(causes, f"The realm {realm} could not be used.")
