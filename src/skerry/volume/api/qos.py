from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.routes import ADMIN, Routes
from skerry.storage.api.types import GivenSpecs, as_text
from skerry.volume import types
from skerry.volume.api import common
from skerry.volume.api.common import VolumeCall
from skerry.volume.tables import QOS_SPECS, VOLUME_TYPES, QosSpecs

routes = Routes("/v3")

_QOS = "/qos-specs/{qos_id}"
_LISTING = common.listing(QOS_SPECS, ["name", "consumer"])


@routes.get("/qos-specs", allow=ADMIN)
def index(call: VolumeCall) -> Json:
    page = _LISTING.page(call)
    return page.reply(call, "qos_specs", list(map(_view, page.rows)))


@routes.post("/qos-specs", allow=ADMIN, envelope="qos_specs")
def create(call: VolumeCall, body: GivenSpecs) -> Json:
    keys = as_text(body)
    return _reply(call, types.create_qos(call.tx, keys.pop("name", ""), keys))


@routes.get(_QOS, allow=ADMIN)
def show(call: VolumeCall, qos_id: str) -> Json:
    return _reply(call, QOS_SPECS.get(call.tx, qos_id))


@routes.put(_QOS, allow=ADMIN, envelope="qos_specs")
def set_keys(call: VolumeCall, qos_id: str, body: GivenSpecs) -> Json:
    types.set_qos_keys(call.tx, QOS_SPECS.get(call.tx, qos_id), as_text(body))
    return {"qos_specs": as_text(body)}


@routes.put(f"{_QOS}/delete_keys", allow=ADMIN, status=202, envelope="keys")
def unset_keys(call: VolumeCall, qos_id: str, body: list[str]) -> None:
    types.unset_qos_keys(call.tx, QOS_SPECS.get(call.tx, qos_id), body)


@routes.delete(_QOS, allow=ADMIN, status=202)
def delete(call: VolumeCall, qos_id: str) -> None:
    types.delete_qos(call.tx, QOS_SPECS.get(call.tx, qos_id), force=call.query.flag("force"))


@routes.get(f"{_QOS}/associations", allow=ADMIN)
def index_associations(call: VolumeCall, qos_id: str) -> Json:
    names = VOLUME_TYPES.names(call.tx, set(QOS_SPECS.get(call.tx, qos_id).type_ids))
    rows = [{"association_type": "volume_type", "id": key, "name": names[key]} for key in names]
    return {"qos_associations": rows}


@routes.get(f"{_QOS}/associate", allow=ADMIN, status=202, writes=True)
def associate(call: VolumeCall, qos_id: str) -> None:
    types.associate(call, QOS_SPECS.get(call.tx, qos_id), _type_id(call), to=True)


@routes.get(f"{_QOS}/disassociate", allow=ADMIN, status=202, writes=True)
def disassociate(call: VolumeCall, qos_id: str) -> None:
    types.associate(call, QOS_SPECS.get(call.tx, qos_id), _type_id(call), to=False)


@routes.get(f"{_QOS}/disassociate_all", allow=ADMIN, status=202, writes=True)
def disassociate_all(call: VolumeCall, qos_id: str) -> None:
    QOS_SPECS.update(call.tx, QOS_SPECS.get(call.tx, qos_id), type_ids=[])


def _type_id(call: VolumeCall) -> str:
    if not (type_id := call.query.text("vol_type_id")):
        raise Invalid("Give the volume type as 'vol_type_id'.")
    return type_id


def _reply(call: VolumeCall, qos: QosSpecs) -> Json:
    return {"qos_specs": _view(qos), "links": call.links("qos-specs", qos.id)}


def _view(qos: QosSpecs) -> Json:
    return {"id": qos.id, "name": qos.name, "consumer": qos.consumer, "specs": qos.specs}
