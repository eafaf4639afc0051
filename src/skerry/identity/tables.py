"""The rows of the identity service."""

import uuid
from datetime import datetime

from msgspec import field

from skerry.core.table import Record, Table

DOMAIN_ID = "default"
DOMAIN_NAME = "Default"
SYSTEM = "system"  # The target of roles and tokens that are about the whole cloud.


class Identified(Record, frozen=True, kw_only=True):
    id: str = field(default_factory=lambda: uuid.uuid4().hex)  # Keystone's have no hyphens.


class Named(Identified, frozen=True, kw_only=True):
    name: str
    description: str | None = None


class Project(Named, frozen=True, kw_only=True):
    """As in Keystone, a domain is a project that is in no domain and has no parent."""

    domain_id: str | None
    parent_id: str | None
    enabled: bool = True
    tags: list[str] = []

    @property
    def is_domain(self) -> bool:
        return self.domain_id is None


class User(Named, frozen=True, kw_only=True):
    domain_id: str
    enabled: bool = True
    default_project_id: str | None = None
    password_hash: str | None = None
    extra: dict[str, str] = {}  # Keystone keeps any further attribute, such as `email`.


class Group(Named, frozen=True, kw_only=True):
    domain_id: str


class Membership(Record, frozen=True, kw_only=True):
    group_id: str
    user_id: str


class Role(Named, frozen=True, kw_only=True):
    domain_id: str | None = None  # A domain's role only stands for the global ones that it implies.
    implies: list[str] = []  # Ids. What the built-in roles imply of each other is not stored.


class Assignment(Record, frozen=True, kw_only=True):
    """A role that either a user or a group holds."""

    target_id: str  # A project, a domain or `SYSTEM`.
    user_id: str | None = None
    group_id: str | None = None
    role_id: str


class AccessRule(Identified, frozen=True, kw_only=True):
    """A kind of request to which a user's application credentials can be limited."""

    user_id: str
    service: str
    method: str
    path: str


class Credential(Named, frozen=True, kw_only=True):
    user_id: str
    project_id: str
    roles: list[str]
    secret_hash: str
    unrestricted: bool
    expires_at: datetime | None
    access_rule_ids: list[str] = []  # With none, it may make any request.


class Token(Record, frozen=True, kw_only=True):
    """Its id is a hash of the secret. Whatever takes away a right deletes the token."""

    user_id: str
    target_id: str | None
    scope: str | None  # What the target is: "project", "domain" or "system".
    roles: list[str]
    methods: list[str]
    credential_id: str | None
    expires_at: datetime


class Region(Identified, frozen=True, kw_only=True):
    description: str = ""
    parent_region_id: str | None = None


class Service(Named, frozen=True, kw_only=True):
    type: str
    enabled: bool = True


class Endpoint(Identified, frozen=True, kw_only=True):
    service_id: str
    interface: str
    url: str
    region_id: str | None = None
    enabled: bool = True


PROJECTS = Table(
    "projects",
    Project,
    "project",
    unique=[("name", "domain_id")],
    references={"domain_id": "projects", "parent_id": "projects"},
)
USERS = Table(
    "users", User, "user", unique=[("name", "domain_id")], references={"domain_id": "projects"}
)
GROUPS = Table(
    "user_groups",
    Group,
    "group",
    unique=[("name", "domain_id")],
    references={"domain_id": "projects"},
)
MEMBERSHIPS = Table(
    "group_memberships",
    Membership,
    "membership",
    unique=[("group_id", "user_id")],
    references={"group_id": "user_groups", "user_id": "users"},
)
ROLES = Table("roles", Role, "role", unique=[("name", "domain_id")], cached=True)
ASSIGNMENTS = Table(
    "role_assignments",
    Assignment,
    "role assignment",
    indexes=["target_id"],
    unique=[("user_id", "target_id", "role_id"), ("group_id", "target_id", "role_id")],
    references={"user_id": "users", "group_id": "user_groups", "role_id": "roles"},
)
ACCESS_RULES = Table(
    "credential_access_rules",
    AccessRule,
    "access rule",
    references={"user_id": "users"},
    cached=True,
)
CREDENTIALS = Table(
    "application_credentials",
    Credential,
    "application credential",
    unique=[("name", "user_id")],
    references={"project_id": "projects", "user_id": "users"},
    cached=True,
)
TOKENS = Table(
    "tokens",
    Token,
    "token",
    indexes=["expires_at", "target_id"],
    references={"user_id": "users", "credential_id": "application_credentials"},
    cached=True,
)
# These hold only what an administrator has added to the catalog.
REGIONS = Table("catalog_regions", Region, "region")
SERVICES = Table("catalog_services", Service, "service")
ENDPOINTS = Table("catalog_endpoints", Endpoint, "endpoint")
