"""The routes of QoS specs."""

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.storage.api.types import GivenSpecs, as_text
from skerry.volume.api_common import VolumeCall, cinder_listing
from skerry.volume.tables import QOS_SPECS, QosSpecs
from skerry.volume.types import views
from skerry.volume.types.qos_specs import (
    associate_type,
    create_qos_specs,
    delete_qos_specs,
    disassociate_type,
    set_qos_keys,
    unset_qos_keys,
)

routes = Routes("/v3")

_PATH = "/qos-specs/{qos_id}"
_LISTING = cinder_listing(QOS_SPECS, ["name", "consumer"])


@routes.get("/qos-specs", allow=ADMIN)
def index(call: VolumeCall) -> Json:
    page = _LISTING.page(call)
    return page.reply(call, "qos_specs", [views.qos_specs(each) for each in page.rows])


@routes.post("/qos-specs", allow=ADMIN, envelope="qos_specs")
def create(call: VolumeCall, body: GivenSpecs) -> Json:
    keys = as_text(body)
    return _reply(call, create_qos_specs(call.tx, keys.pop("name", ""), keys))


@routes.get(_PATH, allow=ADMIN)
def show(call: VolumeCall, qos_id: str) -> Json:
    return _reply(call, QOS_SPECS.get(call.tx, qos_id))


@routes.put(_PATH, allow=ADMIN, envelope="qos_specs")
def set_keys(call: VolumeCall, qos_id: str, body: GivenSpecs) -> Json:
    set_qos_keys(call.tx, QOS_SPECS.get(call.tx, qos_id), as_text(body))
    return {"qos_specs": as_text(body)}


@routes.put(f"{_PATH}/delete_keys", allow=ADMIN, status=202, envelope="keys")
def unset_keys(call: VolumeCall, qos_id: str, body: list[str]) -> None:
    unset_qos_keys(call.tx, QOS_SPECS.get(call.tx, qos_id), body)


@routes.delete(_PATH, allow=ADMIN, status=202)
def delete(call: VolumeCall, qos_id: str) -> None:
    delete_qos_specs(call.tx, QOS_SPECS.get(call.tx, qos_id), force=call.query.flag("force"))


@routes.get(f"{_PATH}/associations", allow=ADMIN)
def index_associations(call: VolumeCall, qos_id: str) -> Json:
    return {"qos_associations": views.qos_associations(call, QOS_SPECS.get(call.tx, qos_id))}


@routes.get(f"{_PATH}/associate", allow=ADMIN, status=202, writes=True)
def associate(call: VolumeCall, qos_id: str) -> None:
    associate_type(call, QOS_SPECS.get(call.tx, qos_id), _type_id(call))


@routes.get(f"{_PATH}/disassociate", allow=ADMIN, status=202, writes=True)
def disassociate(call: VolumeCall, qos_id: str) -> None:
    disassociate_type(call, QOS_SPECS.get(call.tx, qos_id), _type_id(call))


@routes.get(f"{_PATH}/disassociate_all", allow=ADMIN, status=202, writes=True)
def disassociate_all(call: VolumeCall, qos_id: str) -> None:
    QOS_SPECS.update(call.tx, QOS_SPECS.get(call.tx, qos_id), type_ids=[])


def _type_id(call: VolumeCall) -> str:
    if not (type_id := call.query.text("vol_type_id")):
        raise Invalid("Give the volume type as 'vol_type_id'.")
    return type_id


def _reply(call: VolumeCall, qos: QosSpecs) -> Json:
    return {"qos_specs": views.qos_specs(qos), "links": call.links("qos-specs", qos.id)}
