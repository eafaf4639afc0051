"""The routes of resource locks."""

from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.listing import Listing
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, count_field
from skerry.share.locks.records import LockChanges, NewLock, create_lock, delete_lock, update_lock
from skerry.share.locks.views import lock_view
from skerry.share.tables import LOCKS

routes = Routes("/v2")

_LOCK = "/resource-locks/{lock_id}"
_LISTING = Listing(
    LOCKS,
    ["user_id", "project_id", "resource_id", "resource_type"],
    aliases={"resource_action": "action", "lock_context": "context", "lock_reason": "reason"},
    filters={
        "lock_reason~": filters.contains(LOCKS.c.reason),
        "created_since": filters.at_least(LOCKS.c.created_at),
        "created_before": filters.at_most(LOCKS.c.created_at),
    },
    searched=["reason"],
)


@routes.get("/resource-locks", since=mv.RESOURCE_LOCKS, allow=READER)
def index(call: ShareCall) -> Json:
    scope = call.caller.scope(LOCKS, all_projects=call.query.flag("all_projects"))
    if call.caller.is_admin:  # Their own locks may be on other projects' shares.
        scope |= LOCKS.c.user_id == call.caller.user_id
    page = _LISTING.page(call, scope)
    views = [lock_view(call, lock) for lock in page.rows]
    return page.reply(call, "resource_locks", views) | count_field(call, page, mv.RESOURCE_LOCKS)


@routes.post("/resource-locks", since=mv.RESOURCE_LOCKS, allow=MEMBER, envelope="resource_lock")
def create(call: ShareCall, body: NewLock) -> Json:
    return {"resource_lock": lock_view(call, create_lock(call, body))}


@routes.get(_LOCK, since=mv.RESOURCE_LOCKS, allow=READER)
def show(call: ShareCall, lock_id: str) -> Json:
    return {"resource_lock": lock_view(call, call.owned(LOCKS, lock_id))}


@routes.put(_LOCK, since=mv.RESOURCE_LOCKS, allow=MEMBER, envelope="resource_lock")
def update(call: ShareCall, lock_id: str, body: LockChanges) -> Json:
    return {"resource_lock": lock_view(call, update_lock(call, lock_id, body))}


@routes.delete(_LOCK, since=mv.RESOURCE_LOCKS, allow=MEMBER, status=204)
def delete(call: ShareCall, lock_id: str) -> None:
    delete_lock(call, lock_id)
