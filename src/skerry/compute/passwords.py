"""Changing the administrator's password in a guest that runs, through its agent."""

import base64
from contextlib import suppress

from skerry.compute import actions, guests, hardware, history
from skerry.compute.actions import ComputeContext
from skerry.compute.tables import MAIN, SERVERS, Guest
from skerry.core.errors import Conflict, DriverError, translate_error


def change(ctx: ComputeContext, server_id: str, password: str) -> None:
    """Admit the request. The reply waits for the guest's agent."""
    server = actions.unlocked(ctx, server_id)
    actions.require_state(server, "active")
    guest = guests.get(ctx.tx, server.id, MAIN)
    if not hardware.devices_of(guest).guest_agent:
        raise Conflict(
            f"Server {server.id} has no guest agent: its image lacked hw_qemu_guest_agent=yes."
        )

    def work() -> None:
        with translate_error(DriverError, Conflict):
            ctx.service.hypervisor(guest.host).set_password(guest.id, _user(guest), password)
        encrypted = _encrypted(password, server.public_key or "")
        with ctx.service.db.write() as tx:
            changed = SERVERS.update(tx, SERVERS.get(tx, server.id), encrypted_password=encrypted)
            history.note_action(tx, ctx.caller, changed, "changePassword")

    ctx.tx.follow_ups.append(work)


def _user(guest: Guest) -> str:
    usual = "Administrator" if guest.hardware_properties.get("os_type") == "windows" else "root"
    return guest.hardware_properties.get("os_admin_user", usual)


def _encrypted(password: str, public_key: str) -> str | None:
    """Return what `os-server-password` shows, which only an RSA key's owner can read."""
    from cryptography.exceptions import UnsupportedAlgorithm  # Slow to import.
    from cryptography.hazmat.primitives.asymmetric import padding, rsa
    from cryptography.hazmat.primitives.serialization import load_ssh_public_key

    with suppress(ValueError, UnsupportedAlgorithm):  # No such key, or one too short for this.
        if isinstance(key := load_ssh_public_key(public_key.encode()), rsa.RSAPublicKey):
            return base64.b64encode(key.encrypt(password.encode(), padding.PKCS1v15())).decode()
    return None
