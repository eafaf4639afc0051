"""Times as the services write them."""

from datetime import datetime


def to_second(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds") + "Z"


def to_microsecond(moment: datetime) -> str:
    """Cinder's and Manila's form, which names no zone."""
    return moment.isoformat(timespec="microseconds")
