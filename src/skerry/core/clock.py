"""The time, as a collaborator that can be replaced."""

from datetime import UTC, datetime


class Clock:
    def now(self) -> datetime:
        """Return UTC with no zone attached, which is how both databases store it."""
        return datetime.now(UTC).replace(tzinfo=None)
