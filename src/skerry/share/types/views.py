"""Share types as JSON."""

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.extra_specs import AVAILABILITY_ZONES, HANDLES_SERVERS, VISIBLE_TO_TENANTS
from skerry.share.shares.views import feature_fields
from skerry.storage.types import StorageType


def type_reply(call: ShareCall, share_type: StorageType) -> Json:
    return dict.fromkeys(("share_type", "volume_type"), type_view(call, share_type))


def type_view(call: ShareCall, share_type: StorageType) -> Json:
    extra_specs = visible_extra_specs(call, share_type)
    prefix = "share_type_access" if call.at_least(mv.NO_OS_PREFIX) else "os-share-type-access"
    return {
        "id": share_type.id,
        "name": share_type.name,
        "extra_specs": extra_specs,
        "required_extra_specs": {HANDLES_SERVERS: extra_specs[HANDLES_SERVERS]},
        f"{prefix}:is_public": share_type.is_public,
        **call.versioned(since=mv.TYPE_DESCRIPTION, description=share_type.description),
        **call.versioned(since=mv.DEFAULT_TYPE_FLAG, is_default=share_type.is_default),
        **call.versioned(
            since=mv.TYPE_ZONES,
            availability_zones=share_type.extra_specs.get(AVAILABILITY_ZONES, "*"),
        ),
    }


def visible_extra_specs(call: ShareCall, share_type: StorageType) -> dict[str, str]:
    """Return the specs that the caller may see. A tenant sees a feature that is not set as off."""
    shown = share_type.extra_specs
    if not call.caller.is_admin:
        shown = {key: value for key, value in shown.items() if key in VISIBLE_TO_TENANTS}
        shown = dict.fromkeys(feature_fields(call, ()), "False") | shown
    if call.service.blueprint_replies and call.at_least(mv.TYPE_ZONES):
        shown = {AVAILABILITY_ZONES: "*"} | shown
    return shown
