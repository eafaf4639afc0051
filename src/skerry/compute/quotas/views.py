"""Which quotas each version of the API has."""

from collections.abc import Mapping

from skerry.compute import microversions as mv
from skerry.http.call import Call
from skerry.http.microversions import Version

_OF_NETWORKS = ("fixed_ips", "floating_ips", "security_groups", "security_group_rules")
_OF_FILES = ("injected_files", "injected_file_content_bytes", "injected_file_path_bytes")


def at_version(
    call: Call[object], limits: Mapping[str, int], networks_until: Version
) -> dict[str, int]:
    """Leave out the retired quotas. Quota classes kept those of the network for longer."""
    retired = {
        *(_OF_NETWORKS if call.at_least(networks_until) else ()),
        *(_OF_FILES if call.at_least(mv.NO_PERSONALITY) else ()),
    }
    return {name: limit for name, limit in limits.items() if name not in retired}
