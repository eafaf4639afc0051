"""The key and certificate that all nodes share. Whoever can read the database has them."""

from datetime import datetime

from skerry.cluster.tables import KEYS, Key
from skerry.core.database import Transaction


def provide(tx: Transaction) -> bytes:
    return (KEYS.first(tx) or KEYS.insert(tx, Key(pem=_generate()))).pem.encode()


def _generate() -> str:
    from cryptography import x509  # Slow to import.
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key, name = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=Skerry node")
    always = datetime(2000, 1, 1), datetime(9999, 1, 1)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), *always
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    return (private + builder.sign(key, None).public_bytes(pem)).decode()
