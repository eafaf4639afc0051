"""Flavors and their access lists as JSON."""

from skerry.compute import microversions as mv
from skerry.compute.tables import Flavor
from skerry.core.fields import Json
from skerry.http.call import Call


def access_view(flavor: Flavor) -> Json:
    return {"flavor_access": [{"flavor_id": flavor.id, "tenant_id": p} for p in flavor.project_ids]}


def flavor_summary(call: Call[object], flavor: Flavor) -> Json:
    description = call.versioned(since=mv.FLAVOR_DESCRIPTION, description=flavor.description)
    return call.summary("flavors", flavor) | description


def flavor_view(call: Call[object], flavor: Flavor) -> Json:
    retired: Json = {"rxtx_factor": float(flavor.rxtx_factor), "OS-FLV-DISABLED:disabled": False}
    return flavor_summary(call, flavor) | {
        "ram": flavor.ram,
        "vcpus": flavor.vcpus,
        "disk": flavor.disk,
        "swap": flavor.swap or (0 if call.at_least(mv.STRICT_REQUESTS) else ""),
        "OS-FLV-EXT-DATA:ephemeral": flavor.ephemeral,
        "os-flavor-access:is_public": flavor.is_public,
        **call.versioned(until=mv.FLAVOR_NAME_FILTER, **retired),
        **call.versioned(since=mv.FLAVOR_EXTRA_SPECS, extra_specs=flavor.extra_specs),
    }
