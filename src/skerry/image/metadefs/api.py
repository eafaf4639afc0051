"""The routes of metadata definitions. They are built in, and can only be read."""

from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json
from skerry.http.policy import READER
from skerry.http.routes import Routes
from skerry.image.api_common import ImageCall
from skerry.image.metadefs import views
from skerry.image.metadefs.namespaces import FLAVOR, IMAGE, NAMESPACES, VOLUME, Namespace

routes = Routes("/v2")

_ALL = "/metadefs/namespaces"
_ONE = _ALL + "/{namespace}"
_SORT_KEYS = (None, "namespace", "created_at", "updated_at")  # They all have the same times.


@routes.get(_ALL, allow=READER)
def index(call: ImageCall) -> Json:
    query = call.query
    if query.text("sort_key") not in _SORT_KEYS or query.text("sort_dir") not in (
        None,
        "asc",
        "desc",
    ):
        raise Invalid("Namespaces are sorted by 'namespace', in the direction 'asc' or 'desc'.")
    found = sorted(NAMESPACES, reverse=query.text("sort_dir") != "asc")
    if marker := query.text("marker"):
        del found[: found.index(_get(marker)) + 1]
    if types := {name for each in query.every("resource_types") for name in each.split(",")}:
        found = [each for each in found if types & each.prefixes.keys()]
    listed = query.matching(map(views.summary, found), "visibility")
    page, reply = listed[: query.number("limit") or None], {"first": f"/v2{_ALL}"}
    if page != listed:
        reply["next"] = call.path_after(page[-1]["namespace"])
    return {"namespaces": page, "schema": "/v2/schemas/metadefs/namespaces", **reply}


@routes.get(_ONE, allow=READER)
def show(call: ImageCall, namespace: str) -> Json:
    return views.detail(_get(namespace), call.query.text("resource_type"))


@routes.get(_ONE + "/properties", allow=READER)
def index_properties(call: ImageCall, namespace: str) -> Json:
    return {"properties": _get(namespace).properties}


@routes.get(_ONE + "/properties/{name}", allow=READER)
def show_property(call: ImageCall, namespace: str, name: str) -> Json:
    if name not in (properties := show(call, namespace)["properties"]):
        raise NotFound(f"The namespace {namespace} has no property '{name}'.")
    return {"name": name, **properties[name]}


@routes.get(_ONE + "/resource_types", allow=READER)
def index_associations(call: ImageCall, namespace: str) -> Json:
    return {"resource_type_associations": views.associations(_get(namespace))}


@routes.get(_ONE + "/objects", allow=READER)
@routes.get(_ONE + "/tags", allow=READER)
def index_others(call: ImageCall, namespace: str) -> Json:
    """No namespace has objects or tags."""
    _get(namespace)
    return {call.path.rpartition("/")[2]: []}


@routes.get("/metadefs/resource_types", allow=READER)
def index_resource_types(call: ImageCall) -> Json:
    return {"resource_types": [{"name": name, **views.TIMES} for name in (IMAGE, FLAVOR, VOLUME)]}


@routes.get("/schemas/metadefs/{kind}", allow=READER)
def show_schema(call: ImageCall, kind: str) -> Json:
    name = kind.replace("resource_type", "resource_type_association")
    if name in views.SCHEMAS:
        return views.schema(name)
    if (single := name.replace("ies", "ys").removesuffix("s")) not in views.SCHEMAS:
        raise NotFound(f"There is no schema '{kind}'.")
    return {"name": name, "properties": {name: {"type": "array", "items": views.schema(single)}}}


def _get(name: str) -> Namespace:
    for namespace in NAMESPACES:
        if namespace.name == name:
            return namespace
    raise NotFound(f"Namespace {name} could not be found.")
