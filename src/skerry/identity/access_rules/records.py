"""Finding and deleting access rules. One is made with the first credential that has it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from skerry.core.database import Transaction
from skerry.core.errors import Forbidden, Invalid
from skerry.core.json_columns import has_item
from skerry.identity.tables import ACCESS_RULES, CREDENTIALS, AccessRule, Credential

MAX_PER_USER = 1000


class RuleReference(Struct):
    """A rule's id, or its three fields."""

    id: str | None = None
    service: Annotated[str, Meta(min_length=1, max_length=64)] | None = None
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] | None = None
    path: Annotated[str, Meta(max_length=225, pattern="^/")] | None = None


def rules_of(tx: Transaction, credential: Credential) -> list[AccessRule]:
    wanted = set(credential.access_rule_ids)
    return ACCESS_RULES.all(tx, id=wanted) if wanted else []


def get_rule(tx: Transaction, user_id: str, rule_id: str) -> AccessRule:
    if (found := ACCESS_RULES.first(tx, id=rule_id, user_id=user_id)) is None:
        raise ACCESS_RULES.not_found(rule_id)
    return found


def provide_rule(tx: Transaction, user_id: str, wanted: RuleReference) -> AccessRule:
    service, method, path = wanted.service, wanted.method, wanted.path
    if wanted.id:
        return get_rule(tx, user_id, wanted.id)
    if not (service and method and path):
        raise Invalid("An access rule needs an 'id', or a 'service', a 'method' and a 'path'.")
    if found := ACCESS_RULES.first(tx, user_id=user_id, service=service, method=method, path=path):
        return found
    if ACCESS_RULES.count(tx, user_id=user_id) >= MAX_PER_USER:
        raise Forbidden(f"A user can have at most {MAX_PER_USER} access rules.")
    rule = AccessRule(user_id=user_id, service=service, method=method, path=path)
    return ACCESS_RULES.insert(tx, rule)


def delete_rule(tx: Transaction, rule: AccessRule) -> None:
    uses = has_item(CREDENTIALS.c.access_rule_ids, rule.id)
    if credential := CREDENTIALS.first(tx, uses, user_id=rule.user_id):
        raise Forbidden(f"The application credential '{credential.name}' has this access rule.")
    ACCESS_RULES.delete(tx, rule)
