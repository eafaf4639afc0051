"""Limits as JSON, under the names that Nova's /limits gives them."""

from collections.abc import Mapping

from skerry.compute import microversions as mv
from skerry.compute.quotas.views import at_version
from skerry.core.fields import Json
from skerry.http.call import Call

_LIMITS = {
    "maxTotalInstances": "instances",
    "maxTotalCores": "cores",
    "maxTotalRAMSize": "ram",
    "maxTotalKeypairs": "key_pairs",
    "maxServerMeta": "metadata_items",
    "maxServerGroups": "server_groups",
    "maxServerGroupMembers": "server_group_members",
    "maxTotalFloatingIps": "floating_ips",
    "maxSecurityGroups": "security_groups",
    "maxSecurityGroupRules": "security_group_rules",
    "maxPersonality": "injected_files",
    "maxPersonalitySize": "injected_file_content_bytes",
}

_TOTALS = {
    "totalInstancesUsed": "instances",
    "totalCoresUsed": "cores",
    "totalRAMUsed": "ram",
    "totalServerGroupsUsed": "server_groups",
    "totalFloatingIpsUsed": "floating_ips",
    "totalSecurityGroupsUsed": "security_groups",
}


def limits_view(call: Call[object], limits: Mapping[str, int], used: Mapping[str, int]) -> Json:
    """Render /limits. Skerry has no rate limits."""
    limits = at_version(call, limits, mv.NO_PROXIES)
    absolute = {field: limits[name] for field, name in _LIMITS.items() if name in limits}
    absolute |= {field: used[name] for field, name in _TOTALS.items() if name in limits}
    absolute |= call.versioned(until=mv.NO_IMAGE_METADATA, maxImageMeta=limits["metadata_items"])
    return {"rate": [], "absolute": absolute}
