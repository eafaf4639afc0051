"""Metadata definitions as JSON, and the schemas that glanceclient builds its models from."""

from skerry.core.fields import Json
from skerry.http.discovery import UPDATED
from skerry.image.metadefs.namespaces import VOLUME, Namespace

TIMES = {"created_at": UPDATED, "updated_at": UPDATED}
# The attributes of each kind. Its list has the kind's name in the plural.
SCHEMAS = {
    "namespace": ("namespace", "display_name", "description", "visibility", "protected", "owner"),
    "resource_type_association": ("name", "prefix", "properties_target"),
    "property": ("name", "title", "description", "type", "enum", "minimum"),
    "object": ("name", "description", "required"),
    "tag": ("name",),
}


def summary(namespace: Namespace) -> Json:
    return TIMES | {
        "namespace": namespace.name,
        "display_name": namespace.title,
        "description": namespace.title,
        "visibility": "public",
        "protected": True,
        "owner": "admin",
        "resource_type_associations": associations(namespace),
        "self": f"/v2/metadefs/namespaces/{namespace.name}",
        "schema": "/v2/schemas/metadefs/namespace",
    }


def detail(namespace: Namespace, resource_type: str | None) -> Json:
    """With a type of resource, each property has the name that it has there."""
    prefix = namespace.prefixes.get(resource_type or "", "")
    properties = {prefix + name: each for name, each in namespace.properties.items()}
    return summary(namespace) | {"properties": properties}


def associations(namespace: Namespace) -> list[Json]:
    return [
        {"name": name, **TIMES}
        | ({"prefix": prefix} if prefix else {})
        | ({"properties_target": "image"} if name == VOLUME else {})
        for name, prefix in namespace.prefixes.items()
    ]


def schema(kind: str) -> Json:
    return {"name": kind, "properties": {name: {} for name in SCHEMAS[kind]}}
