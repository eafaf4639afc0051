"""The routes of address scopes."""

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.address_scopes.records import (
    NewScope,
    ScopeChanges,
    create_scope,
    delete_scope,
    update_scope,
)
from skerry.network.api_common import Collection, NetworkCall, if_match, plain
from skerry.network.tables import ADDRESS_SCOPES

routes = Routes("/v2.0")

_VIEWS = Collection("address_scope", ADDRESS_SCOPES, plain("ip_version"), ["ip_version"])


@routes.get("/address-scopes", allow=READER)
def index(call: NetworkCall) -> Json:
    return _VIEWS.index(call)


@routes.post("/address-scopes", allow=MEMBER, status=201, envelope="address_scope")
def create(call: NetworkCall, body: NewScope) -> Json:
    return _VIEWS.reply(call, create_scope(call, body))


@routes.get("/address-scopes/{address_scope_id}", allow=READER)
def show(call: NetworkCall, address_scope_id: str) -> Json:
    return _VIEWS.show(call, address_scope_id)


@routes.put("/address-scopes/{address_scope_id}", allow=MEMBER, envelope="address_scope")
def update(call: NetworkCall, address_scope_id: str, body: ScopeChanges) -> Json:
    return _VIEWS.reply(
        call, update_scope(call, if_match(call, ADDRESS_SCOPES, address_scope_id), body)
    )


@routes.delete("/address-scopes/{address_scope_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, address_scope_id: str) -> None:
    delete_scope(call, if_match(call, ADDRESS_SCOPES, address_scope_id))
