from skerry.http.dialects import Dialect, keystone_error
from skerry.http.routes import Api
from skerry.identity.api import (
    application_credentials,
    assignments,
    catalog,
    discovery,
    domains,
    projects,
    roles,
    tokens,
    users,
)

_MODULES = (
    *(application_credentials, assignments, catalog, discovery, domains),
    *(projects, roles, tokens, users),
)

API = Api(
    "/identity", Dialect(keystone_error), [each.routes for each in _MODULES], needs_project=False
)
