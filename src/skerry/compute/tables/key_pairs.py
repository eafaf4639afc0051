"""The rows of key pairs."""

from skerry.core.table import Record, Table


class KeyPair(Record, frozen=True, kw_only=True):
    user_id: str
    name: str
    type: str = "ssh"  # Or "x509", whose public key is a certificate.
    public_key: str
    fingerprint: str


KEY_PAIRS = Table("key_pairs", KeyPair, "key pair", unique=[("user_id", "name")])
