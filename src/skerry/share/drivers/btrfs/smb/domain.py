"""What membership of a Windows domain changes in a share server's smbd."""

from pathlib import Path

from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.security import active_directory
from skerry.share.drivers.btrfs.security.workspace import Workspace
from skerry.share.drivers.joining import ACTIVE_DIRECTORY
from skerry.share.drivers.ledger.records import Entry

# Samba 4.17 keeps a Windows ACL only in `security.NTACL`, which cannot be written without this.
OPTIONS = ("--cap-add", "CAP_SYS_ADMIN")
# smbd keeps its capabilities while it acts as a user. So the Windows ACL alone decides, also for
# files that came from a machine with other uids.
COMMAND_PREFIX = ("setpriv", "--securebits", "+no_setuid_fixup")

_WINDOWS_ACLS = {
    "acl_xattr:ignore system acls": "yes",
    "acl_xattr:default acl style": "everyone",  # For a file without an ACL, the rules decide.
}


def global_settings(local: LocalServer) -> dict[str, str]:
    if not local.record.windows_domain:
        return {}
    return {**active_directory.member_settings(local), **_WINDOWS_ACLS}


def settings(local: LocalServer, entry: Entry) -> dict[str, str]:
    return {"vfs objects": "acl_xattr", "force user": ""} if local.record.windows_domain else {}


def binds(local: LocalServer, directory: Path) -> dict[Path, Path]:
    """Give smbd the computer account's password, which winbindd changes from time to time."""
    # Samba names these sockets by process id, and each sandbox counts from 1.
    (messages := directory / "messages").mkdir(mode=0o700, exist_ok=True)
    private = Workspace.of(local, ACTIVE_DIRECTORY).private
    return {Path("/run/private"): private, Path("/run/private/msg.sock"): messages}
