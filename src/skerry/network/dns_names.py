"""Parsing the DNS names that users write."""

import re

from skerry.core.errors import Invalid

# Clients look these up unasked and trust the answer, so no port may take them.
RESERVED = {"localhost", "wpad", "isatap"}

_LABEL = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", re.ASCII | re.IGNORECASE)
_LONGEST_NAME = 253
_LONGEST_DOMAIN = _LONGEST_NAME - 64  # A host name must still fit before it.


def parse_domain(text: str, field: str, longest: int = _LONGEST_DOMAIN) -> str:
    """Return a domain in lower case, without its final dot."""
    name = text.removesuffix(".")
    if not all(map(_LABEL.fullmatch, name.split("."))) or len(name) > longest:
        raise Invalid(
            f"'{text}' in '{field}' is not a DNS name. It takes up to {longest} "
            "characters, in labels of up to 63 letters, digits and inner hyphens."
        )
    return name.lower()


def parse_host_name(text: str, domain: str) -> str:
    """Check a port's `dns_name`, which may end in its network's domain."""
    host, _, rest = parse_domain(text, "dns_name", _LONGEST_NAME).partition(".")
    if rest not in ("", domain):
        raise Invalid(f"'dns_name' must be one label, or one that is followed by {domain}.")
    if host in RESERVED or re.fullmatch(r"host(-[0-9]+){4}", host):
        raise Invalid(f"The 'dns_name' {host} is reserved.")
    return text.lower()
