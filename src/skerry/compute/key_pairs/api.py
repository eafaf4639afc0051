"""The routes of key pairs: /os-keypairs."""

from skerry.compute.api_common import ComputeCall
from skerry.compute.key_pairs.records import (
    NewKeyPair,
    create_key_pair,
    delete_key_pair,
    get_key_pair,
)
from skerry.compute.key_pairs.views import key_pair_detail_view, key_pair_view, new_key_pair_view
from skerry.compute.tables import KEY_PAIRS
from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes

routes = Routes("/v2.1")

_PAIR = "/os-keypairs/{name}"


@routes.get("/os-keypairs", allow=READER)
def index(call: ComputeCall) -> Json:
    pairs = KEY_PAIRS.all(call.tx, user_id=call.caller.user_id)
    return {"keypairs": [{"keypair": key_pair_view(call, pair)} for pair in pairs]}


@routes.post("/os-keypairs", allow=MEMBER, envelope="keypair", slow=True)
def create(call: ComputeCall, body: NewKeyPair) -> Json:
    pair, private_key = create_key_pair(call, body)
    return {"keypair": new_key_pair_view(call, pair, private_key)}


@routes.get(_PAIR, allow=READER)
def show(call: ComputeCall, name: str) -> Json:
    return {"keypair": key_pair_detail_view(call, get_key_pair(call, name))}


@routes.delete(_PAIR, allow=MEMBER, status=202)
def delete(call: ComputeCall, name: str) -> None:
    delete_key_pair(call, name)
