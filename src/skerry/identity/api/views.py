import hashlib
from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.times import to_microsecond
from skerry.identity.service import REGION, IdentityService
from skerry.identity.tables import (
    DOMAIN_ID,
    DOMAIN_NAME,
    PROJECTS,
    ROLES,
    USERS,
    Named,
    Project,
    Role,
    Token,
    User,
)

IdentityCall = Call[IdentityService]

DOMAIN = {"id": DOMAIN_ID, "name": DOMAIN_NAME}


def collection(
    call: IdentityCall, key: str, views: Sequence[Json], more: str | None = None
) -> Json:
    links = {"self": call.root + call.path, "next": more and call.root + more, "previous": None}
    return {key: views, "links": links}


def brief(record: Named) -> Json:
    return {"id": record.id, "name": record.name}


def domain(call: IdentityCall) -> Json:
    links = {"self": f"{call.root}/v3/domains/{DOMAIN_ID}"}
    return DOMAIN | {"description": "The default domain", "enabled": True, "links": links}


def project(call: IdentityCall, record: Project) -> Json:
    return _named(call, "projects", record) | {
        "domain_id": record.domain_id,
        "parent_id": record.domain_id,
        "enabled": record.enabled,
        "is_domain": False,
        "tags": [],
    }


def user(call: IdentityCall, record: User) -> Json:
    return _named(call, "users", record) | {
        "domain_id": record.domain_id,
        "enabled": record.enabled,
        "email": record.email,
        "default_project_id": record.default_project_id,
        "password_expires_at": None,
    }


def role(call: IdentityCall, record: Role) -> Json:
    return _named(call, "roles", record) | {"domain_id": None}


def token(call: IdentityCall, record: Token) -> Json:
    owner = USERS.get(call.tx, record.user_id)
    view = {
        "methods": record.methods,
        "user": brief(owner) | {"domain": DOMAIN, "password_expires_at": None},
        "audit_ids": [record.id[:22]],
        "issued_at": to_microsecond(record.created_at) + "Z",
        "expires_at": to_microsecond(record.expires_at) + "Z",
    }
    if record.project_id is None:
        return view
    return view | {
        "project": brief(PROJECTS.get(call.tx, record.project_id)) | {"domain": DOMAIN},
        "is_domain": False,
        "roles": [brief(held) for held in ROLES.all(call.tx, ROLES.c.name.in_(record.roles))],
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


def _named(call: IdentityCall, path: str, record: Named) -> Json:
    links = {"self": f"{call.root}/v3/{path}/{record.id}"}
    return brief(record) | {"description": record.description, "options": {}, "links": links}


def _stable_id(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:32]
