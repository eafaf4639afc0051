"""The routes of tokens."""

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.http.call import Reply
from skerry.http.policy import ANYONE, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, list_reply
from skerry.identity.held_roles import effective_roles
from skerry.identity.tables import SYSTEM, TOKENS
from skerry.identity.tokens.create import Origin, SignIn, issue_token
from skerry.identity.tokens.lookup import get_subject_token
from skerry.identity.tokens.views import token_view

routes = Routes("/v3")

_SUBJECT = "X-Subject-Token"
_ENFORCES_RULES = "OpenStack-Identity-Access-Rules"


@routes.post("/auth/tokens", allow=ANYONE, status=201, envelope="auth", slow=True)
def issue(call: IdentityCall, body: SignIn) -> Reply:
    secret, token = issue_token(call, Origin(call.peer, call.hold_reply), body)
    return Reply({"token": token_view(call, token)}, headers={_SUBJECT: secret})


@routes.get("/auth/tokens", allow=SIGNED_IN)
def validate(call: IdentityCall) -> Reply:
    secret = call.header(_SUBJECT) or ""
    view = token_view(call, get_subject_token(call, secret))
    is_limited = "access_rules" in view.get("application_credential", ())
    if is_limited and secret != call.header("X-Auth-Token") and not call.header(_ENFORCES_RULES):
        raise NotFound(f"The token has access rules. Send {_ENFORCES_RULES} if you enforce them.")
    return Reply({"token": view}, headers={_SUBJECT: secret})


@routes.delete("/auth/tokens", allow=SIGNED_IN, status=204)
def revoke(call: IdentityCall) -> None:
    TOKENS.delete(call.tx, get_subject_token(call, call.header(_SUBJECT), to_revoke=True))


@routes.get("/auth/system", allow=SIGNED_IN)
def index_system(call: IdentityCall) -> Json:
    has_role = effective_roles(call.tx, SYSTEM, call.caller.user_id)
    return list_reply(call, "system", [{"all": True}] if has_role else [])
