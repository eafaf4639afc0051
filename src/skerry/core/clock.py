"""The clock. Code asks it for the time, so that tests can replace it."""

from datetime import UTC, datetime

from skerry.core.errors import Invalid


class Clock:
    def now(self) -> datetime:
        """Return UTC with no zone attached, which is how both databases store it."""
        return datetime.now(UTC).replace(tzinfo=None)


def as_utc(text: str) -> datetime:
    """Parse a time that a user wrote, and return it as UTC with no zone attached."""
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (OverflowError, ValueError):
        raise Invalid(f"'{text}' is not a time in ISO 8601 form.") from None
