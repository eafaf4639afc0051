"""Membership of a Windows domain, through Samba's `net` and winbindd."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from skerry.core.errors import DriverError
from skerry.host.requirements import Library, Program
from skerry.share.drivers import security_settings
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.security.workspace import TIMED_OUT, Etc, Workspace, explaining
from skerry.share.drivers.joining import ACTIVE_DIRECTORY, KERBEROS, SecurityService

DAEMON = "winbindd"
REQUIREMENTS = (
    Program(DAEMON, "winbind"),
    Library("lib*/*/libnss_winbind.so.2", "libnss-winbind"),
    Library("lib*/*/samba/vfs/acl_xattr.so", "samba-vfs-modules"),
)

_CONFIG = "samba/smb.conf"
_DIRECTORIES = {
    "private dir": "/run/private",
    **dict.fromkeys(("lock directory", "cache directory", "pid directory"), "/run"),
    "ncalrpc dir": "/run/ncalrpc",
}
# A domain user's uid is this plus their RID, and so the same on every share server. The ids of the
# server's own users end below both ranges.
_DOMAIN_IDS, _OTHER_IDS = "1000000000-2100000000", "900000000-999999999"
_BY_DNS = "0x40020001"  # The flags DS_RETURN_DNS_NAME, DS_IS_DNS_NAME and DS_FORCE_REDISCOVERY.
_USERS_AND_GROUPS = ("SID_USER", "SID_DOM_GROUP", "SID_ALIAS")


def etc(workspace: Workspace, service: SecurityService) -> Etc:
    """Return the configuration. Until the server has joined, a controller is asked for a part."""
    controllers = _controllers(workspace.local, service)
    if workgroup := _workgroup(Workspace.of(workspace.local, ACTIVE_DIRECTORY)):
        return _etc(workspace, service, workgroup, controllers)
    with Workspace.temporary(workspace.local) as trial, _explaining(service):
        trial.configure(service, _etc(trial, service, "UNKNOWN", controllers))
        printed = _net(trial, service, "lookup")
    named = dict(re.findall(r"(?m)^(Domain|Pre-Win2k Domain):\s*(.*)$", printed))
    if (found := named.get("Domain", "").lower()) != (realm := security_settings.realm(service)):
        raise DriverError(f"The domain controller is one of {found!r}, and not of {realm}.")
    if not re.fullmatch(r"[\w.&-]{1,15}", workgroup := named.get("Pre-Win2k Domain", "")):
        raise DriverError(f"Samba cannot use the domain's short name, {workgroup!r}.")
    return _etc(workspace, service, workgroup, controllers)


def verify(workspace: Workspace, service: SecurityService) -> None:
    """Sign in as the service's user."""
    with _explaining(service):
        _net(workspace, service, "search", "(cn=Computers)", "dn")


def enrol(workspace: Workspace, service: SecurityService) -> None:
    """Make the computer account and its DNS record. An account that exists gets a new password."""
    unit = [f"createcomputer={service.ou}"] if service.ou else []
    with _explaining(service):
        _net(workspace, service, "join", *unit)


def withdraw(workspace: Workspace, service: SecurityService) -> None:
    with _explaining(service):
        verify(workspace, service)
        with suppress(DriverError):  # A DNS server may take no updates, and then has no record.
            _net(workspace, service, "dns", "unregister", _dns_name(workspace, service))
        account = f"(sAMAccountName={workspace.local.record.host_name}$)"
        if "distinguishedName:" in _net(workspace, service, "search", account, "distinguishedName"):
            _net(workspace, service, "leave")


def start(workspace: Workspace) -> None:
    command = [
        DAEMON,
        "--foreground",
        "--no-process-group",
        "--debug-stdout",
        "--log-basename=/run",
    ]
    if KERBEROS in workspace.local.record.memberships:  # Ganesha has a copy of the present keys.
        command.append("--option=machine password timeout=0")
    workspace.launch(command, "winbindd_privileged/pipe")


def keytab_with(local: LocalServer, service: SecurityService, principal: str) -> Path:
    """Give the computer account a service principal, and return a file with its keys."""
    workspace = Workspace.of(local, ACTIVE_DIRECTORY)
    with _explaining(service):
        if principal.lower() not in _net(workspace, service, "setspn", "list").lower():
            _net(workspace, service, "setspn", "add", principal)
        method = "--option=kerberos method=secrets and keytab"
        _net(workspace, service, "keytab", "create", method)
    return workspace.etc / "krb5.keytab"


def sid_of(local: LocalServer, name: str) -> str:
    """Return the SID of a user or a group of the domain."""
    workspace = Workspace.of(local, ACTIVE_DIRECTORY)
    realm = local.record.memberships[ACTIVE_DIRECTORY].realm
    start(workspace)
    wanted = [name] if "@" in name else []  # A user's principal name, which a group has not.
    if "@" not in (short := re.sub(rf"(?i)@{re.escape(realm)}$", "", name)):
        wanted.append(f"{_workgroup(workspace)}\\{short}")
    with explaining({}, f"No domain controller of {realm} can be reached, to look up '{name}'."):
        for each in wanted:
            printed = workspace.call("wbinfo", f"--name-to-sid={each}", accept=(0, 1))
            if (found := re.match(r"(S-[\d-]+) (\w+)", printed)) and found[2] in _USERS_AND_GROUPS:
                return found[1]
        workspace.call("wbinfo", "--ping-dc")
    raise DriverError(f"The domain {realm} has no user or group named '{name}'.")


