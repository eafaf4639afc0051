"""The btrfs driver's calls for security services."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from skerry.core import files
from skerry.core.errors import DriverError, Refusal
from skerry.host import daemons, namespaces
from skerry.host.requirements import Requirement, blockers
from skerry.share.drivers.btrfs.file_servers import start_file_servers
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs import ganesha
from skerry.share.drivers.btrfs.nfs import security as nfs_security
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.security import active_directory, kerberos, ldap, lookup_daemons
from skerry.share.drivers.btrfs.security.workspace import Etc, Workspace, stored_memberships
from skerry.share.drivers.btrfs.servers import BtrfsServers
from skerry.share.drivers.btrfs.smb import samba
from skerry.share.drivers.joining import (
    ACTIVE_DIRECTORY,
    KERBEROS,
    LDAP,
    SecurityService,
)
from skerry.share.drivers.ledger.memberships import export_paths, membership_for
from skerry.share.drivers.ledger.records import Membership
from skerry.share.drivers.protocol import ExportPaths, Server


class _Kind(Protocol):
    """The module for one type of security service."""

    @property
    def REQUIREMENTS(self) -> Sequence[Requirement]: ...  # noqa: N802

    def etc(self, workspace: Workspace, service: SecurityService) -> Etc: ...

    def verify(self, workspace: Workspace, service: SecurityService) -> None: ...

    def enrol(self, workspace: Workspace, service: SecurityService) -> None: ...

    def withdraw(self, workspace: Workspace, service: SecurityService) -> None: ...


_KINDS: dict[str, _Kind] = {ACTIVE_DIRECTORY: active_directory, KERBEROS: kerberos, LDAP: ldap}
# The programs that read at their start whether the server has a type of service.
_AFFECTED = {
    ACTIVE_DIRECTORY: (samba.PROGRAM, active_directory.DAEMON),
    KERBEROS: (ganesha.PROGRAM, active_directory.DAEMON),
    LDAP: (ganesha.PROGRAM, samba.PROGRAM, ldap.DAEMON),
}


class BtrfsJoining(BtrfsServers):
    """The password that makes and removes a server's account is never stored here."""

    def check_security_service(self, server: Server, service: SecurityService) -> None:
        with self._locked(server) as local:
            self._require_joinable(local, service)
        _verified_etc(local, service)

    def join(self, server: Server, service: SecurityService) -> ExportPaths:
        with self._locked(server) as local:
            membership = self._require_joinable(local, service)
            workspace, kind = Workspace.of(local, service.type), _KINDS[service.type]
            if service.type not in local.record.memberships:
                _enrol(workspace, service)
                self._switch(local, service.type, membership)
            elif not workspace.is_configured(service, kind.etc(workspace, service)):
                etc = _verified_etc(local, service)
                _stop(local, [lookup_daemons.PROGRAMS.get(service.type)])
                workspace.configure(service, etc)
            start_file_servers(local)
            return export_paths(local.record)

    def leave(self, server: Server, service: SecurityService) -> ExportPaths:
        with self._ledger.hold_if_present(server) as record:
            if record is None:
                return {}
            local = LocalServer(self._backend, record)
            workspace = Workspace.of(local, service.type)
            try:
                if service.type in record.memberships:
                    self._switch(local, service.type, None)
                    if namespaces.exists(record.namespace):
                        start_file_servers(local)
                if workspace.directory.exists():  # Also if a join was interrupted.
                    _KINDS[service.type].withdraw(workspace, service)
            except DriverError as error:
                raise DriverError(
                    f"The share server's account, {record.host_name}, is left in "
                    f"{service.domain}. Delete it there. {error}"
                ) from None
            finally:
                files.remove_tree(workspace.directory)
            return export_paths(record)

    def _require_joinable(self, local: LocalServer, service: SecurityService) -> Membership:
        membership = membership_for(local.record, service)
        is_built = local.record.namespace.startswith(self._backend.namespace_prefix)
        if local.record.foreign_samba or not is_built:
            raise Refusal("Skerry did not build this share server, so cannot change its sign-in.")
        require_programs(service.type)
        return membership

    def _switch(self, local: LocalServer, kind: str, membership: Membership | None) -> None:
        """Record a membership, or its end. The programs stop first, so that none can miss it."""
        _stop(local, _AFFECTED[kind])
        local.record.set_membership(kind, membership)
        if membership:
            stored_memberships(local).put(kind, membership)
        else:  # A start changes the configuration only of a member.
            stored_memberships(local).discard(kind)
            nfs_security.update(local, Ganesha(local).own_config)
        self._ledger.save(local.record)


def require_programs(kind: str) -> None:
    if missing := blockers(_KINDS[kind].REQUIREMENTS):
        lacks = "; ".join(f"{each.problem} ({each.remedy})" for each in missing)
        raise Refusal(f"The back end cannot use {kind} security services: {lacks}.")


def _verified_etc(local: LocalServer, service: SecurityService) -> Etc:
    """Return a service's configuration, once a trial has signed in with it."""
    kind = _KINDS[service.type]
    with Workspace.temporary(local) as trial:
        trial.configure(service, etc := kind.etc(trial, service))
        kind.verify(trial, service)
    return etc


def _enrol(workspace: Workspace, service: SecurityService) -> None:
    kind = _KINDS[service.type]
    workspace.configure(service, _verified_etc(workspace.local, service))
    try:
        kind.enrol(workspace, service)
    except DriverError:
        with suppress(DriverError):  # The first error is the one to report.
            kind.withdraw(workspace, service)
        files.remove_tree(workspace.directory)
        raise


def _stop(local: LocalServer, programs: Sequence[str | None]) -> None:
    daemons.terminate(filter(None, map(local.daemon, filter(None, programs))))
