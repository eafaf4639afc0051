"""The pages of projects."""

from skerry.dashboard import actions, cells
from skerry.dashboard.cells import (
    DESCRIPTION,
)
from skerry.dashboard.kinds import Kind
from skerry.dashboard.pages.identity import common, quotas
from skerry.dashboard.pages.identity.common import API

_PROJECTS = f"{API}/projects"
_ROLES = common.Roles("project")

PROJECTS = Kind(
    "projects",
    "project",
    _PROJECTS,
    {"Domain": common.domain_name, "Description": DESCRIPTION},
    about="Each project has resources and quotas of its own. A role on it lets a user in.",
    listed_at="",
    sorts={"Name": "name", "Status": "enabled"},
    status=cells.enabled,
    owner=None,
    panels=lambda project: [*_ROLES.panels(project), *quotas.panels(project)],
    creations=[common.creation("project")],
    actions=[
        common.editing("project"),
        *common.switches("project", "Nobody can work in it. Its servers and shares run on."),
        actions.deletion(
            _PROJECTS,
            "project",
            "Its roles and credentials are deleted. Its servers, volumes and shares stay.",
        ),
    ],
    panel_actions=[*_ROLES.actions, *quotas.ACTIONS],
)
