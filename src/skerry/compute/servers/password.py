"""The administrator's password in a guest: generating it, changing it and clearing its copy."""

import base64
import secrets
from contextlib import suppress

from msgspec import field

from skerry.compute.api_common import Body
from skerry.compute.guests.lookup import get_guest
from skerry.compute.hardware.properties import devices_of
from skerry.compute.instance_actions.records import record_completed_action
from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.servers.lookup import require_state
from skerry.compute.service import ComputeContext
from skerry.compute.tables import MAIN, SERVERS, Guest
from skerry.core.errors import Conflict, DriverError, translate_error
from skerry.core.fields import Text


class NewPassword(Body):
    admin_password: Text = field(name="adminPass")


def generate_password() -> str:
    return secrets.token_urlsafe(9)


def change_server_password(ctx: ComputeContext, server_id: str, password: str) -> None:
    """Change the password through the guest's agent. The reply waits for the agent."""
    server = get_unlocked_server(ctx, server_id)
    require_state(server, "active")
    guest = get_guest(ctx.tx, server.id, MAIN)
    if not devices_of(guest).guest_agent:
        raise Conflict(
            f"Server {server.id} has no guest agent: its image lacked hw_qemu_guest_agent=yes."
        )

    def work() -> None:
        with translate_error(DriverError, Conflict):
            ctx.service.hypervisor(guest.host).set_password(guest.id, _admin_user(guest), password)
        encrypted = _encrypt(password, server.public_key or "")
        with ctx.service.db.write() as tx:
            changed = SERVERS.update(tx, SERVERS.get(tx, server.id), encrypted_password=encrypted)
            record_completed_action(tx, ctx.caller, changed, "changePassword")

    ctx.tx.follow_ups.append(work)


def clear_server_password(ctx: ComputeContext, server_id: str) -> None:
    SERVERS.update(ctx.tx, ctx.owned(SERVERS, server_id), encrypted_password=None)


def _admin_user(guest: Guest) -> str:
    usual = "Administrator" if guest.hardware_properties.get("os_type") == "windows" else "root"
    return guest.hardware_properties.get("os_admin_user", usual)


def _encrypt(password: str, public_key: str) -> str | None:
    """Encrypt the password for `os-server-password`. That needs the server to have an RSA key."""
    from cryptography.exceptions import UnsupportedAlgorithm  # Slow to import.
    from cryptography.hazmat.primitives.asymmetric import padding, rsa
    from cryptography.hazmat.primitives.serialization import load_ssh_public_key

    with suppress(ValueError, UnsupportedAlgorithm):  # No such key, or one too short for this.
        if isinstance(key := load_ssh_public_key(public_key.encode()), rsa.RSAPublicKey):
            return base64.b64encode(key.encrypt(password.encode(), padding.PKCS1v15())).decode()
    return None
