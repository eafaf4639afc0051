"""Flavors and their access lists as JSON."""

from skerry.compute.tables import Flavor
from skerry.core.fields import Json
from skerry.http.call import Call


def access_view(flavor: Flavor) -> Json:
    return {"flavor_access": [{"flavor_id": flavor.id, "tenant_id": p} for p in flavor.project_ids]}


def flavor_view(call: Call[object], flavor: Flavor) -> Json:
    return call.summary("flavors", flavor) | {
        "ram": flavor.ram,
        "vcpus": flavor.vcpus,
        "disk": flavor.disk,
        "swap": flavor.swap or "",
        "rxtx_factor": float(flavor.rxtx_factor),
        "OS-FLV-EXT-DATA:ephemeral": flavor.ephemeral,
        "OS-FLV-DISABLED:disabled": False,
        "os-flavor-access:is_public": flavor.is_public,
    }
