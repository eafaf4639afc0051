"""What the routes and views of all Keystone's resources have in common."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from skerry.core.fields import Json
from skerry.core.table import Table
from skerry.http.call import Call
from skerry.http.filters import Filter
from skerry.http.listing import Page
from skerry.identity.service import IdentityService
from skerry.identity.tables import PROJECTS, SYSTEM, Group, Named, Project, User

N = TypeVar("N", bound=Named)

IdentityCall = Call[IdentityService]


def inexact_names(table: Table[N]) -> dict[str, Filter]:
    """Return Keystone's filters for a part of a name, such as `name__icontains`."""
    patterns = {"contains": "%{}%", "startswith": "{}%", "endswith": "%{}"}

    def like(pattern: str) -> Filter:
        return lambda text: table.c.name.ilike(pattern.format(re.sub("([%_/])", r"/\1", text)), "/")

    # As on Keystone's usual database, none of them heeds case.
    return {f"name__{i}{name}": like(each) for name, each in patterns.items() for i in ("", "i")}


def self_link(call: IdentityCall, path: str) -> Json:
    return {"links": {"self": f"{call.root}/v3/{path}"}}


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
    links = self_link(call, f"{path}/{record.id}")
    return brief_view(record) | {"description": record.description, "options": {}} | links


def with_domain(call: IdentityCall, record: Project | User | Group) -> Json:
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
