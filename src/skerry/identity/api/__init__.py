from skerry.http.dialects import Dialect, keystone_error
from skerry.http.routes import Api
from skerry.identity.api import discovery, projects, roles, tokens, users

API = Api(
    "/identity",
    Dialect(keystone_error),
    [discovery.routes, projects.routes, roles.routes, tokens.routes, users.routes],
)
