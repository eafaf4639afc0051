"""Keystone's API: the routes of all its resources."""

from skerry.http.error_formats import ErrorFormat, keystone_error
from skerry.http.routes import Api
from skerry.identity.access_rules import api as access_rules
from skerry.identity.application_credentials import api as application_credentials
from skerry.identity.catalog import api as catalog
from skerry.identity.discovery import api as discovery
from skerry.identity.domains import api as domains
from skerry.identity.groups import api as groups
from skerry.identity.limits import api as limits
from skerry.identity.projects import api as projects
from skerry.identity.projects import api_tags as project_tags
from skerry.identity.role_assignments import api as role_assignments
from skerry.identity.role_assignments import api_list as assignment_list
from skerry.identity.roles import api as roles
from skerry.identity.tokens import api as tokens
from skerry.identity.unsupported import api as unsupported
from skerry.identity.users import api as users

_MODULES = (
    access_rules,
    application_credentials,
    assignment_list,
    catalog,
    discovery,
    domains,
    groups,
    limits,
    project_tags,
    projects,
    role_assignments,
    roles,
    tokens,
    unsupported,
    users,
)

API = Api(
    "/identity",
    ErrorFormat(keystone_error),
    [each.routes for each in _MODULES],
    needs_project=False,
)
