from skerry.compute import key_pairs
from skerry.compute.api.common import ComputeCall, number_of
from skerry.compute.tables import KEY_PAIRS, KeyPair
from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.http.times import to_microsecond

routes = Routes("/v2.1")

_PAIR = "/os-keypairs/{name}"


@routes.get("/os-keypairs", allow=READER)
def index(call: ComputeCall) -> Json:
    pairs = KEY_PAIRS.all(call.tx, user_id=call.caller.user_id)
    return {"keypairs": [{"keypair": _view(pair)} for pair in pairs]}


@routes.post("/os-keypairs", allow=MEMBER, envelope="keypair", slow=True)
def create(call: ComputeCall, body: key_pairs.NewKeyPair) -> Json:
    pair, private_key = key_pairs.create(call, body)
    secret = {"private_key": private_key} if private_key else {}
    return {"keypair": _view(pair) | {"user_id": pair.user_id} | secret}


@routes.get(_PAIR, allow=READER)
def show(call: ComputeCall, name: str) -> Json:
    pair = key_pairs.get(call, name)
    details = {
        "id": number_of(pair),
        "user_id": pair.user_id,
        "created_at": to_microsecond(pair.created_at),
        "updated_at": None,
        "deleted": False,
        "deleted_at": None,
    }
    return {"keypair": _view(pair) | details}


@routes.delete(_PAIR, allow=MEMBER, status=202)
def delete(call: ComputeCall, name: str) -> None:
    KEY_PAIRS.delete(call.tx, key_pairs.get(call, name))


def _view(pair: KeyPair) -> Json:
    return {"name": pair.name, "public_key": pair.public_key, "fingerprint": pair.fingerprint}
