"""The settings of the identity service."""

from skerry.core.fields import Positive, Section


class IdentitySettings(Section, frozen=True):
    token_lifetime: Positive = 3600
    """Seconds for which a token is valid."""
