"""How access rules are shown."""

from skerry.core.fields import Json
from skerry.identity.tables import AccessRule


def rule_view(record: AccessRule) -> Json:
    return {key: getattr(record, key) for key in ("id", "service", "method", "path")}
