"""The short-lived tokens that each open one console of one server."""

from datetime import timedelta
from typing import cast

from skerry.compute.consoles.connect import Console, get_console_guest
from skerry.compute.consoles.novnc import require_novnc
from skerry.compute.drivers.protocol import ConsoleKind
from skerry.compute.hardware.properties import devices_of
from skerry.compute.service import ComputeContext, ComputeService
from skerry.compute.tables import CONSOLE_TOKENS, SERVERS, ConsoleToken
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, Unauthenticated
from skerry.identity.tokens.lookup import new_secret, token_id_of

_NOT_VALID = "The console token is unknown or has expired, or its server was deleted."


def create_token(ctx: ComputeContext, server_id: str, kind: ConsoleKind) -> str:
    """Return the secret that opens a console of a server that the caller may use."""
    service, server = ctx.service, ctx.owned(SERVERS, server_id)
    guest = get_console_guest(ctx.tx, server)
    service.hypervisor(guest.host)  # It raises if the host is down.
    if kind == "vnc" and devices_of(guest).video_model is None:
        raise Invalid(f"Server {server.id} has no video device. Use its serial console.")
    # A client's test suite may ask a simulated cloud for a URL, and needs no viewer for that.
    if kind == "vnc" and not service.cluster.own.simulated:
        require_novnc(service.settings.console)
    return _issue_token(ctx.tx, server.id, kind, service.settings.console.token_ttl)


def authenticate_token(service: ComputeService, secret: str) -> Console:
    with service.db.read() as tx:
        return console_of_token(tx, secret)


def console_of_token(tx: Transaction, secret: str) -> Console:
    token = _get_token(tx, secret)
    server = SERVERS.find(tx, token.server_id)
    if server is None or server.status == "deleting":
        raise Unauthenticated(_NOT_VALID)
    return Console(server.id, cast("ConsoleKind", token.kind))


def _issue_token(tx: Transaction, server_id: str, kind: str, seconds: int) -> str:
    """Store a new token, and return its secret."""
    CONSOLE_TOKENS.delete_all(tx, CONSOLE_TOKENS.c.expires_at <= tx.now)
    secret, token_id = new_secret()
    expires_at = tx.now + timedelta(seconds=seconds)
    token = ConsoleToken(id=token_id, server_id=server_id, kind=kind, expires_at=expires_at)
    CONSOLE_TOKENS.insert(tx, token)
    return secret


def _get_token(tx: Transaction, secret: str) -> ConsoleToken:
    token = CONSOLE_TOKENS.find(tx, token_id_of(secret))
    if token is None or token.expires_at <= tx.now:
        raise Unauthenticated(_NOT_VALID)
    return token
