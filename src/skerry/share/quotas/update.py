"""Changing the limits of a project, a user, a share type or a quota class."""

from skerry.core.errors import Invalid
from skerry.core.fields import Json, boolean
from skerry.core.quota import UNLIMITED
from skerry.http import quotas
from skerry.share.api_common import ShareCall
from skerry.share.quotas.views import quota_set_view

_NOT_LIMITS = ("tenant_id", "id", "force", "share_type")


def update_quota_set(call: ShareCall, scope: str, body: Json) -> None:
    """Set limits. Without `force`, none may be below what is in use or above the project's."""
    wanted = _parse_limits(call, scope, body)
    if not boolean(body.get("force") or False, "force"):
        quotas.require_above_use(wanted, call.service.quota.usage(call.tx, scope))
        _require_within_project(call, scope, wanted)
    call.service.quota.override(call.tx, scope, wanted)


def update_quota_class(call: ShareCall, scope: str, body: Json) -> None:
    call.service.quota.override(
        call.tx, scope, _parse_limits(call, scope, body | {"class_name": None})
    )


def _parse_limits(call: ShareCall, scope: str, body: Json) -> dict[str, int]:
    """Read the limits in a body, which may have only those that the microversion shows."""
    given = {name: value for name, value in body.items() if value is not None}
    return quotas.wanted(given, quota_set_view(call, scope), _NOT_LIMITS)


def _require_within_project(call: ShareCall, scope: str, wanted: dict[str, int]) -> None:
    project, within, _ = scope.partition("/")
    ceilings = call.service.quota.limits(call.tx, project) if within else {}
    for name, limit in wanted.items():
        ceiling = ceilings.get(name, UNLIMITED)
        if ceiling != UNLIMITED and not 0 <= limit <= ceiling:
            raise Invalid(f"The project may have {ceiling} {name}, so {limit} needs 'force'.")
