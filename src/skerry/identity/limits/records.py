"""Limits, which are the overrides of a quota. A registered limit overrides it for every project."""

from msgspec import UNSET, Struct, UnsetType

from skerry.core import quota
from skerry.core.errors import Conflict, Invalid, as_invalid
from skerry.core.fields import Limit, Text, Unsupported, given, refuse_unsupported
from skerry.core.quota import DEFAULTS, OVERRIDES, Override
from skerry.core.table import Condition
from skerry.identity.api_common import IdentityCall
from skerry.identity.catalog.lookup import own_service_id
from skerry.identity.service import REGION
from skerry.identity.tables import PROJECTS


class NewRegisteredLimit(Struct, kw_only=True):
    service_id: str
    resource_name: str
    default_limit: Limit
    region_id: str | None = None
    description: Text | None = None


class NewLimit(Struct, kw_only=True):
    service_id: str
    resource_name: str
    resource_limit: Limit
    project_id: str
    region_id: str | None = None
    description: Text | None = None
    domain_id: Unsupported = None


class RegisteredLimitChanges(Struct, forbid_unknown_fields=True):
    default_limit: Limit | UnsetType = UNSET
    description: Text | UnsetType | None = UNSET


class LimitChanges(Struct, forbid_unknown_fields=True):
    resource_limit: Limit | UnsetType = UNSET
    description: Text | UnsetType | None = UNSET


def limited_service_id(call: IdentityCall) -> str:
    return own_service_id(call.service.limited.service)


def visible(call: IdentityCall, *, registered: bool) -> Condition:
    scope, caller = OVERRIDES.c.scope, call.caller
    of_service = OVERRIDES.c.resource.startswith(f"{call.service.limited.service}.")
    if registered:
        return of_service & (scope == DEFAULTS)
    own = scope != DEFAULTS if caller.is_observer else scope == quota.scope_of(caller.project_id)
    return of_service & own


def get_limit(call: IdentityCall, limit_id: str, *, registered: bool) -> Override:
    found, caller = OVERRIDES.get(call.tx, limit_id), call.caller
    is_limited = found.resource.startswith(f"{call.service.limited.service}.")
    is_allowed = (
        registered or caller.is_observer or found.scope == quota.scope_of(caller.project_id)
    )
    if is_limited and is_allowed and registered == (found.scope == DEFAULTS):
        return found
    raise OVERRIDES.not_found(limit_id)


def create_limit(call: IdentityCall, new: NewLimit | NewRegisteredLimit) -> Override:
    refuse_unsupported(new)
    limited, scope = call.service.limited, DEFAULTS
    if new.service_id != limited_service_id(call) or new.region_id not in (None, REGION):
        raise Invalid(f"Only the {limited.service} service in {REGION} has its limits set here.")
    if new.resource_name not in (names := limited.limits(call.tx, DEFAULTS)):
        raise Invalid(f"'{new.resource_name}' is none of {', '.join(names)}.")
    if isinstance(new, NewLimit):
        with as_invalid():
            scope = quota.scope_of(PROJECTS.get(call.tx, new.project_id).id)
    resource = f"{limited.service}.{new.resource_name}"
    if existing := OVERRIDES.first(call.tx, scope=scope, resource=resource):
        raise Conflict(f"The limit {existing.id} is for '{new.resource_name}' already.")
    value = new.resource_limit if isinstance(new, NewLimit) else new.default_limit
    limit = Override(scope=scope, resource=resource, value=value, description=new.description)
    return OVERRIDES.insert(call.tx, limit)


def update_limit(
    call: IdentityCall, limit: Override, changes: LimitChanges | RegisteredLimitChanges
) -> Override:
    columns = {key if key == "description" else "value": x for key, x in given(changes).items()}
    return OVERRIDES.update(call.tx, limit, **columns)
