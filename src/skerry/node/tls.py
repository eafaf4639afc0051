"""The certificate and the key that Skerry serves with."""

import logging
import ssl
from pathlib import Path
from typing import NamedTuple, NoReturn

from skerry.core.errors import Invalid
from skerry.node.settings import Settings

log = logging.getLogger(__name__)


class Tls(NamedTuple):
    certificate: Path
    key: Path


def load(settings: Settings) -> Tls | None:
    """Load and check the pair now, because the server would fail later with a vaguer error."""
    if not (settings.tls_cert or settings.tls_key):
        return None
    if not (settings.tls_cert and settings.tls_key):
        raise Invalid("TLS needs both --tls-cert and --tls-key.")
    pair = Tls(_resolved(settings.tls_cert), _resolved(settings.tls_key))

    def refuse_passphrase() -> NoReturn:
        raise Invalid(f"The key {pair.key} has a passphrase. Store it without one, with mode 0600.")

    for path in pair:
        path.open("rb").close()  # The error of `ssl` would not name the file.
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(*pair, refuse_passphrase)
    except ssl.SSLError as error:
        mismatch = error.reason in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED")
        problem = "do not belong together" if mismatch else "are not a certificate and a key in PEM"
        raise Invalid(f"{pair.certificate} and {pair.key} {problem}.") from None
    if pair.key.stat().st_mode & 0o007:
        log.warning("Every user of this machine can read the key %s.", pair.key)
    return pair


def own_authority(settings: Settings) -> Path | None:
    """Return the certificate file if it holds its own root, so that clients can verify by it."""
    if not settings.tls_cert:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(path := _resolved(settings.tls_cert))
    is_root = (each["subject"] == each["issuer"] for each in context.get_ca_certs())
    return path if any(is_root) else None


def _resolved(text: str) -> Path:
    return Path(text).expanduser().absolute()  # A link stays one, for a certificate's renewal.
