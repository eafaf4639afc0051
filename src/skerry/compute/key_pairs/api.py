"""The routes of key pairs: /os-keypairs. They belong to a user, so a reader has them too."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import PAGING, ComputeCall
from skerry.compute.key_pairs.records import (
    NewKeyPair,
    create_key_pair,
    delete_key_pair,
    get_key_pair,
    owner_of_keys,
)
from skerry.compute.key_pairs.views import key_pair_detail_view, key_pair_view, new_key_pair_view
from skerry.compute.tables import KEY_PAIRS
from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.call import Reply
from skerry.http.listing import Listing
from skerry.http.policy import READER
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

_PAIRS, _PAIR = "/os-keypairs", "/os-keypairs/{name}"
_LISTING = Listing(
    KEY_PAIRS, [], sort_aliases={"name": "name"}, order="name:asc", marker="name", zero_is_none=True
)
_OF_USER = KnownParameters(mv.STRICT_REQUESTS, ["user_id"])
_OF_LIST = KnownParameters(mv.STRICT_REQUESTS, ["user_id", *PAGING])


@routes.get(_PAIRS, until=mv.KEY_PAIR_PAGES, allow=READER)
def index_all(call: ComputeCall) -> Json:
    pairs = KEY_PAIRS.all(call.tx, user_id=_user(call))
    return {"keypairs": [{"keypair": key_pair_view(call, pair)} for pair in pairs]}


@routes.get(_PAIRS, since=mv.KEY_PAIR_PAGES, allow=READER, only=_OF_LIST)
def index(call: ComputeCall) -> Json:
    page = _LISTING.page(call, KEY_PAIRS.c.user_id == _user(call))
    views = [{"keypair": key_pair_view(call, pair)} for pair in page.rows]
    return page.reply(call, "keypairs", views)


@routes.post(_PAIRS, allow=READER, envelope="keypair", slow=True)
def create(call: ComputeCall, body: NewKeyPair) -> Reply:
    if body.public_key is None and call.at_least(mv.IMPORT_ONLY_KEY_PAIRS):
        raise Invalid(f"From API version {mv.IMPORT_ONLY_KEY_PAIRS} a 'public_key' is needed.")
    view = new_key_pair_view(call, *create_key_pair(call, body))
    return Reply({"keypair": view}, 201 if call.at_least(mv.KEY_PAIR_TYPES) else 200)


@routes.get(_PAIR, allow=READER, only=_OF_USER)
def show(call: ComputeCall, name: str) -> Json:
    return {"keypair": key_pair_detail_view(call, get_key_pair(call, name, _user(call)))}


@routes.delete(_PAIR, allow=READER, status=202, only=_OF_USER)
def delete(call: ComputeCall, name: str) -> Reply:
    delete_key_pair(call, name, _user(call))
    return Reply(status=204 if call.at_least(mv.KEY_PAIR_TYPES) else 202)


def _user(call: ComputeCall) -> str:
    named = call.query.text("user_id", since=mv.KEY_PAIR_USER, ignored=True)
    return owner_of_keys(call.caller, named)
