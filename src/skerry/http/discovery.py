"""Version documents, from which clients learn what is served."""

from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.microversions import Microversions

UPDATED = "2026-12-25T00:00:00Z"


def version(call: Call[object], name: str, base: str, span: Microversions | None = None) -> Json:
    entry = {
        "id": name,
        "status": "CURRENT",
        "updated": UPDATED,
        "links": [{"rel": "self", "href": f"{call.root}{base}/"}],
    }
    return entry | ({"min_version": str(span.lowest), "version": str(span.highest)} if span else {})


def media_types(name: str) -> Json:
    return {"media-types": [{"base": "application/json", "type": f"application/vnd.{name}"}]}
