"""The routes of security groups."""

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.identity.tables import PROJECTS
from skerry.network.api_common import NetworkCall, if_match
from skerry.network.security_groups.records import (
    GroupChanges,
    NewGroup,
    create_security_group,
    default_security_group,
    delete_security_group,
    update_security_group,
)
from skerry.network.security_groups.rules import (
    NewSecurityRule,
    create_security_rule,
    delete_security_rule,
)
from skerry.network.security_groups.views import (
    GROUP_VIEWS,
    RULE_VIEWS,
)
from skerry.network.tables import SECURITY_GROUPS, SECURITY_RULES

routes = Routes("/v2.0")


@routes.get("/security-groups", allow=READER, writes=True)
def index(call: NetworkCall) -> Json:
    named = call.query.text("project_id") or call.query.text("tenant_id")
    project_id = named if named and call.caller.is_admin else call.caller.project_id
    if PROJECTS.find(call.tx, project_id):
        default_security_group(call.tx, project_id)
    return GROUP_VIEWS.index(call)


@routes.post("/security-groups", allow=MEMBER, status=201, envelope="security_group", bulk=True)
def create(call: NetworkCall, body: NewGroup) -> Json:
    return GROUP_VIEWS.reply(call, create_security_group(call, body))


@routes.get("/security-groups/{group_id}", allow=READER)
def show(call: NetworkCall, group_id: str) -> Json:
    return GROUP_VIEWS.show(call, group_id)


@routes.put("/security-groups/{group_id}", allow=MEMBER, envelope="security_group")
def update(call: NetworkCall, group_id: str, body: GroupChanges) -> Json:
    return GROUP_VIEWS.reply(
        call, update_security_group(call, if_match(call, SECURITY_GROUPS, group_id), body)
    )


@routes.delete("/security-groups/{group_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, group_id: str) -> None:
    delete_security_group(call, if_match(call, SECURITY_GROUPS, group_id))


@routes.get("/security-group-rules", allow=READER)
def index_rules(call: NetworkCall) -> Json:
    return RULE_VIEWS.index(call)


@routes.post(
    "/security-group-rules", allow=MEMBER, status=201, envelope="security_group_rule", bulk=True
)
def create_rule(call: NetworkCall, body: NewSecurityRule) -> Json:
    return RULE_VIEWS.reply(call, create_security_rule(call, body))


@routes.get("/security-group-rules/{rule_id}", allow=READER)
def show_rule(call: NetworkCall, rule_id: str) -> Json:
    return RULE_VIEWS.show(call, rule_id)


@routes.delete("/security-group-rules/{rule_id}", allow=MEMBER, status=204)
def delete_rule(call: NetworkCall, rule_id: str) -> None:
    delete_security_rule(call, if_match(call, SECURITY_RULES, rule_id))
