from msgspec import Struct

from skerry.core.errors import Invalid, as_invalid
from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.listing import Listing
from skerry.http.metadata_routes import without
from skerry.http.routes import MEMBER, READER, Routes
from skerry.share import microversions as mv
from skerry.share import rules, shares, snapshots
from skerry.share.api.common import RENAMED, ShareCall, renamed_action, times
from skerry.share.api.shares import SHARE
from skerry.share.api.snapshots import SNAPSHOT
from skerry.share.tables import REPLICAS, RULES, AccessRule

routes = Routes("/v2")

_RULE = "/share-access-rules/{rule_id}"
_LISTING = Listing(
    RULES,
    ["access_type", "access_to", "access_level"],
    filters={"metadata": filters.has_pairs(RULES.c.metadata)},
    order="created_at:asc",
)


class Denial(Struct):
    access_id: str


@renamed_action(routes, SHARE, "allow_access", allow=MEMBER, status=200)
def allow(call: ShareCall, share_id: str, body: rules.NewRule) -> Json:
    share = shares.get_own(call, share_id)
    _require_known_at_version(call, body)
    if not call.at_least(mv.V2_28) and (
        rules.summary(rules.of(call, share)) == "error"
        or REPLICAS.first(call.tx, share_id=share.id, status="error")
    ):
        raise Invalid("The share has a rule or a replica in error. Mend that, or use version 2.28.")
    return {"access": _view(call, rules.allow(call, share, body)) | {"share_id": share.id}}


@renamed_action(routes, SHARE, "deny_access", allow=MEMBER)
def deny(call: ShareCall, share_id: str, body: Denial) -> None:
    rules.deny(call, shares.get_own(call, share_id), body.access_id)


@routes.action(SHARE, "os-access_list", until=RENAMED, allow=READER, status=200)
@routes.action(SHARE, "access_list", since=RENAMED, until=mv.V2_45, allow=READER, status=200)
def index_by_action(call: ShareCall, share_id: str) -> Json:
    found = rules.of(call, shares.get_own(call, share_id))
    return {"access_list": [_view(call, rule) for rule in found]}


@routes.get("/share-access-rules", since=mv.V2_45, allow=READER)
def index(call: ShareCall) -> Json:
    if not (share_id := call.query.text("share_id")):
        raise Invalid("Listing access rules needs a 'share_id'.")
    with as_invalid():
        share = shares.get_own(call, share_id)
    page = _LISTING.page(call, RULES.c.share_id == share.id, RULES.c.snapshot_id.is_(None))
    return page.reply(call, "access_list", [_view(call, rule) for rule in page.rows])


@routes.get(_RULE, since=mv.V2_45, allow=READER)
def show(call: ShareCall, rule_id: str) -> Json:
    rule = call.owned(RULES, rule_id)
    return {"access": _view(call, rule) | {"share_id": rule.share_id}}


@routes.put(f"{_RULE}/metadata", since=mv.V2_45, allow=MEMBER, envelope="metadata")
def merge_metadata(call: ShareCall, rule_id: str, body: shares.Metadata) -> Json:
    rule = call.owned(RULES, rule_id)
    return {"metadata": RULES.update(call.tx, rule, metadata=rule.metadata | body).metadata}


@routes.delete(_RULE + "/metadata/{key}", since=mv.V2_45, allow=MEMBER)
def delete_metadata(call: ShareCall, rule_id: str, key: str) -> None:
    rule = call.owned(RULES, rule_id)
    RULES.update(call.tx, rule, metadata=without(rule.metadata, key))


@routes.action(SNAPSHOT, "allow_access", since=mv.V2_32, allow=MEMBER)
def allow_on_snapshot(call: ShareCall, snapshot_id: str, body: rules.NewRule) -> Json:
    snapshot = snapshots.get(call, snapshot_id)
    _require_known_at_version(call, body)
    return {"snapshot_access": _snapshot_view(call, rules.allow(call, snapshot, body))}


@routes.action(SNAPSHOT, "deny_access", since=mv.V2_32, allow=MEMBER)
def deny_on_snapshot(call: ShareCall, snapshot_id: str, body: Denial) -> None:
    rules.deny(call, snapshots.get(call, snapshot_id), body.access_id)


@routes.get(f"{SNAPSHOT}/access-list", since=mv.V2_32, allow=READER)
def index_of_snapshot(call: ShareCall, snapshot_id: str) -> Json:
    found = rules.of(call, snapshots.get(call, snapshot_id))
    return {"snapshot_access_list": [_snapshot_view(call, rule) for rule in found]}


def _require_known_at_version(call: ShareCall, new: rules.NewRule) -> None:
    if new.access_type == "cephx" and not call.at_least(mv.V2_13):
        raise Invalid("The access type cephx needs API version 2.13.")
    if new.access_type == "ip" and ":" in new.access_to and not call.at_least(mv.V2_38):
        raise Invalid("A rule for IPv6 needs API version 2.38.")


def _view(call: ShareCall, rule: AccessRule) -> Json:
    older = "new" if rule.status.startswith("queued") else rule.status
    return {
        "id": rule.id,
        "access_type": rule.access_type,
        "access_to": rule.access_to,
        "access_level": rule.access_level,
        "state": rule.status if call.at_least(mv.V2_28) else older,
        **call.versioned(since=mv.V2_21, access_key=call.secret(rule.access_key)),
        **call.versioned(since=mv.V2_33, **times(rule)),
        **call.versioned(since=mv.V2_45, metadata=rule.metadata),
    }


def _snapshot_view(call: ShareCall, rule: AccessRule) -> Json:
    view = {"id": rule.id, "access_type": rule.access_type, "access_to": rule.access_to}
    key = call.secret(rule.access_key)
    return view | {"state": rule.status} | ({"access_key": key} if key else {})