def member_settings(local: LocalServer) -> Mapping[str, str]:
    """Return the global settings that make an smbd a member of the server's domain."""
    realm = local.record.memberships[ACTIVE_DIRECTORY].realm
    return _member_settings(local, realm, _workgroup(Workspace.of(local, ACTIVE_DIRECTORY)) or "")


def _member_settings(local: LocalServer, realm: str, workgroup: str) -> dict[str, str]:
    return {
        "server role": "member server",
        "security": "ads",
        "realm": realm.upper(),
        "workgroup": workgroup,
        "netbios name": local.record.host_name.upper(),
        "disable netbios": "yes",
        "state directory": "/run/samba",  # smbd and winbindd must agree on the built-in groups.
        "winbind use default domain": "yes",  # A Kerberos principal is looked up without its realm.
        "idmap config * : backend": "tdb",
        "idmap config * : range": _OTHER_IDS,
        f"idmap config {workgroup} : backend": "rid",
        f"idmap config {workgroup} : range": _DOMAIN_IDS,
    }


def _controllers(local: LocalServer, service: SecurityService) -> list[str]:
    """Return the domain controllers to use, in order. "*" is any that DNS names."""
    if not (site := service.default_ad_site):
        return [each.strip("[]") for each in security_settings.servers(service)] or ["*"]
    realm = security_settings.realm(service)
    with Workspace.temporary(local) as trial, _explaining(service):
        trial.configure(service, _etc(trial, service, "UNKNOWN", ["*"]))
        printed = trial.call("net", "lookup", "dsgetdcname", realm, _BY_DNS, site)
    found = dict(re.findall(r"(?m)^\s*(dc_address|dc_site_name)\s*: '\\*([\w.:-]+)'$", printed))
    # If the site has no controller, Samba answers with one of another site.
    if found.get("dc_site_name", "").lower() != site.lower() or "dc_address" not in found:
        raise DriverError(f"The domain {realm} has no domain controller in the site '{site}'.")
    return [found["dc_address"], "*"]


def _etc(
    workspace: Workspace, service: SecurityService, workgroup: str, controllers: list[str]
) -> Etc:
    record, realm = workspace.local.record, security_settings.realm(service)
    settings = _member_settings(workspace.local, realm, workgroup) | _DIRECTORIES
    settings |= {"password server": " ".join(controllers), "enable core files": "no"}
    # This keeps winbindd's cache, without which it maps no ids if it starts before the controller.
    settings["winbind offline logon"] = "yes"
    names = f"{_dns_name(workspace, service)} {record.host_name}"
    return {
        _CONFIG: ["[global]", *(f"{key} = {value}" for key, value in settings.items())],
        "hosts": [f"{ip} {names}" for ip in record.interface.ips],
        "krb5.conf": ["[libdefaults]", f"default_realm = {realm.upper()}"],
    }


def _workgroup(workspace: Workspace) -> str | None:
    """Return the domain's short name, if the server has joined it."""
    if ACTIVE_DIRECTORY not in workspace.local.record.memberships:
        return None
    try:
        return str(re.findall(r"(?m)^workgroup = (.*)$", (workspace.etc / _CONFIG).read_text())[0])
    except (OSError, IndexError):
        raise DriverError("The share server has lost the files of its domain account.") from None


def _dns_name(workspace: Workspace, service: SecurityService) -> str:
    return f"{workspace.local.record.host_name}.{security_settings.realm(service)}"


def _net(workspace: Workspace, service: SecurityService, *arguments: str) -> str:
    command = ("net", "ads", *arguments, f"--user={service.user}")
    return workspace.call(*command, environment={"PASSWD": str(service.password)})


def _explaining(service: SecurityService) -> AbstractContextManager[None]:
    realm, user = security_settings.realm(service), service.user
    asked = ", ".join(security_settings.name_servers(service))
    where = f" at {service.server}" if service.server else ""
    causes = {
        "(?i)clock skew|TIME_DIFFERENCE": f"This machine's clock differs from that of {realm}.",
        "ACCOUNT_(LOCKED|DISABLED|EXPIRED)|PASSWORD_(EXPIRED|MUST)|revoked|has expired": (
            f"The account {user} of {realm} is locked, disabled or expired."
        ),
        "(?i)LOGON_FAILURE|logon is invalid|Preauthentication|Invalid credentials|not found in K": (
            f"The domain {realm} refused the sign-in of {user}: wrong password or user name."
        ),
        "(?i)ACCESS_DENIED|access (is )?denied|Insufficient (access|quota)": (
            f"The user {user} may not manage computer accounts in {realm}."
        ),
        "precreate account in ou": f"The domain {realm} has no OU '{service.ou}'.",
        f"(?i)no logon servers|find (the cldap server|DC)|unreachable|contact|{TIMED_OUT}": (
            f"No domain controller of {realm}{where} can be reached from the share network, with "
            f"the DNS server {asked}."
        ),
    }
    return explaining(causes, f"The domain {realm} could not be used.")
