"""The service catalog, as tokens and the catalog's own routes show it."""

import hashlib

from skerry.core.fields import Json
from skerry.identity.api_common import IdentityCall
from skerry.identity.service import REGION


def catalog_view(call: IdentityCall) -> list[Json]:
    """Render the catalog. Its URLs begin as the client's own did, so port forwarding works."""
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


def _stable_id(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:32]
