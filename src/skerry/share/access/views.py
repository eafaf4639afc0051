"""Access rules as JSON."""

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, timestamps
from skerry.share.tables import AccessRule


def rule_view(call: ShareCall, rule: AccessRule) -> Json:
    former_state = "new" if rule.status.startswith("queued") else rule.status
    return {
        "id": rule.id,
        "access_type": rule.access_type,
        "access_to": rule.access_to,
        "access_level": rule.access_level,
        "state": rule.status if call.at_least(mv.ACCESS_RULE_STATES) else former_state,
        **call.versioned(since=mv.ACCESS_KEY, access_key=call.secret(rule.access_key)),
        **call.versioned(since=mv.ACCESS_RULE_TIMES, **timestamps(rule)),
        **call.versioned(since=mv.ACCESS_RULES_API, metadata=rule.metadata),
    }


def snapshot_rule_view(call: ShareCall, rule: AccessRule) -> Json:
    view = {"id": rule.id, "access_type": rule.access_type, "access_to": rule.access_to}
    key = call.secret(rule.access_key)
    return view | {"state": rule.status} | ({"access_key": key} if key else {})
