"""Times as the services write them."""

from datetime import datetime

from msgspec import to_builtins


def to_second(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds") + "Z"


def to_microsecond(moment: datetime) -> str:
    """Cinder's and Manila's form, which names no zone."""
    text: str = to_builtins(moment)  # Several times quicker than `isoformat`, and lists have many.
    return text if moment.microsecond else f"{text}.000000"
