"""Changing the administrator's password in a guest that runs, through its agent."""

import base64
from contextlib import suppress

from skerry.compute import actions, guests, hardware, history
from skerry.compute.actions import ComputeContext
from skerry.compute.tables import MAIN, SERVERS
from skerry.core.context import Context
from skerry.core.errors import Conflict, DriverError, retold


def change(ctx: ComputeContext, server_id: str, password: str) -> None:
    with ctx.service.db.read() as tx:  # The request's own would hold the write lock while it waits.
        server = actions.unlocked(Context(ctx.service, tx, ctx.caller), server_id)
        actions.require_state(server, "active")
        guest = guests.get(tx, server.id, MAIN)
    if not hardware.devices_of(guest).guest_agent:
        raise Conflict(
            f"Server {server.id} has no guest agent: its image lacked hw_qemu_guest_agent=yes."
        )
    usual = "Administrator" if guest.hardware_properties.get("os_type") == "windows" else "root"
    user = guest.hardware_properties.get("os_admin_user", usual)
    with retold(DriverError, Conflict):
        ctx.service.hypervisor(guest.host).set_password(guest.id, user, password)
    encrypted = _encrypted(password, server.public_key or "")
    server = SERVERS.update(ctx.tx, SERVERS.get(ctx.tx, server.id), encrypted_password=encrypted)
    history.note_action(ctx.tx, ctx.caller, server, "changePassword")


def _encrypted(password: str, public_key: str) -> str | None:
    """Return what `os-server-password` shows, which only an RSA key's owner can read."""
    from cryptography.exceptions import UnsupportedAlgorithm  # Slow to import.
    from cryptography.hazmat.primitives.asymmetric import padding, rsa
    from cryptography.hazmat.primitives.serialization import load_ssh_public_key

    with suppress(ValueError, UnsupportedAlgorithm):  # No such key, or one too short for this.
        if isinstance(key := load_ssh_public_key(public_key.encode()), rsa.RSAPublicKey):
            return base64.b64encode(key.encrypt(password.encode(), padding.PKCS1v15())).decode()
    return None
