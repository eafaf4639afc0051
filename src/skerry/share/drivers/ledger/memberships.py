"""Recording which security services a share server has joined, and which changes it allows."""

from skerry.core.errors import Refusal
from skerry.share.drivers import security_settings
from skerry.share.drivers.joining import ACTIVE_DIRECTORY, LDAP, SecurityService
from skerry.share.drivers.ledger.records import Membership, ServerRecord
from skerry.share.drivers.protocol import ExportPaths


def membership_for(record: ServerRecord, service: SecurityService) -> Membership:
    """Return what to record for a service. Refuse one that would shut the server's users out."""
    security_settings.validate(service)
    if service.type == LDAP:
        return Membership()
    wanted = Membership(security_settings.realm(service), service.ou or None)
    held = record.memberships.get(service.type, wanted)
    if held.realm != wanted.realm:
        raise Refusal(
            f"The share server is in {held.realm}, and cannot move to {wanted.realm} with its "
            "files. Migrate the shares to another share network."
        )
    if held.ou != wanted.ou:
        raise Refusal("The 'ou' cannot change. Move the computer account in the domain itself.")
    if service.type == ACTIVE_DIRECTORY and record.passwords:
        raise Refusal(
            "In a domain, rules name the domain's users. First revoke the rules for the share "
            f"server's own users: {', '.join(sorted(record.passwords))}."
        )
    return wanted


def export_paths(record: ServerRecord) -> ExportPaths:
    managed = (entry for entry in record.entries if entry.owner_id)
    return {str(entry.owner_id): record.as_export_info(entry).export_paths for entry in managed}
