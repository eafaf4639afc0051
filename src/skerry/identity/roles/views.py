"""How roles are shown."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.identity.api_common import IdentityCall, brief_view, named_view
from skerry.identity.tables import ROLES, Role


def role_view(call: IdentityCall, record: Role) -> Json:
    return named_view(call, "roles", record) | {"domain_id": None}


def roles_named(call: IdentityCall, names: Sequence[str]) -> list[Json]:
    return [brief_view(held) for held in ROLES.all(call.tx, ROLES.c.name.in_(names))]
