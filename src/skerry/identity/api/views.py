import hashlib
from collections.abc import Callable, Sequence
from typing import TypeVar

from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.listing import Page
from skerry.http.times import to_microsecond
from skerry.identity.service import REGION, IdentityService
from skerry.identity.tables import (
    CREDENTIALS,
    PROJECTS,
    ROLES,
    SYSTEM,
    USERS,
    Named,
    Project,
    Role,
    Token,
    User,
)

N = TypeVar("N", bound=Named)
IdentityCall = Call[IdentityService]


def collection(
    call: IdentityCall, key: str, views: Sequence[Json], more: str | None = None
) -> Json:
    links = {"self": call.root + call.path, "next": more and call.root + more, "previous": None}
    return {key: views, "links": links}


def page(
    call: IdentityCall, key: str, found: Page[N], view: Callable[[IdentityCall, N], Json]
) -> Json:
    return collection(call, key, [view(call, record) for record in found.rows], found.next_path)


def brief(record: Named) -> Json:
    return {"id": record.id, "name": record.name}


def named(call: IdentityCall, path: str, record: Named) -> Json:
    links = {"self": f"{call.root}/v3/{path}/{record.id}"}
    return brief(record) | {"description": record.description, "options": {}, "links": links}


def with_domain(call: IdentityCall, record: Project | User) -> Json:
    return brief(record) | {"domain": brief(PROJECTS.get(call.tx, record.domain_id or record.id))}


def domain(call: IdentityCall, record: Project) -> Json:
    return named(call, "domains", record) | {"enabled": record.enabled, "tags": record.tags}


def project(call: IdentityCall, record: Project) -> Json:
    return named(call, "projects", record) | {
        "domain_id": record.domain_id,
        "parent_id": record.parent_id,
        "enabled": record.enabled,
        "is_domain": record.is_domain,
        "tags": record.tags,
    }


def user(call: IdentityCall, record: User) -> Json:
    return {
        **record.extra,
        **named(call, "users", record),
        "domain_id": record.domain_id,
        "enabled": record.enabled,
        "default_project_id": record.default_project_id,
        "password_expires_at": None,
    }


def role(call: IdentityCall, record: Role) -> Json:
    return named(call, "roles", record) | {"domain_id": None}


def roles_named(call: IdentityCall, names: Sequence[str]) -> list[Json]:
    return [brief(held) for held in ROLES.all(call.tx, ROLES.c.name.in_(names))]


def scope(call: IdentityCall, target_id: str) -> Json:
    if target_id == SYSTEM:
        return {"system": {"all": True}}
    target = PROJECTS.get(call.tx, target_id)
    return {"domain": brief(target)} if target.is_domain else {"project": with_domain(call, target)}


def token(call: IdentityCall, record: Token) -> Json:
    owner = with_domain(call, USERS.get(call.tx, record.user_id))
    view: Json = {
        "methods": record.methods,
        "user": owner | {"password_expires_at": None},
        "audit_ids": [record.id[:22]],
        "issued_at": to_microsecond(record.created_at) + "Z",
        "expires_at": to_microsecond(record.expires_at) + "Z",
    }
    if record.credential_id:
        used = CREDENTIALS.get(call.tx, record.credential_id)
        view["application_credential"] = brief(used) | {"restricted": not used.unrestricted}
    if record.target_id is None:
        return view
    return view | {
        **scope(call, record.target_id),
        **({"is_domain": False} if record.scope == "project" else {}),
        "roles": roles_named(call, record.roles),
        **({} if "nocatalog" in call.query.values else {"catalog": catalog(call)}),
    }


def catalog(call: IdentityCall) -> list[Json]:
    """The URLs begin as the client's own did, so they work through a forwarded port."""
    return [
        {
            "id": _stable_id(entry.type),
            "type": entry.type,
            "name": entry.name,
            "endpoints": [
                {
                    "id": _stable_id(f"{entry.type} {interface}"),
                    "interface": interface,
                    "region": REGION,
                    "region_id": REGION,
                    "url": call.origin + entry.path,
                }
                for interface in ("public", "internal", "admin")
            ],
        }
        for entry in call.service.catalog
    ]


def _stable_id(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:32]
