from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.routes import SIGNED_IN, Routes
from skerry.http.times import to_microsecond
from skerry.identity import application_credentials as credentials
from skerry.identity import tokens, users
from skerry.identity.api import views
from skerry.identity.api.views import IdentityCall
from skerry.identity.tables import CREDENTIALS, Credential, Token

routes = Routes("/v3")

_KEY = "application_credential"
_ALL = "/users/{user_id}/application_credentials"
_LISTING = Listing(CREDENTIALS, ["name"], order="name:asc")


@routes.get(_ALL, allow=SIGNED_IN)
def index(call: IdentityCall, user_id: str) -> Json:
    page = _LISTING.page(call, CREDENTIALS.c.user_id == users.get(call, user_id).id)
    return views.page(call, f"{_KEY}s", page, _view)


@routes.post(_ALL, allow=SIGNED_IN, status=201, envelope=_KEY, slow=True)
def create(call: IdentityCall, user_id: str, body: credentials.NewCredential) -> Json:
    secret, secret_hash = credentials.hashed_secret(body)
    credential = credentials.create(call, _own_token(call), user_id, body, secret_hash)
    return {_KEY: _view(call, credential) | {"secret": secret}}


@routes.get(_ALL + "/{credential_id}", allow=SIGNED_IN)
def show(call: IdentityCall, user_id: str, credential_id: str) -> Json:
    return {_KEY: _view(call, credentials.get(call, user_id, credential_id))}


@routes.delete(_ALL + "/{credential_id}", allow=SIGNED_IN, status=204)
def delete(call: IdentityCall, user_id: str, credential_id: str) -> None:
    credentials.delete(call, _own_token(call), user_id, credential_id)


def _own_token(call: IdentityCall) -> Token:
    return tokens.lookup(call.tx, call.header("X-Auth-Token"))


def _view(call: IdentityCall, record: Credential) -> Json:
    return views.named(call, f"users/{record.user_id}/{_KEY}s", record) | {
        "user_id": record.user_id,
        "project_id": record.project_id,
        "roles": views.roles_named(call, record.roles),
        "unrestricted": record.unrestricted,
        "access_rules": [],
        "expires_at": record.expires_at and to_microsecond(record.expires_at),
    }
