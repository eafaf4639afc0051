"""The routes of application credentials."""

from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.policy import SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, page_reply
from skerry.identity.application_credentials.records import (
    NewCredential,
    create_credential,
    delete_credential,
    get_credential,
    hashed_secret,
)
from skerry.identity.application_credentials.views import credential_view
from skerry.identity.domain_scope import get_owner
from skerry.identity.tables import CREDENTIALS, Token
from skerry.identity.tokens.lookup import get_token

routes = Routes("/v3")

_KEY = "application_credential"
_ALL = "/users/{user_id}/application_credentials"
_LISTING = Listing(CREDENTIALS, ["name"], order="name:asc")


@routes.get(_ALL, allow=SIGNED_IN)
def index(call: IdentityCall, user_id: str) -> Json:
    page = _LISTING.page(call, CREDENTIALS.c.user_id == get_owner(call, user_id).id)
    return page_reply(call, f"{_KEY}s", page, credential_view)


@routes.post(_ALL, allow=SIGNED_IN, status=201, envelope=_KEY, slow=True)
def create(call: IdentityCall, user_id: str, body: NewCredential) -> Json:
    secret, secret_hash = hashed_secret(body)
    credential = create_credential(call, _own_token(call), user_id, body, secret_hash)
    return {_KEY: credential_view(call, credential) | {"secret": secret}}


@routes.get(_ALL + "/{credential_id}", allow=SIGNED_IN)
def show(call: IdentityCall, user_id: str, credential_id: str) -> Json:
    return {_KEY: credential_view(call, get_credential(call, user_id, credential_id))}


@routes.delete(_ALL + "/{credential_id}", allow=SIGNED_IN, status=204)
def delete(call: IdentityCall, user_id: str, credential_id: str) -> None:
    delete_credential(call, _own_token(call), user_id, credential_id)


def _own_token(call: IdentityCall) -> Token:
    return get_token(call.tx, call.header("X-Auth-Token"))
