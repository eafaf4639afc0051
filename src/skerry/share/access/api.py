"""The routes and actions of access rules, for shares and for snapshots."""

from skerry.core.errors import Invalid, as_invalid
from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.listing import Listing
from skerry.http.metadata_routes import without
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.access.allow import NewRule, NewShareRule, allow_access, allow_share_access
from skerry.share.access.deny import Denial, deny_access
from skerry.share.access.lookup import hidden_rules, rules_of
from skerry.share.access.update import RuleChanges, update_access
from skerry.share.access.views import rule_reply, rule_views, snapshot_rule_views
from skerry.share.api_common import (
    SHARE_PATH,
    SNAPSHOT_PATH,
    ShareCall,
    is_too_early_for,
    renamed_action,
)
from skerry.share.metadata import Metadata
from skerry.share.shares.lookup import get_changeable_share, get_own_share, get_snapshot
from skerry.share.shares.views import access_rules_status
from skerry.share.tables import REPLICAS, RULES

routes = Routes("/v2")

_RULE = "/share-access-rules/{rule_id}"
_LISTING = Listing(
    RULES,
    ["access_type", "access_to", "access_level"],
    filters={"metadata": filters.has_pairs(RULES.c.metadata)},
    order="created_at:asc",
)


@renamed_action(routes, SHARE_PATH, "allow_access", allow=MEMBER, status=200)
def allow(call: ShareCall, share_id: str, body: NewShareRule) -> Json:
    share = get_changeable_share(call, share_id)
    _require_supported_at_version(call, body)
    if not call.at_least(mv.ACCESS_RULE_STATES) and (
        access_rules_status(call, rules_of(call, share)) == "error"
        or REPLICAS.first(call.tx, share_id=share.id, status="error")
    ):
        raise Invalid(
            "The share has a rule or a replica in error. "
            f"Mend that, or use version {mv.ACCESS_RULE_STATES}."
        )
    if is_too_early_for(call, mv.ACCESS_DESPITE_ERROR) and REPLICAS.first(
        call.tx, share_id=share.id, status="error"
    ):
        raise Invalid(f"The share has a replica in error. Use version {mv.ACCESS_DESPITE_ERROR}.")
    despite_error = call.at_least(mv.ACCESS_DESPITE_ERROR)
    return rule_reply(call, allow_share_access(call, share, body, despite_error=despite_error))


@renamed_action(routes, SHARE_PATH, "deny_access", allow=MEMBER)
def deny(call: ShareCall, share_id: str, body: Denial) -> None:
    share = get_changeable_share(call, share_id)
    deny_access(call, share, body, despite_error=call.at_least(mv.ACCESS_DESPITE_ERROR))


@routes.action(SHARE_PATH, "os-access_list", until=mv.NO_OS_PREFIX, allow=READER, status=200)
@routes.action(
    SHARE_PATH,
    "access_list",
    since=mv.NO_OS_PREFIX,
    until=mv.ACCESS_RULES_API,
    allow=READER,
    status=200,
)
def index_by_action(call: ShareCall, share_id: str) -> Json:
    found = rules_of(call, get_own_share(call, share_id))
    return {"access_list": rule_views(call, found)}


@routes.get("/share-access-rules", since=mv.ACCESS_RULES_API, allow=READER)
def index(call: ShareCall) -> Json:
    if not (share_id := call.query.text("share_id")):
        raise Invalid("Listing access rules needs a 'share_id'.")
    with as_invalid():
        share = get_own_share(call, share_id)
    where = [RULES.c.share_id == share.id, RULES.c.snapshot_id.is_(None)]
    if _asks_by_client(call):  # The answer would give a hidden one away.
        where.append(RULES.c.id.not_in([rule.id for rule in hidden_rules(call, share.project_id)]))
    page = _LISTING.page(call, *where)
    return page.reply(call, "access_list", rule_views(call, page.rows))


@routes.get(_RULE, since=mv.ACCESS_RULES_API, allow=READER)
def show(call: ShareCall, rule_id: str) -> Json:
    return rule_reply(call, call.owned(RULES, rule_id))


@routes.put(_RULE, since=mv.UPDATE_ACCESS_RULE, allow=MEMBER, envelope="update_access")
def update(call: ShareCall, rule_id: str, body: RuleChanges) -> Json:
    return rule_reply(call, update_access(call, rule_id, body.access_level))


@routes.put(f"{_RULE}/metadata", since=mv.ACCESS_RULES_API, allow=MEMBER, envelope="metadata")
def merge_metadata(call: ShareCall, rule_id: str, body: Metadata) -> Json:
    rule = call.owned(RULES, rule_id)
    return {"metadata": RULES.update(call.tx, rule, metadata=rule.metadata | body).metadata}


@routes.delete(_RULE + "/metadata/{key}", since=mv.ACCESS_RULES_API, allow=MEMBER)
def delete_metadata(call: ShareCall, rule_id: str, key: str) -> None:
    rule = call.owned(RULES, rule_id)
    RULES.update(call.tx, rule, metadata=without(rule.metadata, key))


@routes.action(SNAPSHOT_PATH, "allow_access", since=mv.MOUNTABLE_SNAPSHOTS, allow=MEMBER)
def allow_on_snapshot(call: ShareCall, snapshot_id: str, body: NewRule) -> Json:
    snapshot = get_snapshot(call, snapshot_id)
    _require_supported_at_version(call, body)
    return {"snapshot_access": snapshot_rule_views(call, [allow_access(call, snapshot, body)])[0]}


@routes.action(SNAPSHOT_PATH, "deny_access", since=mv.MOUNTABLE_SNAPSHOTS, allow=MEMBER)
def deny_on_snapshot(call: ShareCall, snapshot_id: str, body: Denial) -> None:
    deny_access(call, get_snapshot(call, snapshot_id), body)


@routes.get(f"{SNAPSHOT_PATH}/access-list", since=mv.MOUNTABLE_SNAPSHOTS, allow=READER)
def index_of_snapshot(call: ShareCall, snapshot_id: str) -> Json:
    found = rules_of(call, get_snapshot(call, snapshot_id))
    return {"snapshot_access_list": snapshot_rule_views(call, found)}


def _asks_by_client(call: ShareCall) -> bool:
    values = call.query.values
    order = (*values.get("sort_key", ()), *values.get("sort", ()))
    return "access_to" in values or any("access_to" in each for each in order)


def _require_supported_at_version(call: ShareCall, new: NewRule) -> None:
    if new.access_type == "cephx" and not call.at_least(mv.CEPHX_ACCESS):
        raise Invalid(f"The access type cephx needs API version {mv.CEPHX_ACCESS}.")
    if new.access_type == "ip" and ":" in new.access_to and not call.at_least(mv.IPV6_ACCESS):
        raise Invalid(f"A rule for IPv6 needs API version {mv.IPV6_ACCESS}.")
