"""Granting and withdrawing roles. One handler serves every kind of target and of holder."""

from itertools import product

from skerry.core.fields import Json
from skerry.http.policy import ADMIN, DOMAIN_MANAGER, DOMAIN_READER, OBSERVER
from skerry.http.routes import Routes
from skerry.identity import revocation
from skerry.identity.api_common import IdentityCall, list_reply
from skerry.identity.domain_scope import require_grantable
from skerry.identity.role_assignments.records import get_assignment, grant_role, resolve
from skerry.identity.roles.views import role_view
from skerry.identity.tables import ASSIGNMENTS, ROLES

routes = Routes("/v3")

_TARGETS = {
    "/projects/{project_id}": (DOMAIN_READER, DOMAIN_MANAGER),
    "/domains/{domain_id}": (DOMAIN_READER, DOMAIN_MANAGER),
    "/system": (OBSERVER, ADMIN),
}


def index(call: IdentityCall, **path: str) -> Json:
    held = {each.role_id for each in ASSIGNMENTS.all(call.tx, **resolve(call, path))}
    return list_reply(
        call, "roles", [role_view(call, role) for role in ROLES.all(call.tx, id=held)]
    )


def grant(call: IdentityCall, role_id: str, **path: str) -> None:
    place = resolve(call, path)
    require_grantable(call, ROLES.get(call.tx, role_id))
    grant_role(call.tx, role_id, **place)


def check(call: IdentityCall, role_id: str, **path: str) -> None:
    get_assignment(call.tx, role_id, **resolve(call, path))


def withdraw(call: IdentityCall, role_id: str, **path: str) -> None:
    held = get_assignment(call.tx, role_id, **resolve(call, path))
    require_grantable(call, ROLES.get(call.tx, role_id))
    revocation.withdraw(call.tx, held)


for _target, _holder in product(_TARGETS, ("/users/{user_id}", "/groups/{group_id}")):
    _held, (_read, _change) = f"{_target}{_holder}/roles", _TARGETS[_target]
    routes.get(_held, allow=_read)(index)
    routes.put(_held + "/{role_id}", allow=_change, status=204)(grant)
    routes.get(_held + "/{role_id}", allow=_read, status=204)(check)
    routes.delete(_held + "/{role_id}", allow=_change, status=204)(withdraw)
