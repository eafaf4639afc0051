"""The routes of tokens."""

from skerry.http.call import Reply
from skerry.http.policy import ANYONE, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall
from skerry.identity.tables import TOKENS
from skerry.identity.tokens.create import Origin, SignIn, issue_token
from skerry.identity.tokens.lookup import get_subject_token
from skerry.identity.tokens.views import token_view

routes = Routes("/v3")

_SUBJECT = "X-Subject-Token"


@routes.post("/auth/tokens", allow=ANYONE, status=201, envelope="auth", slow=True)
def issue(call: IdentityCall, body: SignIn) -> Reply:
    secret, token = issue_token(call, Origin(call.peer, call.hold_reply), body)
    return Reply({"token": token_view(call, token)}, headers={_SUBJECT: secret})


@routes.get("/auth/tokens", allow=SIGNED_IN)
def validate(call: IdentityCall) -> Reply:
    secret = call.header(_SUBJECT) or ""
    token = get_subject_token(call, secret)
    return Reply({"token": token_view(call, token)}, headers={_SUBJECT: secret})


@routes.delete("/auth/tokens", allow=SIGNED_IN, status=204)
def revoke(call: IdentityCall) -> None:
    TOKENS.delete(call.tx, get_subject_token(call, call.header(_SUBJECT), to_revoke=True))
