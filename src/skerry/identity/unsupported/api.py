"""The routes of credentials, which are EC2 keys and the secrets of second factors."""

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.policy import SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, list_reply

routes = Routes("/v3")


@routes.get("/credentials", allow=SIGNED_IN)
def index(call: IdentityCall) -> Json:
    call.query.whole()  # No filter could make a difference.
    return list_reply(call, "credentials", [])


@routes.post("/credentials", allow=SIGNED_IN)
def create(call: IdentityCall) -> None:
    raise Invalid("This cloud has no EC2 keys or second factors. Use an application credential.")
