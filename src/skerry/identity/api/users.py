from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, SIGNED_IN, Routes
from skerry.identity import users
from skerry.identity.api import views
from skerry.identity.api.views import IdentityCall
from skerry.identity.tables import USERS

routes = Routes("/v3")

_LISTING = Listing(USERS, "name domain_id enabled", order="name:asc")


@routes.get("/users", allow=ADMIN)
def index(call: IdentityCall) -> Json:
    page = _LISTING.page(call)
    found = [views.user(call, user) for user in page.rows]
    return views.collection(call, "users", found, page.next_path)


@routes.post("/users", allow=ADMIN, status=201, envelope="user", slow=True)
def create(call: IdentityCall, body: users.NewUser) -> Json:
    return {"user": views.user(call, users.create(call.tx, body))}


@routes.get("/users/{user_id}", allow=SIGNED_IN)
def show(call: IdentityCall, user_id: str) -> Json:
    return {"user": views.user(call, users.get(call, user_id))}


@routes.add("PATCH", "/users/{user_id}", allow=ADMIN, envelope="user", slow=True)
def update(call: IdentityCall, user_id: str, body: users.UserChanges) -> Json:
    return {"user": views.user(call, users.update(call.tx, user_id, body))}


@routes.delete("/users/{user_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, user_id: str) -> None:
    users.delete(call.tx, user_id)
