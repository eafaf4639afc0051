"""Access rules as JSON. Every view of a rule's client or key is made here, to honour its lock."""

from collections.abc import Iterator, Sequence

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.access.lookup import hidden_rules
from skerry.share.api_common import ShareCall, timestamps
from skerry.share.tables import AccessRule

_HIDDEN = "******"


def rule_reply(call: ShareCall, rule: AccessRule) -> Json:
    return {"access": rule_views(call, [rule])[0] | {"share_id": rule.share_id}}


def rule_views(call: ShareCall, rules: Sequence[AccessRule]) -> list[Json]:
    return [
        {
            "id": rule.id,
            "access_type": rule.access_type,
            "access_to": access_to,
            "access_level": rule.wanted_level or rule.access_level,
            "state": _state(call, rule),
            **call.versioned(since=mv.ACCESS_KEY, access_key=key),
            **call.versioned(since=mv.ACCESS_RULE_TIMES, **timestamps(rule)),
            **call.versioned(since=mv.ACCESS_RULES_API, metadata=rule.metadata),
        }
        for rule, access_to, key in _as_seen(call, rules)
    ]


def snapshot_rule_views(call: ShareCall, rules: Sequence[AccessRule]) -> list[Json]:
    return [
        {
            "id": rule.id,
            "access_type": rule.access_type,
            "access_to": access_to,
            "state": rule.status,
            **({"access_key": key} if key else {}),
        }
        for rule, access_to, key in _as_seen(call, rules)
    ]


def _state(call: ShareCall, rule: AccessRule) -> str:
    is_new = rule.status.startswith("queued") and not call.at_least(mv.ACCESS_RULE_STATES)
    return "new" if is_new else rule.status


def _as_seen(
    call: ShareCall, rules: Sequence[AccessRule]
) -> Iterator[tuple[AccessRule, str, str | None]]:
    """Yield each of one share's rules, with the client and the key that the caller is shown."""
    hidden = hidden_rules(call, rules[0].project_id) if rules else []
    hidden_ids = {rule.id for rule in hidden}
    # A user has one password throughout a project, so any other rule for them would reveal it.
    hidden_keys = {rule.access_key for rule in hidden if rule.access_key}
    for rule in rules:
        is_hidden = rule.id in hidden_ids
        if is_hidden or rule.access_key in hidden_keys:
            yield rule, _HIDDEN if is_hidden else rule.access_to, _HIDDEN
        else:  # During a transfer, the key is still the former project's.
            key = call.secret(rule.access_key) if call.caller.may_access(rule) else None
            yield rule, rule.access_to, key
