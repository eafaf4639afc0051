"""A back end as a row of OpenStack's service lists."""

from datetime import datetime

from skerry.core.backend import Backend
from skerry.core.fields import Json
from skerry.http.times import to_microsecond


def service_state(backend: Backend[object], now: datetime) -> Json:
    return {
        "status": "enabled",
        "state": "down" if backend.outage else "up",
        "disabled_reason": backend.outage,
        "updated_at": to_microsecond(now),
    }
