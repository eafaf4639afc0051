"""What the routes and views of all Keystone's resources have in common."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.listing import Page
from skerry.identity.service import IdentityService
from skerry.identity.tables import PROJECTS, SYSTEM, Named, Project, User

N = TypeVar("N", bound=Named)

IdentityCall = Call[IdentityService]


def list_reply(
    call: IdentityCall, key: str, views: Sequence[Json], more: str | None = None
) -> Json:
    links = {"self": call.root + call.path, "next": more and call.root + more, "previous": None}
    return {key: views, "links": links}


def page_reply(
    call: IdentityCall, key: str, found: Page[N], view: Callable[[IdentityCall, N], Json]
) -> Json:
    return list_reply(call, key, [view(call, record) for record in found.rows], found.next_path)


def brief_view(record: Named) -> Json:
    return {"id": record.id, "name": record.name}


def named_view(call: IdentityCall, path: str, record: Named) -> Json:
    links = {"self": f"{call.root}/v3/{path}/{record.id}"}
    return brief_view(record) | {"description": record.description, "options": {}, "links": links}


def with_domain(call: IdentityCall, record: Project | User) -> Json:
    return brief_view(record) | {
        "domain": brief_view(PROJECTS.get(call.tx, record.domain_id or record.id))
    }


def scope_view(call: IdentityCall, target_id: str) -> Json:
    if target_id == SYSTEM:
        return {"system": {"all": True}}
    target = PROJECTS.get(call.tx, target_id)
    return (
        {"domain": brief_view(target)}
        if target.is_domain
        else {"project": with_domain(call, target)}
    )
