"""The routes of quota sets that Nova, Cinder and Manila have alike."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from skerry.core import quota
from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.policy import ADMIN, READER, Permission


class Limited(Protocol):
    @property
    def quota(self) -> quota.Quota: ...


S = TypeVar("S", bound=Limited)


def add_routes(
    add: Callable[..., Callable[[Any], Any]],
    prefix: str,
    *,
    scope_of: Callable[[Call[S], str], str],
    limits: Callable[[Call[S], str], Json],
    change: Callable[[Call[S], str, Json], None],
    change_class: Callable[[Call[S], str, Json], None],
    reset_status: int = 202,
    class_reader: Permission = ADMIN,
) -> None:
    """Add the routes through `add`, which is like `Routes.add`.

    `scope_of` takes a project's id. The other functions take the scope that it returns.
    """
    of_project, of_class = prefix + "quota-sets/{project_id}", prefix + "quota-class-sets/{name}"

    @add("GET", f"{of_project}/defaults", allow=READER)
    def show_defaults(call: Call[S], project_id: str) -> Json:
        return {"quota_set": limits(call, quota.DEFAULTS) | {"id": project_id}}

    @add("PUT", of_project, allow=ADMIN, envelope="quota_set")
    def update(call: Call[S], project_id: str, body: Json) -> Json:
        change(call, scope := scope_of(call, project_id), body)
        return {"quota_set": limits(call, scope)}

    @add("DELETE", of_project, allow=ADMIN, status=reset_status)
    def reset(call: Call[S], project_id: str) -> None:
        call.service.quota.reset(call.tx, scope_of(call, project_id))

    @add("GET", of_class, allow=class_reader)
    def show_class(call: Call[S], name: str) -> Json:
        return {"quota_class_set": limits(call, f"class:{name}") | {"id": name}}

    @add("PUT", of_class, allow=ADMIN, envelope="quota_class_set")
    def update_class(call: Call[S], name: str, body: Json) -> Json:
        change_class(call, scope := f"class:{name}", body)
        return {"quota_class_set": limits(call, scope)}
