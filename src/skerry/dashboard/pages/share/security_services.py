"""The pages of security services."""

from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    field,
)
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind, Panel, by_name
from skerry.dashboard.pages.share.common import API

_SERVICES = f"{API}/security-services"
TYPES = {"active_directory": "Active Directory", "ldap": "LDAP", "kerberos": "Kerberos"}
_OF_DOMAIN = ("type", "active_directory")
_FIELDS = [
    forms.name_field(required=True),
    Field(
        "type", "Type", "radio", forms.labelled(TYPES), default="active_directory", is_checked=False
    ),
    Field("domain", "Domain", hint="The domain's DNS name, the directory's base, or the realm."),
    Field(
        "server",
        "Servers",
        hint="Names or addresses, between commas. A domain's controllers are found without.",
    ),
    Field("dns_ip", "DNS servers", hint="Addresses, between commas."),
    Field(
        "user",
        "User",
        hint="An account that may create computer accounts or principals, or read the directory.",
    ),
    Field("password", "Password", "password"),
    Field(
        "ou",
        "Organizational unit",
        hint="Where the computer account goes, such as Servers/Files.",
        only_with=_OF_DOMAIN,
    ),
    Field(
        "default_ad_site",
        "Site",
        hint="In place of servers, a site whose controllers to use.",
        only_with=_OF_DOMAIN,
    ),
]


def _panels(service: Item) -> list[Panel]:
    own = {"security_service_id": service["id"], "all_tenants": 1}
    return [
        Panel("Share networks", "Add it on the page of a share network.", "share-networks", own)
    ]


SECURITY_SERVICES = Kind(
    "security-services",
    "security service",
    _SERVICES,
    {"Type": field("type", TYPES.get), "Domain": field("domain"), "Created": CREATED},
    about="The Windows domains, LDAP directories and Kerberos realms that share servers use.",
    empty="Create one, and add it to a share network.",
    sorts=by_name(Type="type", Domain="domain"),
    status=None,
    facts={
        "Servers": field("server"),
        "DNS servers": field("dns_ip"),
        "User": field("user"),
        "Organizational unit": field("ou"),
        "Site": field("default_ad_site"),
        "Description": DESCRIPTION,
    },
    panels=_panels,
    creations=[
        Action(
            "new",
            "Create security service",
            Request("POST", _SERVICES, "security_service"),
            lambda _: _FIELDS,
            makes="security-services",
        )
    ],
    actions=[
        actions.editing(_SERVICES, "security_service"),
        actions.deletion(_SERVICES, "security service", "Skerry forgets it and its password."),
    ],
)
