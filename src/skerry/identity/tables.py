"""The rows of the identity service."""

import uuid
from datetime import datetime

from msgspec import field

from skerry.core.table import Record, Table

DOMAIN_ID = "default"
DOMAIN_NAME = "Default"
SYSTEM = "system"  # The target of roles and tokens that are about the whole cloud.


class Named(Record, frozen=True, kw_only=True):
    id: str = field(default_factory=lambda: uuid.uuid4().hex)  # Keystone's have no hyphens.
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


class Role(Named, frozen=True, kw_only=True):
    pass


class Assignment(Record, frozen=True, kw_only=True):
    target_id: str  # A project, a domain or `SYSTEM`.
    user_id: str
    role_id: str


class Credential(Named, frozen=True, kw_only=True):
    user_id: str
    project_id: str
    roles: list[str]
    secret_hash: str
    unrestricted: bool
    expires_at: datetime | None


class Token(Record, frozen=True, kw_only=True):
    """Its id is a hash of the secret. Whatever takes away a right deletes the token."""

    user_id: str
    target_id: str | None
    scope: str | None  # What the target is: "project", "domain" or "system".
    roles: list[str]
    methods: list[str]
    credential_id: str | None
    expires_at: datetime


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
ROLES = Table("roles", Role, "role", unique=["name"])
ASSIGNMENTS = Table(
    "role_assignments",
    Assignment,
    "role assignment",
    indexes=["target_id"],
    unique=[("user_id", "target_id", "role_id")],
    references={"user_id": "users", "role_id": "roles"},
)
CREDENTIALS = Table(
    "application_credentials",
    Credential,
    "application credential",
    unique=[("name", "user_id")],
    references={"project_id": "projects", "user_id": "users"},
)
TOKENS = Table(
    "tokens",
    Token,
    "token",
    indexes=["expires_at", "target_id"],
    references={"user_id": "users", "credential_id": "application_credentials"},
)
