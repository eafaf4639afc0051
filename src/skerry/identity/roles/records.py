"""Creating, changing and deleting roles, and the rules by which one implies another."""

from msgspec import UNSET, Struct, UnsetType

from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Forbidden, Invalid, NotFound
from skerry.core.fields import Text, given
from skerry.core.json_columns import has_item
from skerry.identity import names, revocation
from skerry.identity.held_roles import RoleGraph, is_built_in
from skerry.identity.names import UserName
from skerry.identity.projects.records import get_domain
from skerry.identity.tables import CREDENTIALS, ROLES, TOKENS, Role


class NewRole(Struct):
    name: UserName
    description: Text | None = None
    domain_id: str | None = None


class RoleChanges(Struct):
    name: UserName | UnsetType = UNSET
    description: Text | UnsetType | None = UNSET
    domain_id: str | UnsetType | None = UNSET


def create_role(tx: Transaction, new: NewRole) -> Role:
    domain_id = get_domain(tx, new.domain_id).id if new.domain_id else None
    names.require_free(tx, ROLES, new.name, domain_id=domain_id)
    return ROLES.insert(tx, Role(name=new.name, description=new.description, domain_id=domain_id))


def update_role(tx: Transaction, role_id: str, changes: RoleChanges) -> Role:
    role, fields = ROLES.get(tx, role_id), given(changes)
    if fields.pop("domain_id", None) not in (None, role.domain_id):
        raise Invalid("A role cannot move: 'domain_id' must stay as it is.")
    if fields.get("name", role.name) != role.name:
        _rename(tx, role, fields["name"])
    return ROLES.update(tx, role, **fields)


def delete_role(tx: Transaction, role_id: str) -> None:
    if is_built_in(role := ROLES.get(tx, role_id)):
        raise Forbidden(f"The role '{role.name}' is built in and cannot be deleted.")
    revocation.remove_role(tx, role)


def get_implication(tx: Transaction, role_id: str, implied_id: str) -> tuple[Role, Role]:
    prior, implied = ROLES.get(tx, role_id), ROLES.get(tx, implied_id)
    if implied not in RoleGraph(tx).implied_by(prior):
        raise NotFound(f"The role '{prior.name}' does not imply '{implied.name}'.")
    return prior, implied


def add_implication(tx: Transaction, role_id: str, implied_id: str) -> tuple[Role, Role]:
    prior, implied, graph = ROLES.get(tx, role_id), ROLES.get(tx, implied_id), RoleGraph(tx)
    if is_built_in(implied) and implied.name == "admin":
        raise Forbidden("No role can imply 'admin'.")
    if implied.domain_id and not prior.domain_id:
        raise Forbidden("A global role cannot imply a domain's role.")
    if prior in graph.reached_from([implied.id]):
        raise Conflict(f"The role '{prior.name}' would imply itself through '{implied.name}'.")
    if implied not in graph.implied_by(prior):
        ROLES.update(tx, prior, implies=[*prior.implies, implied.id])
    return prior, implied


def remove_implication(tx: Transaction, role_id: str, implied_id: str) -> None:
    prior, implied = get_implication(tx, role_id, implied_id)
    if implied.id not in prior.implies:
        raise Forbidden(f"That '{prior.name}' implies '{implied.name}' is built in.")
    ROLES.update(tx, prior, implies=[each for each in prior.implies if each != implied.id])
    revocation.revoke_lost_roles(tx)


def _rename(tx: Transaction, role: Role, name: str) -> None:
    """Tokens and credentials hold the names of their global roles."""
    if is_built_in(role):
        raise Forbidden(f"The role '{role.name}' is built in and cannot be renamed.")
    names.require_free(tx, ROLES, name, domain_id=role.domain_id)
    if role.domain_id:
        return
    TOKENS.delete_all(tx, has_item(TOKENS.c.roles, role.name))
    for each in CREDENTIALS.all(tx, has_item(CREDENTIALS.c.roles, role.name)):
        CREDENTIALS.update(tx, each, roles=sorted({*each.roles, name} - {role.name}))
