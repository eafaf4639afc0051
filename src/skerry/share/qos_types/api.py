"""The routes of QoS types and their specs."""

from msgspec import UNSET, Struct, UnsetType

from skerry.core.fields import Json, Name, Text, given
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Options, Routes
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, like_filters
from skerry.share.qos_types.views import qos_type_view
from skerry.share.tables import QOS_TYPES
from skerry.storage.api import types

routes = Routes("/v2")

_TYPE = "/qos-types/{type_id}"
_LISTING = Listing(QOS_TYPES.table, ["name", "description"], like_filters(QOS_TYPES.table))


class NewQosType(Struct):
    name: Name
    description: Text | None = None
    specs: types.GivenSpecs | None = None


class QosTypeChanges(Struct, forbid_unknown_fields=True):
    description: Text | UnsetType | None = UNSET


@routes.get("/qos-types", since=mv.QOS_TYPES, allow=READER)
def index(call: ShareCall) -> Json:
    page = _LISTING.page(call)
    return page.reply(call, "qos_types", list(map(qos_type_view, page.rows)))


@routes.post("/qos-types", since=mv.QOS_TYPES, allow=ADMIN, envelope="qos_type")
def create(call: ShareCall, body: NewQosType) -> Json:
    specs = types.as_text(body.specs or {})
    created = QOS_TYPES.create(call.tx, body.name, specs, description=body.description)
    return {"qos_type": qos_type_view(created)}


@routes.get(_TYPE, since=mv.QOS_TYPES, allow=READER)
def show(call: ShareCall, type_id: str) -> Json:
    return {"qos_type": qos_type_view(QOS_TYPES.get(call.tx, call.caller, type_id))}


@routes.put(_TYPE, since=mv.QOS_TYPES, allow=ADMIN, envelope="qos_type")
def update(call: ShareCall, type_id: str, body: QosTypeChanges) -> Json:
    found = QOS_TYPES.get(call.tx, call.caller, type_id)
    return {"qos_type": qos_type_view(QOS_TYPES.update(call.tx, found, **given(body)))}


@routes.delete(_TYPE, since=mv.QOS_TYPES, allow=ADMIN, status=204)
def delete(call: ShareCall, type_id: str) -> None:
    QOS_TYPES.delete(call.tx, QOS_TYPES.get(call.tx, call.caller, type_id), users=0)


@routes.get(f"{_TYPE}/specs", since=mv.QOS_TYPES, allow=ADMIN)
def index_specs(call: ShareCall, type_id: str) -> Json:
    return {"specs": QOS_TYPES.get(call.tx, call.caller, type_id).extra_specs}


types.add_spec_routes(
    routes, f"{_TYPE}/specs", "specs", QOS_TYPES, Options(since=mv.QOS_TYPES), 204
)
