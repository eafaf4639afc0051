"""The pages of the locks on shares and on their access rules."""

from dataclasses import replace

from skerry.dashboard import actions
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    Ref,
    field,
    ref,
)
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages.share.common import API

_LOCKS = f"{API}/resource-locks"
_SLUGS = {"share": "shares", "access_rule": "share-rules"}

LOCK = Action(
    "lock",
    "Lock",
    Request("POST", _LOCKS, "resource_lock"),
    lambda _: [Field("lock_reason", "Reason")],
    about="A locked share cannot be deleted, put in the recycle bin, unmanaged or transferred.",
    body=lambda share, values: values | {"resource_id": share["id"], "resource_type": "share"},
    is_minor=True,
)


def _locked(lock: Item) -> Ref:
    return Ref(_SLUGS[lock["resource_type"]], lock["resource_id"])


def panel(share: Item) -> Panel:
    own = {"resource_id": share["id"], **({"all_projects": 1} if share.api.caller.is_admin else {})}
    return Panel("Locks", "", LOCKS.slug, own, omit=["On"])


LOCKS = Kind(
    "locks",
    "lock",
    _LOCKS,
    {
        "On": _locked,
        "Against": field("resource_action", {"delete": "Deleting", "show": "Showing"}.get),
        "Placed by": ref("users", "user_id"),
        "Created": CREATED,
    },
    about="Locks keep shares and access rules from being deleted.",
    empty="Lock a share on its own page.",
    listed_at="",
    sorts={"Name": "lock_reason", "Created": "created_at"},
    label=lambda lock: lock["lock_reason"] or f"Lock {lock['id'][:8]}",
    status=None,
    owner=None,
    parent=_locked,
    actions=[
        replace(
            actions.deletion(_LOCKS, "lock", "What it protects can then be deleted."),
            label="Remove lock",
        )
    ],
)
