from skerry.core.fields import Json
from skerry.http.call import Reply
from skerry.http.routes import ANYONE, SIGNED_IN, Routes
from skerry.identity import tokens
from skerry.identity.api import views
from skerry.identity.api.views import IdentityCall
from skerry.identity.tables import TOKENS

routes = Routes("/v3")

_SUBJECT = "X-Subject-Token"


@routes.post("/auth/tokens", allow=ANYONE, status=201, envelope="auth", slow=True)
def issue(call: IdentityCall, body: tokens.SignIn) -> Reply:
    secret, token = tokens.issue(call, body)
    return Reply({"token": views.token(call, token)}, headers={_SUBJECT: secret})


@routes.get("/auth/tokens", allow=SIGNED_IN)
def validate(call: IdentityCall) -> Reply:
    secret = call.header(_SUBJECT) or ""
    token = tokens.subject(call, secret)
    return Reply({"token": views.token(call, token)}, headers={_SUBJECT: secret})


@routes.delete("/auth/tokens", allow=SIGNED_IN, status=204)
def revoke(call: IdentityCall) -> None:
    TOKENS.delete(call.tx, tokens.subject(call, call.header(_SUBJECT)))


@routes.get("/auth/catalog", allow=SIGNED_IN)
def catalog(call: IdentityCall) -> Json:
    return views.collection(call, "catalog", views.catalog(call))
