"""The type that each project's volumes get by default."""

from msgspec import Struct

from skerry.core.fields import Json
from skerry.http.routes import ADMIN, Routes
from skerry.volume import microversions as mv
from skerry.volume import types
from skerry.volume.api.common import VolumeCall
from skerry.volume.tables import DEFAULT_TYPES, DefaultType

routes = Routes("/v3")

_DEFAULT = "/default-types/{project_id}"


class NewDefault(Struct):
    volume_type: str


@routes.get("/default-types", since=mv.V3_62, allow=ADMIN)
def index(call: VolumeCall) -> Json:
    return {"default_types": list(map(_view, DEFAULT_TYPES.all(call.tx)))}


@routes.get(_DEFAULT, since=mv.V3_62, allow=ADMIN)
def show(call: VolumeCall, project_id: str) -> Json:
    return {"default_type": _view(types.own_default(call.tx, project_id))}


@routes.put(_DEFAULT, since=mv.V3_62, allow=ADMIN, envelope="default_type")
def update(call: VolumeCall, project_id: str, body: NewDefault) -> Json:
    return {"default_type": _view(types.set_default(call, project_id, body.volume_type))}


@routes.delete(_DEFAULT, since=mv.V3_62, allow=ADMIN, status=204)
def delete(call: VolumeCall, project_id: str) -> None:
    DEFAULT_TYPES.delete(call.tx, types.own_default(call.tx, project_id))


def _view(default: DefaultType) -> Json:
    return {"project_id": default.project_id, "volume_type_id": default.type_id}
