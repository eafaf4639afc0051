"""The routes that every kind of type has: those of its specs, and of who may use it."""

from collections.abc import Callable, Container
from typing import Annotated, Any

from msgspec import Meta, Struct

from skerry.core.errors import Forbidden, Invalid, NotFound
from skerry.core.fields import Json, Name
from skerry.core.table import Condition
from skerry.http import bodies
from skerry.http.call import Call
from skerry.http.policy import ADMIN
from skerry.http.routes import Options, Routes
from skerry.storage.types import StorageType, TypeCatalog

GivenSpecs = Annotated[dict[Name, Name | bool | int | float], Meta(max_length=128)]


class ProjectAccess(Struct):
    project: Annotated[str, Meta(pattern=r"^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\Z")]


def as_text(specs: GivenSpecs) -> dict[str, str]:
    return {key: str(value) for key, value in specs.items()}


def listed(call: Call[object], catalog: TypeCatalog) -> list[Condition]:
    """Select the types that a list shows. Only an administrator can ask for more."""
    usable = catalog.open_to(call.caller.project_id)
    if (asked := call.query.text("is_public")) is None or not call.caller.is_admin:
        return [usable]
    if asked.lower() in ("all", "none"):
        return []
    return [usable if call.query.flag("is_public") else ~catalog.table.c.is_public]


def add_spec_routes(
    routes: Routes,
    path: str,
    key: str,
    catalog: TypeCatalog,
    common: Options,
    deleted: int,
    merged: int = 200,
    required: Callable[[Call[object]], Container[str]] = lambda _: (),
) -> None:
    """Add the routes of a type's specs, which a body holds under `key`.

    `deleted` and `merged` are the statuses of those two replies.
    """

    def get(call: Call[object], type_id: str) -> StorageType:
        return catalog.get(call.tx, call.caller, type_id)

    def merge(call: Call[object], type_id: str, given: GivenSpecs) -> dict[str, str]:
        found = get(call, type_id)
        changed = catalog.set_specs(call.tx, found, found.extra_specs | as_text(given))
        return {name: changed.extra_specs[name] for name in given}

    @routes.post(path, allow=ADMIN, **(common | Options(envelope=key, status=merged)))
    def update(call: Call[object], type_id: str, body: GivenSpecs) -> Json:
        return {key: merge(call, type_id, body)}

    @routes.get(path + "/{name}", allow=ADMIN, **common)
    def show(call: Call[object], type_id: str, name: str) -> Json:
        return {name: catalog.spec(get(call, type_id), name)}

    @routes.put(path + "/{name}", allow=ADMIN, **common)
    def put(call: Call[object], type_id: str, name: str, body: dict[str, Any]) -> Json:
        if list(body) != [name]:
            raise Invalid(f"The body must hold the one key that the URL names, '{name}'.")
        return merge(call, type_id, bodies.convert(body, GivenSpecs))

    @routes.delete(path + "/{name}", allow=ADMIN, **(common | Options(status=deleted)))
    def delete(call: Call[object], type_id: str, name: str) -> None:
        found = get(call, type_id)
        if name in required(call):
            raise Forbidden(f"A {catalog.table.noun} needs the spec '{name}'.")
        catalog.spec(found, name)
        kept = {each: value for each, value in found.extra_specs.items() if each != name}
        catalog.set_specs(call.tx, found, kept)


def add_access_actions(routes: Routes, path: str, catalog: TypeCatalog, common: Options) -> None:
    @routes.action(path, "addProjectAccess", allow=ADMIN, **common)
    def add(call: Call[object], type_id: str, body: ProjectAccess) -> None:
        found = catalog.get(call.tx, call.caller, type_id)
        catalog.set_access(call.tx, found, body.project, to=True)

    @routes.action(path, "removeProjectAccess", allow=ADMIN, **common)
    def remove(call: Call[object], type_id: str, body: ProjectAccess) -> None:
        found = catalog.get(call.tx, call.caller, type_id)
        catalog.set_access(call.tx, found, body.project, to=False)


def access_list(call: Call[object], catalog: TypeCatalog, type_id: str, key: str) -> list[Json]:
    if (found := catalog.get(call.tx, call.caller, type_id)).is_public:
        raise NotFound(f"The {catalog.table.noun} {found.name} is public, so it has no such list.")
    return [{key: found.id, "project_id": project_id} for project_id in found.project_ids]
