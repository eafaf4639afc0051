"""The routes that give a project a default volume type of its own."""

from skerry.core.fields import Json
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall
from skerry.volume.tables import DEFAULT_TYPES
from skerry.volume.types import views
from skerry.volume.types.default_types import (
    NewDefault,
    get_project_default,
    set_project_default,
    unset_project_default,
)

routes = Routes("/v3")

_PATH = "/default-types/{project_id}"


@routes.get("/default-types", since=mv.DEFAULT_TYPES, allow=ADMIN)
def index(call: VolumeCall) -> Json:
    return {"default_types": [views.default_type(each) for each in DEFAULT_TYPES.all(call.tx)]}


@routes.get(_PATH, since=mv.DEFAULT_TYPES, allow=ADMIN)
def show(call: VolumeCall, project_id: str) -> Json:
    return {"default_type": views.default_type(get_project_default(call.tx, project_id))}


@routes.put(_PATH, since=mv.DEFAULT_TYPES, allow=ADMIN, envelope="default_type")
def update(call: VolumeCall, project_id: str, body: NewDefault) -> Json:
    default = set_project_default(call, project_id, body.volume_type)
    return {"default_type": views.default_type(default)}


@routes.delete(_PATH, since=mv.DEFAULT_TYPES, allow=ADMIN, status=204)
def delete(call: VolumeCall, project_id: str) -> None:
    unset_project_default(call.tx, project_id)
