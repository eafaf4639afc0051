from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.listing import Listing
from skerry.http.routes import READER, Routes
from skerry.storage.types import StorageType
from skerry.volume.tables import VOLUME_TYPES

routes = Routes("/v3")

_LISTING = Listing(VOLUME_TYPES.table, "name")


@routes.get("/types", allow=READER)
def index(call: Call[object]) -> Json:
    page = _LISTING.page(call, VOLUME_TYPES.open_to(call.caller.project_id))
    return page.reply(call, "volume_types", [_view(call, each) for each in page.rows])


@routes.get("/types/default", allow=READER)
def show_default(call: Call[object]) -> Json:
    return {"volume_type": _view(call, VOLUME_TYPES.default(call.tx))}


@routes.get("/types/{type_id}", allow=READER)
def show(call: Call[object], type_id: str) -> Json:
    return {"volume_type": _view(call, VOLUME_TYPES.get(call.tx, call.caller, type_id))}


def _view(call: Call[object], volume_type: StorageType) -> Json:
    return {
        "id": volume_type.id,
        "name": volume_type.name,
        "description": volume_type.description,
        "is_public": volume_type.is_public,
        "os-volume-type-access:is_public": volume_type.is_public,
        **call.for_admin({"extra_specs": volume_type.extra_specs, "qos_specs_id": None}),
    }
