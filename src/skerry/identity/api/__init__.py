from skerry.http.error_formats import ErrorFormat, keystone_error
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
    "/identity",
    ErrorFormat(keystone_error),
    [each.routes for each in _MODULES],
    needs_project=False,
)
