import uuid
from datetime import datetime

from msgspec import field

from skerry.core.table import Record, Table

DOMAIN_ID = "default"
DOMAIN_NAME = "Default"


class Named(Record, frozen=True, kw_only=True):
    id: str = field(default_factory=lambda: uuid.uuid4().hex)  # Keystone's have no hyphens.
    name: str
    description: str | None = None


class Project(Named, frozen=True, kw_only=True):
    domain_id: str = DOMAIN_ID
    enabled: bool = True


class User(Named, frozen=True, kw_only=True):
    domain_id: str = DOMAIN_ID
    enabled: bool = True
    email: str | None = None
    default_project_id: str | None = None
    password_hash: str | None = None


class Role(Named, frozen=True, kw_only=True):
    pass


class Assignment(Record, frozen=True, kw_only=True):
    project_id: str
    user_id: str
    role_id: str


class Token(Record, frozen=True, kw_only=True):
    """Its id is a hash of the secret. Whatever takes away a right deletes the token."""

    user_id: str
    project_id: str | None
    roles: list[str]
    methods: list[str]
    expires_at: datetime


PROJECTS = Table("projects", Project, "project", unique=["name domain_id"])
USERS = Table("users", User, "user", unique=["name domain_id"])
ROLES = Table("roles", Role, "role", unique=["name"])
ASSIGNMENTS = Table(
    "role_assignments",
    Assignment,
    "role assignment",
    unique=["user_id project_id role_id"],
    references={"project_id": "projects", "user_id": "users", "role_id": "roles"},
)
TOKENS = Table(
    "tokens",
    Token,
    "token",
    indexes=["expires_at"],
    references={"project_id": "projects", "user_id": "users"},
)
