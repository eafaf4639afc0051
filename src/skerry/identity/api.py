"""Keystone's API: the routes of all its resources."""

from skerry.http.error_formats import ErrorFormat, keystone_error
from skerry.http.routes import Api
from skerry.identity.application_credentials import api as application_credentials
from skerry.identity.catalog import api as catalog
from skerry.identity.discovery import api as discovery
from skerry.identity.domains import api as domains
from skerry.identity.projects import api as projects
from skerry.identity.role_assignments import api as role_assignments
from skerry.identity.roles import api as roles
from skerry.identity.tokens import api as tokens
from skerry.identity.users import api as users

_MODULES = (
    application_credentials,
    catalog,
    discovery,
    domains,
    projects,
    role_assignments,
    roles,
    tokens,
    users,
)

API = Api(
    "/identity",
    ErrorFormat(keystone_error),
    [each.routes for each in _MODULES],
    needs_project=False,
)
