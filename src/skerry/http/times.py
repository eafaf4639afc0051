"""Formatting times for replies."""

from datetime import datetime

from msgspec import to_builtins


def to_second(moment: datetime) -> str:
    return to_microsecond(moment)[:-7] + "Z"


def to_microsecond(moment: datetime) -> str:
    """Format a time as Cinder and Manila do, with no zone."""
    text: str = to_builtins(moment)  # Several times quicker than `isoformat`, and lists have many.
    return text if moment.microsecond else f"{text}.000000"
