"""The routes of versions, and of the schemas that glanceclient builds its models from."""

import msgspec

from skerry.core.fields import Json
from skerry.host import disk_images
from skerry.http import discovery
from skerry.http.call import Call
from skerry.http.policy import ANYONE, READER
from skerry.http.routes import Routes
from skerry.image.images.attributes import READ_ONLY_ATTRIBUTES, NewImage

routes = Routes()

# The others are about several stores, caching, locations, and changing metadata definitions.
_MINORS = (9, 7, 6, 5, 4, 3, 2, 1, 0)


@routes.get("/", allow=ANYONE, status=300)
@routes.get("/versions", allow=ANYONE)
def index(call: Call[object]) -> Json:
    current, *earlier = (discovery.version(call, f"v2.{minor}", "/v2") for minor in _MINORS)
    return {"versions": [current, *(each | {"status": "SUPPORTED"} for each in earlier)]}


@routes.get("/v2/schemas/image", allow=READER)
def image_schema(call: Call[object]) -> Json:
    writable = msgspec.json.schema(NewImage)["$defs"]["NewImage"]["properties"]
    # Horizon offers the formats that are listed here.
    writable["disk_format"] = {"type": ["null", "string"], "enum": [None, *disk_images.FORMATS]}
    properties = writable | {name: {"readOnly": True} for name in READ_ONLY_ATTRIBUTES}
    return {"name": "image", "properties": properties, "additionalProperties": {"type": "string"}}


@routes.get("/v2/schemas/images", allow=READER)
def images_schema(call: Call[object]) -> Json:
    listed = {"type": "array", "items": image_schema(call)}
    return {"name": "images", "properties": {"images": listed}}


@routes.get("/v2/schemas/member", allow=READER)
def member_schema(call: Call[object]) -> Json:
    names = ("image_id", "member_id", "status", "created_at", "updated_at", "schema")
    return {"name": "member", "properties": {name: {"type": "string"} for name in names}}


@routes.get("/v2/schemas/members", allow=READER)
def members_schema(call: Call[object]) -> Json:
    listed = {"type": "array", "items": member_schema(call)}
    return {"name": "members", "properties": {"members": listed}}
