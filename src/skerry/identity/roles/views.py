"""How roles are shown."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.identity.api_common import IdentityCall, brief_view, named_view, self_link
from skerry.identity.tables import ROLES, Role


def role_view(call: IdentityCall, record: Role) -> Json:
    return named_view(call, "roles", record) | {"domain_id": record.domain_id}


def roles_named(call: IdentityCall, names: Sequence[str]) -> list[Json]:
    return [brief_view(held) for held in ROLES.all(call.tx, name=set(names), domain_id=None)]


def inference_view(call: IdentityCall, prior: Role, implied: Role | list[Role]) -> Json:
    def linked(role: Role) -> Json:
        return brief_view(role) | self_link(call, f"roles/{role.id}")

    implies = linked(implied) if isinstance(implied, Role) else list(map(linked, implied))
    return {"prior_role": linked(prior), "implies": implies}
