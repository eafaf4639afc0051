"""The routes of a project's tags."""

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.http import bodies
from skerry.http.policy import DOMAIN_MANAGER, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall
from skerry.identity.domain_scope import get_visible
from skerry.identity.projects.records import ProjectChanges, Tags, get_project, update_project
from skerry.identity.tables import PROJECTS, Project

routes = Routes("/v3")

_ALL = "/projects/{project_id}/tags"


@routes.get(_ALL, allow=SIGNED_IN)
def index(call: IdentityCall, project_id: str) -> Json:
    return {"tags": get_project(call, project_id).tags}


@routes.put(_ALL, allow=DOMAIN_MANAGER, envelope="tags")
def replace(call: IdentityCall, project_id: str, body: Tags) -> Json:
    return _set(call, get_visible(call, PROJECTS, project_id), body)


@routes.delete(_ALL, allow=DOMAIN_MANAGER, status=204)
def delete_all(call: IdentityCall, project_id: str) -> None:
    _set(call, get_visible(call, PROJECTS, project_id), [])


@routes.get(_ALL + "/{tag}", allow=SIGNED_IN, status=204)
def check(call: IdentityCall, project_id: str, tag: str) -> None:
    _require_tag(get_project(call, project_id), tag)


@routes.put(_ALL + "/{tag}", allow=DOMAIN_MANAGER, status=201)
def add(call: IdentityCall, project_id: str, tag: str) -> None:
    project = get_visible(call, PROJECTS, project_id)
    _set(call, project, list(dict.fromkeys([*project.tags, tag])))


@routes.delete(_ALL + "/{tag}", allow=DOMAIN_MANAGER, status=204)
def delete(call: IdentityCall, project_id: str, tag: str) -> None:
    _require_tag(project := get_visible(call, PROJECTS, project_id), tag)
    _set(call, project, [each for each in project.tags if each != tag])


def _set(call: IdentityCall, project: Project, tags: list[str]) -> Json:
    changes = bodies.convert({"tags": tags}, ProjectChanges)
    return {"tags": update_project(call.tx, project, changes).tags}


def _require_tag(project: Project, tag: str) -> None:
    if tag not in project.tags:
        raise NotFound(f"Project {project.id} has no tag '{tag}'.")
