from skerry.http.call import Reply
from skerry.http.routes import ANYONE, SIGNED_IN, Routes
from skerry.identity import sign_in, tokens
from skerry.identity.api import views
from skerry.identity.api.views import IdentityCall
from skerry.identity.sign_in import Visitor
from skerry.identity.tables import TOKENS

routes = Routes("/v3")

_SUBJECT = "X-Subject-Token"


@routes.post("/auth/tokens", allow=ANYONE, status=201, envelope="auth", slow=True)
def issue(call: IdentityCall, body: sign_in.SignIn) -> Reply:
    secret, token = sign_in.issue(call, Visitor(call.peer, call.hold_reply), body)
    return Reply({"token": views.token(call, token)}, headers={_SUBJECT: secret})


@routes.get("/auth/tokens", allow=SIGNED_IN)
def validate(call: IdentityCall) -> Reply:
    secret = call.header(_SUBJECT) or ""
    token = tokens.subject(call, secret)
    return Reply({"token": views.token(call, token)}, headers={_SUBJECT: secret})


@routes.delete("/auth/tokens", allow=SIGNED_IN, status=204)
def revoke(call: IdentityCall) -> None:
    TOKENS.delete(call.tx, tokens.subject(call, call.header(_SUBJECT), to_revoke=True))


@routes.post("/users/{user_id}/password", allow=ANYONE, status=204, envelope="user", slow=True)
def change_password(call: IdentityCall, user_id: str, body: sign_in.PasswordChange) -> None:
    sign_in.change_password(call, Visitor(call.peer, call.hold_reply), user_id, body)
