from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.identity.tables import PROJECTS
from skerry.network import security_groups, security_rules
from skerry.network.api.common import Collection, NetworkCall, columns_of
from skerry.network.tables import SECURITY_GROUPS, SECURITY_RULES, SecurityGroup, SecurityRule

routes = Routes("/v2.0")

_RULE_COLUMNS = [
    "security_group_id",
    "direction",
    "ethertype",
    "protocol",
    "port_range_min",
    "port_range_max",
    "remote_ip_prefix",
    "remote_group_id",
]


@routes.get("/security-groups", allow=READER, writes=True)
def index(call: NetworkCall) -> Json:
    named = call.query.text("project_id") or call.query.text("tenant_id")
    project_id = named if named and call.caller.is_admin else call.caller.project_id
    if PROJECTS.find(call.tx, project_id):
        security_groups.default(call.tx, project_id)
    return _GROUPS.index(call)


@routes.post("/security-groups", allow=MEMBER, status=201, envelope="security_group", bulk=True)
def create(call: NetworkCall, body: security_groups.NewGroup) -> Json:
    return _GROUPS.reply(call, security_groups.create(call, body))


@routes.get("/security-groups/{group_id}", allow=READER)
def show(call: NetworkCall, group_id: str) -> Json:
    return _GROUPS.show(call, group_id)


@routes.put("/security-groups/{group_id}", allow=MEMBER, envelope="security_group")
def update(call: NetworkCall, group_id: str, body: security_groups.GroupChanges) -> Json:
    return _GROUPS.reply(call, security_groups.update(call, group_id, body))


@routes.delete("/security-groups/{group_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, group_id: str) -> None:
    security_groups.delete(call, group_id)


@routes.get("/security-group-rules", allow=READER)
def index_rules(call: NetworkCall) -> Json:
    return _RULES.index(call)


@routes.post(
    "/security-group-rules", allow=MEMBER, status=201, envelope="security_group_rule", bulk=True
)
def create_rule(call: NetworkCall, body: security_rules.NewRule) -> Json:
    return _RULES.reply(call, security_rules.create(call, body))


@routes.get("/security-group-rules/{rule_id}", allow=READER)
def show_rule(call: NetworkCall, rule_id: str) -> Json:
    return _RULES.show(call, rule_id)


@routes.delete("/security-group-rules/{rule_id}", allow=MEMBER, status=204)
def delete_rule(call: NetworkCall, rule_id: str) -> None:
    security_rules.delete(call, rule_id)


def _details(call: NetworkCall, rows: Sequence[SecurityGroup]) -> list[Json]:
    rules = SECURITY_RULES.grouped(call.tx, "security_group_id", (group.id for group in rows))
    return [
        {
            "stateful": True,
            "shared": False,
            "security_group_rules": _RULES.views(call, rules[group.id]),
        }
        for group in rows
    ]


def _rule_details(call: NetworkCall, rows: Sequence[SecurityRule]) -> list[Json]:
    return [columns_of(rule, *_RULE_COLUMNS) | {"remote_address_group_id": None} for rule in rows]


_GROUPS = Collection("security_group", SECURITY_GROUPS, _details, [])
_RULES = Collection("security_group_rule", SECURITY_RULES, _rule_details, _RULE_COLUMNS)
