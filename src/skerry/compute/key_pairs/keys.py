"""Generating a key pair, and taking the fingerprint of a public key.

`cryptography` is slow to import, so each function imports what it needs.
"""

import base64
import hashlib
from datetime import UTC, datetime, timedelta
from typing import Literal

from skerry.core.errors import Invalid

KeyType = Literal["ssh", "x509"]

_CERTIFICATE_LIFE = timedelta(days=3650)
# Windows finds the account in this extension, a user principal name, which is a UTF8String in DER.
_PRINCIPAL_OID, _UTF8_STRING = "1.3.6.1.4.1.311.20.2.3", 0x0C


def generate(kind: KeyType, user_id: str) -> tuple[str, str]:
    """Return a new public key, or a certificate for WinRM, and the private key."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    private = key.private_bytes(
        forms.Encoding.PEM, forms.PrivateFormat.TraditionalOpenSSL, forms.NoEncryption()
    )
    if kind == "ssh":
        public = key.public_key().public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH)
        return f"{public.decode()} Generated-by-Skerry", private.decode()
    name, now = x509.Name([x509.NameAttribute(x509.OID_COMMON_NAME, user_id)]), datetime.now(UTC)
    principal = f"{user_id}@localhost".encode()
    account = x509.OtherName(
        x509.ObjectIdentifier(_PRINCIPAL_OID), bytes([_UTF8_STRING, len(principal)]) + principal
    )
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now)
        .not_valid_after(now + _CERTIFICATE_LIFE)
        .add_extension(x509.ExtendedKeyUsage([x509.OID_CLIENT_AUTH]), critical=False)
        .add_extension(x509.SubjectAlternativeName([account]), critical=False)
        .sign(key, hashes.SHA256())
    )
    return certificate.public_bytes(forms.Encoding.PEM).decode(), private.decode()


def fingerprint(kind: KeyType, public_key: str) -> str:
    return _of_ssh_key(public_key) if kind == "ssh" else _of_certificate(public_key)


def _of_ssh_key(public_key: str) -> str:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_ssh_public_key

    try:
        load_ssh_public_key(public_key.strip().encode())
        blob = base64.b64decode(public_key.split()[1])
    except (UnsupportedAlgorithm, ValueError):
        raise Invalid("'public_key' must be a line of an OpenSSH public key file.") from None
    return hashlib.md5(blob, usedforsecurity=False).digest().hex(":")


def _of_certificate(public_key: str) -> str:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes

    try:
        certificate = x509.load_pem_x509_certificate(public_key.encode())
    except (ValueError, x509.InvalidVersion):
        raise Invalid("'public_key' must be an X.509 certificate in PEM form.") from None
    return certificate.fingerprint(hashes.SHA1()).hex(":")
